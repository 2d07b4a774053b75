import { setImmediate as nextTurn } from 'node:timers/promises';
import { sealChunks } from '@geminga/protocol/messages';
import { SharedBudget } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { jest } from '@jest/globals';
import { AckTimeouts } from '../../src/routing/ack-timeouts.ts';
import { JoinedChunks } from '../../src/routing/joined-chunks.ts';
import { NegativeAckDelays } from '../../src/routing/negative-ack-delays.ts';

/* The bounds of a call's layers, which would take too long to reach through a broker. */

const MiB = 1024 * 1024;
const HELD_MAX = 100_000;
const idAt = (entryId) => ({ ledgerId: 1, entryId });
const parcel = (entryId, fields = {}) => ({
  ...idAt(entryId),
  messageCount: 1,
  redeliveryCount: 0,
  ...fields,
});

async function layered(create) {
  const clock = new ManualClock();
  const sink = { writable: true, deliver: () => undefined, closed: jest.fn() };
  const inner = {
    budgets: [],
    ack: jest.fn(),
    grant: () => undefined,
    resume: jest.fn(),
    redeliver: jest.fn(),
    close: () => Promise.resolve(),
  };
  return { clock, sink, inner, layer: await create(sink, clock).open(() => Promise.resolve(inner)) };
}

const timed = () => layered((sink, clock) => new AckTimeouts(sink, 1000, clock));

async function joining(inputBytesMax = 1024 * MiB) {
  const input = new SharedBudget(inputBytesMax, new ManualClock());
  return { input, ...(await layered((sink, clock) => new JoinedChunks(sink, true, input, clock))) };
}

function chunksOf(bytes) {
  const message = { value: Buffer.alloc(bytes), properties: {}, eventTimeMs: 0, sequenceId: 0 };
  return sealChunks(message, { producerName: 'p', publishTimeMs: 1, codec: undefined }, 4 * MiB);
}

test('delivery stops while too many entries are timed, until one is acknowledged or they time out', async () => {
  const { clock, inner, layer } = await timed();
  for (let entryId = 0; entryId < HELD_MAX; entryId++) layer.deliver(parcel(entryId));
  expect(layer.writable).toBe(false);
  layer.ack(idAt(0));
  expect([layer.writable, inner.resume.mock.calls.length]).toEqual([true, 1]);
  layer.deliver(parcel(HELD_MAX));
  clock.advance(1000);
  expect(inner.redeliver.mock.calls[0][0].length).toBe(HELD_MAX);
  expect([layer.writable, inner.resume.mock.calls.length]).toEqual([true, 2]);
});

test('an entry that arrives while the call closes leaves no timer behind', async () => {
  const { clock, inner, layer } = await timed();
  const closing = layer.close();
  layer.deliver(parcel(0));
  await closing;
  clock.advance(1000);
  expect(inner.redeliver).not.toHaveBeenCalled();
});

test('delivery stops while too many negative acknowledgements wait', async () => {
  const backoff = { minMs: 1000, maxMs: 1000, multiplier: 1 };
  const { clock, inner, layer } = await layered((sink, time) => new NegativeAckDelays(sink, backoff, time));
  layer.redeliver(Array.from({ length: HELD_MAX }, (_, entryId) => idAt(entryId)));
  expect(layer.writable).toBe(false);
  clock.advance(1100);
  expect(inner.redeliver.mock.calls[0][0].length).toBe(HELD_MAX);
  expect([layer.writable, inner.resume.mock.calls.length]).toEqual([true, 1]);
});

test('a message that is too large to join is reported, and too many unfinished ones end the call', async () => {
  const { sink, layer } = await joining();
  const deliver = jest.spyOn(sink, 'deliver');
  const chunks = chunksOf(65 * MiB);
  chunks.forEach((entry, entryId) => layer.deliver(parcel(entryId, { entry })));
  expect(deliver.mock.calls.map(([{ fault, earlierChunks }]) => [fault.code, earlierChunks.length])).toEqual([
    ['MessageTooLarge', chunks.length - 1],
  ]);

  const deliverMiB = (partition, count) =>
    chunks.slice(0, count / 4).forEach((entry, at) => layer.deliver(parcel(at, { entry, partition })));
  for (const partition of [0, 1, 2, 3]) deliverMiB(partition, 60);
  expect(sink.closed).not.toHaveBeenCalled();
  deliverMiB(4, 20);
  expect(sink.closed).toHaveBeenCalledWith(expect.objectContaining({ code: 'QueueFull' }));
});

test('the unfinished messages of deleted topics take no room', async () => {
  const { sink, layer } = await joining();
  const unfinished = chunksOf(60 * MiB).slice(0, -1);
  for (const topic of ['a', 'b', 'c', 'd', 'e']) {
    unfinished.forEach((entry, entryId) => layer.deliver(parcel(entryId, { entry, topic })));
    layer.dropped({ topic });
  }
  expect(sink.closed).not.toHaveBeenCalled();
});

test('a chunk that arrives while the call closes is not acknowledged for having no beginning', async () => {
  const { inner, input, layer } = await joining();
  const [first, second] = chunksOf(9 * MiB);
  layer.deliver(parcel(0, { entry: first }));
  expect(input.heldBytes).toBeGreaterThan(3 * MiB);
  // It waits for earlier acknowledgements to be stored.
  inner.close = () => new Promise(() => undefined);
  void layer.close();
  layer.deliver(parcel(1, { entry: second }));
  await nextTurn();
  expect(inner.ack).not.toHaveBeenCalled();
  expect(input.heldBytes).toBe(0);
});

test('a message that a small broker could never join is reported, and not tried again and again', async () => {
  const { sink, layer } = await joining(20 * MiB);
  const deliver = jest.spyOn(sink, 'deliver');
  chunksOf(25 * MiB).forEach((entry, entryId) => layer.deliver(parcel(entryId, { entry })));
  expect(deliver.mock.calls).toMatchObject([[{ fault: { code: 'MessageTooLarge' } }]]);
  expect(sink.closed).not.toHaveBeenCalled();
});

test('a chunk is not copied once the budget of all calls is spent, and nothing is acknowledged', async () => {
  const { sink, inner, input, layer } = await joining(64 * MiB);
  input.open({}).hold(54 * MiB);
  chunksOf(17 * MiB).forEach((entry, entryId) => {
    layer.deliver(parcel(entryId, { entry }));
    expect(input.heldBytes).toBeLessThan(64 * MiB);
  });
  await nextTurn();
  expect(sink.closed.mock.calls).toMatchObject([
    [{ code: 'Unavailable', message: expect.stringContaining('no room') }],
  ]);
  expect(inner.ack).not.toHaveBeenCalled();
  expect(input.heldBytes).toBe(54 * MiB);
});
