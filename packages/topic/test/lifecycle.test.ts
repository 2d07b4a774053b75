import { Ledgers } from '@geminga/ledger';
import { parseTopicName } from '@geminga/protocol';
import { deleteTopic, Topic } from '../src/index.ts';
import {
  entryOf,
  openProducer,
  publish,
  range,
  readAll,
  settle,
  startWorld,
  subscribe,
  UNLOADING,
} from './world.ts';

const ORDERS = parseTopicName('orders');

async function ledgersOf({ context }) {
  const { items } = await context.metadata.list('/ledgers/');
  return items.map(({ value }) => JSON.parse(Buffer.from(value).toString()));
}

test('statistics count messages, backlogs and rates', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const sink = await subscribe(topic, { consumerName: 'worker', permits: 6 });
  const ids = await publish(topic, range(0, 5), { batchSize: 2 });
  await sink.take();
  sink.consumer.ack(ids[1]);
  await world.pass(2000);
  topic.maintain(false);

  expect(topic.stats()).toMatchObject({
    published: { messages: 10, messagesPerSecond: 5 },
    delivered: { messages: 6, messagesPerSecond: 3 },
    ledgers: [{ entryCount: 5, messageCount: 10 }],
    subscriptions: [
      {
        name: 'sub',
        mode: 'shared',
        backlogEntries: 4,
        consumers: [{ name: 'worker', permits: 0, unackedEntries: 2 }],
      },
    ],
  });
  await world.pass(2000);
  topic.maintain(false);
  expect(topic.traffic.published).toMatchObject({ messages: 10, messagesPerSecond: 0 });
});

test('the rates of a topic that had rested count from when its client came', async () => {
  const world = await startWorld();
  const topic = await world.open();
  await world.maintain(topic, 5000);
  await world.pass(240_000);
  await publish(topic, range(0, 10));
  await world.maintain(topic, 2000);
  expect(topic.traffic.published.messagesPerSecond).toBe(5);
});

test('a change of quorums closes both open ledgers, and the next ones follow it', async () => {
  const world = await startWorld();
  const topic = await world.open();
  await subscribe(topic);
  await publish(topic, [0]);
  topic.maintain(false);
  await world.pass(1000);
  expect((await ledgersOf(world)).map(({ state }) => state)).toEqual(['open', 'open']);

  world.context.quorumsOf = () => ({ ensemble: 2, write: 2, ack: 1 });
  topic.maintain(false);
  await world.pass(1000);
  expect((await ledgersOf(world)).map(({ state }) => state)).toEqual(['closed', 'closed']);
  await publish(topic, [1]);
  expect((await ledgersOf(world)).at(-1)).toMatchObject({ state: 'open', quorums: { write: 2 } });
  expect(await readAll(topic)).toEqual([0, 1]);
});

test('an aborted topic ends its clients while storage is still silent', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const [sink, sender] = [await subscribe(topic), await openProducer(topic)];
  let release;
  world.calls.before = () => new Promise((resolve) => (release = resolve));
  sender.producer.publish(entryOf(0));
  await settle();

  topic.abort(UNLOADING);
  expect([sink.closedWith, sender.closedWith]).toEqual([UNLOADING, UNLOADING]);
  release();
  await topic.closing;
  expect([sender.ids, sink.received]).toEqual([[], []]);
});

test('deleting a topic leaves nothing, however many ledgers it has and though one is open', async () => {
  const world = await startWorld({ ledgerBytesMax: 1024 });
  const topic = await world.open();
  await subscribe(topic);
  await publish(topic, range(0, 100), { bytes: 1024 });
  expect((await ledgersOf(world)).length).toBeGreaterThan(64);

  await deleteTopic(ORDERS, world.context);
  await world.pass(5000);
  for (const prefix of ['/topics/', '/links/', '/ledgers/', '/tombstones/']) {
    expect((await world.context.metadata.list(prefix)).items).toEqual([]);
  }
  await expect(Topic.open(ORDERS, world.context, undefined)).rejects.toMatchObject({ code: 'TopicNotFound' });
  expect(await readAll(await world.open())).toEqual([]);
});

test('ids go on rising when a topic is deleted, and created again by a broker with a lower block', async () => {
  const world = await startWorld();
  await publish(await world.open('other'), [0]);
  const elsewhere = { ...world.context, ledgers: new Ledgers(world.storage) };
  const [old] = await publish(await Topic.open(ORDERS, elsewhere, () => Promise.resolve([])), [0]);
  await deleteTopic(ORDERS, elsewhere);
  const [fresh] = await publish(await world.open(), [1]);
  expect(fresh!.ledgerId).toBeGreaterThan(old!.ledgerId);
});

test('a subscription with consumers is deleted only by force', async () => {
  const topic = await (await startWorld()).open();
  const sink = await subscribe(topic);
  await expect(topic.deleteSubscription('sub', false)).rejects.toThrow('has connected consumers');
  await topic.deleteSubscription('sub', true);
  expect(sink.closedWith).toMatchObject({ code: 'NotAllowed' });
  await expect(topic.deleteSubscription('sub', true)).rejects.toMatchObject({ code: 'NotFound' });
});

describe('of two opens that want one place at the same moment', () => {
  const request = { subscription: 'sub', mode: 'exclusive', durable: true, start: 'earliest' };
  const opens = [
    ['producer', (topic, probe) => topic.openProducer({ name: 'one' }, { probe })],
    ['consumer', (topic, probe) => topic.openConsumer(request, { probe })],
  ] as const;

  test.each(opens)('the second %s gets it if the first leaves without answering', async (_, open) => {
    const topic = await (await startWorld()).open();
    const silent = () => new Promise(() => undefined);
    const [first, second] = [open(topic, silent), open(topic, silent).catch((error) => error)];
    await settle();
    await (await first).close();
    expect(await second).not.toBeInstanceOf(Error);
  });

  test.each(opens)('the second %s is refused once the first has answered', async (_, open) => {
    const topic = await (await startWorld()).open();
    const outcomes = await Promise.allSettled([0, 1].map(() => open(topic, () => Promise.resolve())));
    expect(outcomes).toMatchObject([
      { status: 'fulfilled' },
      { reason: { code: expect.stringMatching(/Busy$/) } },
    ]);
  });
});

test('a closing topic delivers no more, and keeps the acknowledgements that still come', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const [sink, sender] = [await subscribe(topic), await openProducer(topic)];
  await sender.send([entryOf(0)]);
  sender.producer.publish(entryOf(1));
  const closing = topic.close(UNLOADING);
  sink.consumer.ack(sender.ids[0]);
  await closing;

  expect([sender.ids.length, await sink.takeNumbers()]).toEqual([2, [0]]);
  expect(await (await subscribe(await world.open())).takeNumbers()).toEqual([1]);
});
