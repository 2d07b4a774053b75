import { EventEmitter } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { serveUntilSignal } from '../src/index.ts';
import { ManualClock } from '../src/testing/index.ts';

function serve(start: Parameters<typeof serveUntilSignal>[0]) {
  const [signals, clock] = [new EventEmitter(), new ManualClock()];
  return { signals, clock, ended: serveUntilSignal(start, { signals, clock, deadlineMs: 5000 }) };
}

const never = () => new Promise<never>(() => undefined);

test.each(['SIGTERM', 'SIGINT'])('%s closes the service once, however often it comes', async (signal) => {
  const close = jest.fn(() => turn());
  const { signals, clock, ended } = serve(() => Promise.resolve({ close }));
  await turn();
  expect(close).not.toHaveBeenCalled();
  signals.emit(signal);
  expect(signals.emit(signal)).toBe(true);
  await ended;
  expect(close).toHaveBeenCalledTimes(1);
  expect(clock.pendingTimers).toBe(0);
});

test('a signal during start-up closes the service as soon as it has started', async () => {
  const close = jest.fn(() => turn());
  const { signals, ended } = serve(() => turn({ close }));
  signals.emit('SIGTERM');
  await ended;
  expect(close).toHaveBeenCalledTimes(1);
});

test.each([
  ['start', never],
  ['close', () => Promise.resolve({ close: never })],
])('a %s that hangs is given up at the deadline', async (_, start) => {
  const { signals, clock, ended } = serve(start);
  clock.advance(60_000);
  signals.emit('SIGTERM');
  clock.advance(4999);
  expect(await Promise.race([ended, turn('waiting')])).toBe('waiting');
  clock.advance(1);
  await expect(ended).rejects.toThrow('gave up on a clean shutdown after 5 s');
});

test('a failure to start or to close is the outcome', async () => {
  await expect(serve(() => Promise.reject(new Error('port taken'))).ended).rejects.toThrow('port taken');

  const { signals, ended } = serve(() =>
    Promise.resolve({ close: () => Promise.reject(new Error('no flush')) }),
  );
  signals.emit('SIGTERM');
  await expect(ended).rejects.toThrow('no flush');
});

test('a fatal error ends it at once', async () => {
  const { ended } = serve((onFatal) => {
    setImmediate(() => onFatal(new Error('disk gone')));
    return Promise.resolve({ close: never });
  });
  await expect(ended).rejects.toThrow('disk gone');
});
