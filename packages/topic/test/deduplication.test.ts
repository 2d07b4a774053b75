import { GemingaError } from '@geminga/protocol';
import { SeededRandom } from '@geminga/runtime/testing';
import { BRIEF_PRODUCER_PREFIX } from '../src/index.ts';
import {
  DUPLICATE,
  entryOf,
  openProducer,
  range,
  readAll,
  settle,
  startWorld,
  turn,
  UNLOADING,
  until,
} from './world.ts';

const numbered = (numbers, options = {}) =>
  numbers.map((number) => entryOf(number, { sequenceId: number, ...options }));
const start = async (options = {}) => {
  const world = await startWorld({ policies: { deduplication: true }, ...options });
  return { world, topic: await world.open() };
};
/** Holds the appends of data until the returned function is called, with an error to fail them. */
function stallData(world) {
  let end;
  const stall = new Promise(
    (resolve, reject) => (end = (error?: Error) => (error ? reject(error) : resolve(0))),
  );
  stall.catch(() => undefined);
  world.calls.before = (method, { kind }) => method === 'append' && kind === 'data' && stall;
  return (error?) => {
    world.calls.before = () => undefined;
    end(error);
  };
}

test('a repeat is answered in its turn and not stored, whatever other producers send', async () => {
  const { topic } = await start();
  const [p, q] = [await openProducer(topic, 'p'), await openProducer(topic, 'q')];
  await p.send(numbered([0, 1, 1, 0, 2, 2]));
  await p.send(numbered([2]));
  await q.send(numbered([0], { producer: 'q' }));
  expect(p.ids.map(({ entryId }) => entryId)).toEqual([0, 1, -1, -1, 2, -1, -1]);
  expect(await readAll(topic)).toEqual([0, 1, 2, 0]);
  expect(topic.stats().duplicates).toBe(4);
});

test('it can be turned on and off while a producer is connected', async () => {
  const { world, topic } = await start({ policies: {} });
  const p = await openProducer(topic, 'p');
  await p.send(numbered([5, 5]));
  world.setPolicies(topic, { deduplication: true });
  await p.send(numbered([6, 6]));
  world.setPolicies(topic, { deduplication: false });
  await p.send(numbered([6]));
  expect(await readAll(topic)).toEqual([5, 5, 6, 6]);
});

test('a batch counts by its highest id, and a chunked message by its last chunk', async () => {
  const { topic } = await start();
  const p = await openProducer(topic, 'p');
  const batch = (first, last) =>
    entryOf(first, { sequenceId: first, highestSequenceId: last, batchSize: last - first + 1 });
  const chunks = range(0, 3).map((index) =>
    entryOf(100 + index, { sequenceId: 20, chunk: ['p-20', index, 3] }),
  );
  await p.send([batch(1, 9), batch(4, 9), batch(8, 12), ...chunks, ...chunks]);
  expect(await readAll(topic)).toEqual([1, 8, 100, 101, 102]);
});

test('the resending of an entry that could not be stored is stored', async () => {
  const { world, topic } = await start();
  const first = await openProducer(topic, 'p');
  await first.send(numbered([0]));
  const end = stallData(world);
  const sending = first.send(numbered([1, 1]));
  await settle();
  expect(first.ids).toHaveLength(1);
  end(new GemingaError('StorageFull', 'full'));
  await until(() => (world.clock.advance(1000), first.closedWith));
  await sending;
  expect(first.ids).toHaveLength(1);

  await world.pass(60_000);
  const second = await openProducer(topic, 'p');
  expect(second.producer.lastSequenceId).toBe(0);
  await second.send(numbered([1, 1]));
  expect(await readAll(topic)).toEqual([0, 1]);
});

test('a producer that comes back while its entries are in flight waits for them, and goes on', async () => {
  const { world, topic } = await start();
  const first = await openProducer(topic, 'p');
  await first.send(numbered([0]));
  const end = stallData(world);
  for (const entry of numbered([1, 2])) first.producer.publish(entry);
  void first.producer.close();
  const opening = openProducer(topic, 'p');
  await settle();
  end();
  const second = await opening;
  expect(second.producer.lastSequenceId).toBe(2);
  await second.send(numbered([1, 2, 3]));
  expect(second.ids.slice(0, 2)).toEqual([DUPLICATE, DUPLICATE]);
  expect(await readAll(topic)).toEqual([0, 1, 2, 3]);
});

test('no entry leaves before the state ledger says that the log must be replayed', async () => {
  const { world, topic } = await start();
  const kinds: string[] = [];
  let letStateThrough;
  const stall = new Promise((resolve) => (letStateThrough = resolve));
  world.calls.before = (method, { kind }) =>
    method === 'append' && kinds.push(kind) && kind === 'state' && stall;
  const sending = (await openProducer(topic, 'p')).send(numbered([0]));
  await until(() => kinds.length > 0);
  await settle();
  expect(kinds).toEqual(['state']);
  letStateThrough();
  await sending;
  expect(kinds).toEqual(['state', 'data']);
});

test.each(range(0, 30))(
  'each message is stored once across power cuts and takeovers (seed %i)',
  async (seed) => {
    const random = new SeededRandom(seed);
    let { world, topic } = await start({ ledgerBytesMax: 500 });
    let confirmed = 0;
    for (let round = 0; round < 5; round++) {
      const p = await openProducer(topic, 'p');
      for (const entry of numbered(range(confirmed, confirmed + random.integer(1, 30)))) {
        p.producer.publish(entry);
        if (random.chance(0.3)) await turn();
      }
      for (let turns = random.integer(0, 12); turns > 0; turns--) await turn();
      if (random.chance(0.3)) topic.maintain(false);
      // Some of the receipts are lost on their way.
      confirmed += random.integer(0, p.ids.length);
      if (random.chance(0.6)) world = await world.restart();
      topic = await world.open();
    }
    await (await openProducer(topic, 'p')).send(numbered(range(confirmed, 200)));
    expect(await readAll(topic)).toEqual(range(0, 200));
  },
);

