import { EventEmitter } from 'node:events';
import { HANDSHAKE_MS_MAX, Lobby, silentLogger, threadHeapMib, ThrottledWarnings } from '../src/index.ts';
import { ManualClock } from '../src/testing/index.ts';

let clock, lobby, dropped;
beforeEach(() => {
  clock = new ManualClock();
  lobby = new Lobby(clock, 3);
  dropped = [];
});

function enter(name) {
  const socket = Object.assign(new EventEmitter(), { remoteAddress: name[0] });
  return { socket, ...lobby.enter(socket, () => dropped.push(name)) };
}

test('the host with the most strangers makes room, oldest first', () => {
  for (const name of ['a1', 'b1', 'b2', 'b3', 'b4', 'c1']) enter(name);
  expect(dropped).toEqual(['b1', 'b2', 'b3']);
});

test('only a handshake that is still unfinished runs out of time', () => {
  enter('signed in').leave();
  enter('gone').socket.emit('close');
  enter('idle').greeted();
  enter('silent');
  clock.advance(HANDSHAKE_MS_MAX - 1);
  expect(dropped).toEqual([]);
  clock.advance(1);
  expect(dropped).toEqual(['silent']);
});

test('a flood of refusals makes one warning at a time, and the next one counts them', () => {
  const logged: unknown[] = [];
  const warnings = new ThrottledWarnings({ ...silentLogger, warn: (fields) => logged.push(fields) }, clock);
  for (let index = 0; index < 100; index++) warnings.warn({ index }, 'refused');
  clock.advance(10_000);
  warnings.warn({}, 'refused');
  expect(logged).toEqual([{ index: 0 }, { unreported: 99 }]);
});

test("a thread's heap leaves most of the memory to the rest of the process", () => {
  expect([1, 16].map((gibibytes) => threadHeapMib(1024, gibibytes * 2 ** 30))).toEqual([341, 1024]);
});
