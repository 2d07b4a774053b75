import { until as untilReally } from '../admin/support.ts';
import { startQuotaWorld, sum, times } from './support.ts';

const KiB = 1024;
let world;
beforeAll(async () => (world = await startQuotaWorld()));
afterAll(() => world.close());

/** How far each count rises in a second of the manual clock. */
async function perSecond(...counts: (() => number)[]) {
  const before = counts.map((count) => count());
  await world.pass(2000);
  return counts.map((count, index) => (count() - before[index]!) / 2);
}
const confirmed = (...producers) => producers.map((producer) => () => producer.confirmed);
const between = (low, high) => ({
  asymmetricMatch: (value) => value >= low && value <= high,
  toString: () => 'between',
  toAsymmetricMatcher: () => `${low}..${high}`,
});

test('a publish rate is for the whole tenant, and goes to the brokers that use it', async () => {
  const { namespaces, setQuota, removeQuota, usage } = await world.newTenant([0, 1]);
  const first = await world.producerOn(`${namespaces[0]}/a`);
  const second = await world.producerOn(`${namespaces[1]}/a`);
  const passing = await world.producerOn(`non-persistent://${namespaces[1]}/b`);
  await setQuota({ publishMessagesPerSecond: 400 });
  await world.pass(1000, 50);
  expect(await world.keys('/quota-')).toEqual([]);

  first.flood(KiB);
  await world.pass(500);
  expect(await perSecond(...confirmed(first))).toEqual([between(375, 401)]);

  second.flood(KiB);
  passing.flood(KiB);
  await world.pass(700);
  const rates = await perSecond(...confirmed(first, second, passing));
  expect(rates).toEqual([between(185, 202), between(90, 105), between(90, 105)]);
  expect(await usage(world.servers[2])).toEqual({ publishMessagesPerSecond: between(340, 440) });
  expect(world.throttled('publish_quota').map(Math.sign)).toEqual([1, 1, 0]);
  expect(world.throttled('publish_rate')).toEqual([0, 0, 0]);

  for (const producer of [first, second, passing]) producer.stop();
  await removeQuota();
  await world.until(() => [first, second, passing].every((each) => each.confirmed === each.sent));
  await world.until(async () => (await world.keys('/quota')).length === 0);
});

test('while the store takes no reports, every broker goes on at the share that it has', async () => {
  const { namespaces, removeQuota } = await world.newTenant([0, 1], { publishBytesPerSecond: 1000 * KiB });
  const [busy, late] = [
    await world.producerOn(`${namespaces[0]}/a`),
    await world.producerOn(`${namespaces[1]}/a`),
  ];
  busy.flood(KiB);
  await world.pass(500);
  const release = world.stall('/quota-rates/');
  late.flood(KiB);
  const rates = await perSecond(...confirmed(busy, late));
  expect(rates).toEqual([between(900, 1000), between(10, 30)]);
  release();
  await world.pass(1500);
  expect(await perSecond(...confirmed(busy, late))).toEqual([between(450, 500), between(450, 500)]);
  for (const producer of [busy, late]) producer.stop();
  await removeQuota();
});

test("a namespace's quota cannot lift its tenant's", async () => {
  const { namespaces, removeQuota } = await world.newTenant([0, 0], { publishMessagesPerSecond: 300 });
  const limit = (target, publishMessagesPerSecond) =>
    world.admin.setQuota({ level: 'namespace', target, quota: { publishMessagesPerSecond } });
  await limit(namespaces[0], 1e9);
  await limit(namespaces[1], 50);
  const producers = [
    await world.producerOn(`${namespaces[0]}/a`),
    await world.producerOn(`${namespaces[1]}/a`),
  ];
  for (const producer of producers) producer.flood(KiB);
  await world.pass(500);
  expect(await perSecond(...confirmed(...producers))).toEqual([between(230, 253), between(45, 51)]);
  for (const producer of producers) producer.stop();
  await removeQuota();
  await world.admin.removeQuota({ level: 'namespace', target: namespaces[1] });
});

test('what waits has one budget for the tenant, and a quiet topic or another tenant does not wait for it', async () => {
  const { namespaces, removeQuota } = await world.newTenant([0], { publishMessagesPerSecond: 300 });
  const floods = await Promise.all(times(30, (index) => world.producerOn(`${namespaces[0]}/t${index}`)));
  const quiet = await world.producerOn(`${namespaces[0]}/quiet`);
  for (const producer of floods) producer.flood(32 * KiB);
  await world.pass(200);
  const waitingBytes = 32 * KiB * sum(floods.map((each) => each.sent - each.confirmed));
  expect(waitingBytes).toEqual(between(6 * KiB * KiB, (8 * KiB + 40 * 32) * KiB));
  expect(world.servers[0].broker.publishBudget.exhausted).toBe(false);

  const other = await world.newTenant([0]);
  await world.publish(`${other.namespaces[0]}/a`, 100);
  const before = sum(floods.map((each) => each.confirmed));
  quiet.send();
  await world.until(() => quiet.confirmed === 1);
  expect(sum(floods.map((each) => each.confirmed)) - before).toBeLessThan(60);
  for (const producer of floods) producer.stop();
  await removeQuota();
});