test('a load replays a bounded part of the log, and none after a handover', async () => {
  let { world, topic } = await start({ ledgerBytesMax: 1 << 30, cacheBytes: 1 << 16 });
  const p = await openProducer(topic, 'p');
  for (let from = 0; from < 110_000; from += 5000) await p.send(numbered(range(from, from + 5000)));
  await settle();
  const lowestRead = async () => {
    const { lastClosed, openLedgerId } = await world.record();
    const read: number[] = [];
    world.calls.before = (method, { ledgerId, firstEntryId }) =>
      method === 'read' && ledgerId === (openLedgerId ?? lastClosed.ledgerId) && read.push(firstEntryId);
    topic = await world.open();
    expect((await openProducer(topic, 'p')).producer.lastSequenceId).toBe(109_999);
    return Math.min(...read);
  };
  world = await world.restart();
  expect(await lowestRead()).toBeGreaterThanOrEqual(85_000);
  await topic.close(UNLOADING);
  expect(await lowestRead()).toBe(Infinity);
});

test('a replay that is interrupted keeps what it has done', async () => {
  let { world, topic } = await start({ ledgerBytesMax: 1 << 30, cacheBytes: 1 << 16 });
  const p = await openProducer(topic, 'p');
  await p.send(numbered([0]));
  world.calls.before = (method, { kind }) => method === 'append' && kind === 'state' && new Promise(() => 0);
  for (let from = 1; from < 60_000; from += 5000) await p.send(numbered(range(from, from + 5000)));
  const { openLedgerId } = await world.record();
  world = await world.restart();

  const read: number[] = [];
  const isReplay = (method, { ledgerId, firstEntryId }) =>
    method === 'read' && ledgerId === openLedgerId && firstEntryId < 50_000;
  world.calls.before = (method, request) =>
    isReplay(method, request) &&
    read.push(request.firstEntryId) &&
    request.firstEntryId > 45_000 &&
    new Promise(() => 0);
  void world.open();
  await until(() => read.at(-1)! > 45_000);
  world = await world.restart();
  read.length = 0;
  world.calls.before = (method, request) => isReplay(method, request) && read.push(request.firstEntryId);
  topic = await world.open();
  expect(Math.min(...read)).toBeGreaterThanOrEqual(40_000);
  expect((await openProducer(topic, 'p')).producer.lastSequenceId).toBe(60_000);
});

test('a producer is remembered while it is connected, and for six hours more', async () => {
  const { world, topic } = await start();
  const names = ['stays', 'leaves', `${BRIEF_PRODUCER_PREFIX}1`];
  for (const producer of names) {
    const opened = await openProducer(topic, producer);
    await opened.send(numbered([7], { producer }));
    if (producer !== 'stays') await opened.producer.close();
  }
  const repeatsOf = async () => {
    const other = await openProducer(topic);
    await other.send(names.map((producer) => entryOf(7, { sequenceId: 7, producer })));
    return other.ids.map((id) => id === DUPLICATE);
  };
  await world.maintain(topic, 5 * 3600_000);
  expect(await repeatsOf()).toEqual([true, true, false]);
  await world.maintain(topic, 7 * 3600_000);
  expect(await repeatsOf()).toEqual([true, false, false]);
});

test.each([
  ['its owner', false],
  ['the next owner', true],
])('a jump in the clock of %s forgets no producer, and keeps none for longer', async (_who, isMoved) => {
  const { world, topic: first } = await start();
  const gone = await openProducer(first, 'p');
  await gone.send(numbered([7]));
  await gone.producer.close();
  if (isMoved) await first.close(UNLOADING);
  world.clock.jump(40 * 24 * 3600_000);
  const topic = isMoved ? await world.open() : first;
  await world.maintain(topic, 5 * 3600_000);
  const back = await openProducer(topic, 'p');
  expect(back.producer.lastSequenceId).toBe(7);

  await back.send(numbered([8]));
  await back.producer.close();
  world.clock.jump(-40 * 24 * 3600_000);
  await world.maintain(topic, 6 * 3600_000);
  expect((await openProducer(topic, 'p')).producer.lastSequenceId).toBeUndefined();
});

describe('a name that was forgotten does not return with a load', () => {
  const forgettings = {
    'by turning the policy off': (world, topic) => {
      for (const deduplication of [false, true]) world.setPolicies(topic, { deduplication });
    },
    'by its absence': (world, topic) => world.maintain(topic, 7 * 3600_000),
  };
  async function startForgotten(forget) {
    const { world, topic } = await start();
    const first = await openProducer(topic, 'p');
    await first.send(numbered([100]));
    await first.producer.close();
    await world.maintain(topic);
    await forget(world, topic);
    return { world, topic };
  }

  test.each(Object.entries(forgettings))('%s', async (_how, forget) => {
    const { world, topic } = await startForgotten(forget);
    await topic.close(UNLOADING);
    expect((await openProducer(await world.open(), 'p')).producer.lastSequenceId).toBeUndefined();
  });

  test.each(Object.entries(forgettings))('%s, and used again before a crash', async (_how, forget) => {
    const { world, topic } = await startForgotten(forget);
    await (await openProducer(topic, 'p')).send(numbered([0, 1]));
    const reloaded = await (await world.restart()).open();
    await (await openProducer(reloaded, 'p')).send(numbered([1, 2]));
    expect(await readAll(reloaded)).toEqual([100, 0, 1, 2]);
  });
});
