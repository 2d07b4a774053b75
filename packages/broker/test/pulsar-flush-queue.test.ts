import { ManualClock } from '@geminga/runtime/testing';
import { FlushQueue } from '../src/pulsar/flush-queue.ts';

const turn = () => new Promise(setImmediate);
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

function start(lineLength) {
  const clock = new ManualClock();
  const queue = new FlushQueue(clock);
  const flushed: unknown[] = [];
  const link = (name) => ({ flush: () => flushed.push(name) });
  for (const index of range(0, lineLength)) queue.inTurn(link(index));
  return { clock, queue, flushed, link };
}

test('a long line is written over several turns, in order, and answers do not wait for it', async () => {
  const { queue, flushed, link } = start(70);
  await turn();
  expect(flushed.splice(0)).toEqual(range(0, 32));
  queue.thisTurn(link('answer'));
  await turn();
  expect(flushed.splice(0)).toEqual(['answer', ...range(32, 64)]);
  await turn();
  await turn();
  expect(flushed).toEqual(range(64, 70));
});

test('all that has waited long is written at once', async () => {
  const { clock, queue, flushed, link } = start(200);
  clock.advance(100);
  queue.inTurn(link('new'));
  await turn();
  expect(flushed).toEqual(range(0, 200));
});

test('a connection that refills as it is written does not keep the turn going', async () => {
  const { queue } = start(0);
  let count = 0;
  const link = { flush: () => ++count < 3 && queue.inTurn(link) };
  queue.inTurn(link);
  await turn();
  expect(count).toBe(1);
});