test('a dispatch rate covers consumers, readers and redeliveries at all brokers', async () => {
  const { namespaces, setQuota, removeQuota } = await world.newTenant([0, 1]);
  const [stored, read] = namespaces.map((namespace) => `${namespace}/a`);
  await world.publish(stored, 100);
  await world.publish(read, 1500);
  await setQuota({ dispatchMessagesPerSecond: 400 });
  const again = await world.consumerOn(stored);
  const reader = await world.consumerOn(read, { durable: false, mode: 'exclusive' });
  let isRedelivering = true;
  const redeliver = () => {
    again.consumer.redeliverAll();
    if (isRedelivering) world.clock.after(100, redeliver);
  };
  redeliver();
  await world.pass(700);
  const rates = await perSecond(
    ...[again, reader].map(
      ({ received }) =>
        () =>
          received.length,
    ),
  );
  expect(rates).toEqual([between(185, 202), between(185, 202)]);
  expect(world.throttled('dispatch_quota').map(Math.sign)).toEqual([1, 1, 0]);
  expect(world.throttled('dispatch_rate')).toEqual([0, 0, 0]);
  isRedelivering = false;
  await removeQuota();
  await untilReally(() => reader.received.length === 1500);
});

test('a non-persistent topic misses what is beyond the dispatch rate', async () => {
  const { namespaces, removeQuota } = await world.newTenant([0], { dispatchMessagesPerSecond: 100 });
  const topic = `non-persistent://${namespaces[0]}/a`;
  const [{ received }, producer] = [await world.consumerOn(topic), await world.producerOn(topic)];
  for (let step = 0; step < 200; step++) {
    producer.send(10);
    await world.pass(10);
  }
  expect([producer.confirmed, received.length]).toEqual([2000, between(150, 215)]);
  await removeQuota();
});

test('a tenant that floods through another broker holds up nobody there, or on the way', async () => {
  const flooder = await world.newTenant([0], { publishMessagesPerSecond: 1 });
  const neighbour = await world.newTenant([0]);
  const [theirs, ours] = [world.stubAt(1), world.stubAt(1)];
  const messages = [{ value: Buffer.alloc(512 * KiB) }];
  // More than the connection between the brokers can have unread.
  const streams = times(12, (index) =>
    theirs.produce({ open: { topic: `${flooder.namespaces[0]}/t${index}` } }),
  );
  await Promise.all(streams.map((stream) => stream.atLeast(1, 'opened')));
  for (const { call } of streams) times(4, () => call.write({ messages }));
  const budgets = world.servers[0].broker.quotas.budgetsOf(`${flooder.namespaces[0]}/t0`);
  await untilReally(() => budgets.paced.exhausted);

  // The clock stands still, so each of these waits for good, until there is no room for more.
  const large = { topic: `${flooder.namespaces[0]}/t0`, messages: [{ value: Buffer.alloc(3 * KiB * KiB) }] };
  const answers: any[] = [];
  const requests = times(8, () => theirs.publish(large).then((answer) => answers.push(answer)));
  await untilReally(() => answers.some(({ code }) => code === 'QueueFull'));

  const topic = `${neighbour.namespaces[0]}/a`;
  expect((await ours.publish({ topic, messages })).ids).toHaveLength(1);
  const stream = ours.produce({ open: { topic }, messages });
  times(5, () => stream.call.write({ messages }));
  await stream.atLeast(6, 'receipts');

  await flooder.removeQuota();
  await world.pass(10);
  await Promise.all([...requests, ...streams.map((each) => each.atLeast(4, 'receipts'))]);
});

test('calls that are given up while the topic has no room leave nothing waiting', async () => {
  const { namespaces, removeQuota } = await world.newTenant([0], { publishMessagesPerSecond: 1 });
  const topic = `${namespaces[0]}/a`;
  const producer = await world.producerOn(topic);
  producer.send(3, 600 * KiB);
  const stream = world
    .stubAt(0, { 'geminga-direct': '1' })
    .produce({ open: { topic }, messages: [{ text: 'x' }] });
  await stream.atLeast(1, 'opened');
  stream.call.cancel();
  const stats = async () => (await world.admin.getTopicStats({ topic })).stats;
  await untilReally(async () => (await stats()).producers.length === 1);
  await removeQuota();
  await world.until(() => producer.confirmed === 3);
  expect((await stats()).published.messages).toBe(3);
});
