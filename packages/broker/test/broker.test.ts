import { ManualClock, SimulatedDisk } from '@geminga/runtime/testing';
import { ANONYMOUS, parseTopicName } from '@geminga/protocol';
import { entryOf } from './pulsar-client.ts';
import { startTestBroker } from './test-broker.ts';

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setImmediate(resolve));
}

/** Resolves to the entry's id, or to the reason why its producer was ended. */
function publish(service, text) {
  return new Promise((resolve, reject) => {
    const listener = { confirmed: (ledgerId, entryId) => resolve({ ledgerId, entryId }), closed: resolve };
    service
      .openProducer(ANONYMOUS, 'orders', {}, listener)
      .then((producer) => producer.publish(entryOf(text)), reject);
  });
}

test('a topic is created on first use, and loaded once however many ask', async () => {
  const { service, close } = await startTestBroker();
  await service.lookup(ANONYMOUS, 'orders');
  expect(await service.topicExists(ANONYMOUS, 'orders')).toBe(false);
  const ids = await Promise.all(['a', 'b', 'c'].map((text) => publish(service, text)));
  expect(ids).toEqual([0, 1, 2].map((entryId) => ({ ledgerId: 1, entryId })));
  expect(await service.topicExists(ANONYMOUS, 'persistent://public/default/orders')).toBe(true);
  await close();
});

test('a broker whose bundles were taken confirms nothing more', async () => {
  const first = await startTestBroker();
  await publish(first.service, 'a');
  const topic = (await first.service.lookup(ANONYMOUS, 'orders')).local!.topics.peek(
    parseTopicName('orders'),
  )!;
  await first.metadata.revokeLease(first.service.view.brokers.records.get('test:0')!.leaseId!);
  await until(() => topic.closing);

  await expect(topic.openProducer({ name: 'late' }, {} as never)).rejects.toThrow('is being unloaded');
  // It joins again by itself, and loads the topic afresh.
  expect(await publish(first.service, 'b')).toMatchObject({ entryId: 0 });
  await first.close();
});

test('on a full disk, a topic that nobody has used since a crash is trimmed too', async () => {
  const first = await startTestBroker();
  const id = await publish(first.service, 'a');
  const request = {
    subscription: 's',
    consumerName: undefined,
    mode: 'exclusive',
    durable: true,
    start: 'earliest',
  } as const;
  const consumer = await first.service.openConsumer(ANONYMOUS, 'orders', request, {
    writable: false,
  } as never);
  consumer.ack(id as never);
  await consumer.close();

  const disk = first.disk.restart();
  await first.close().catch(() => undefined);

  const clock = new ManualClock();
  const second = await startTestBroker({ clock }, disk);
  const status = second.bookie.status();
  second.bookie.status = () => ({ ...status, writable: false });
  const ledgerCount = async () => (await second.metadata.list('/ledgers/')).items.length;
  expect(await ledgerCount()).toBe(2);
  for (let turn = 0; turn < 100; turn++) {
    clock.advance(5000);
    await new Promise((resolve) => setImmediate(resolve));
  }
  expect(await ledgerCount()).toBe(1);
  await second.close();
});

test('stored metadata keeps its cluster name', async () => {
  const disk = new SimulatedDisk();
  await (await startTestBroker({ cluster: 'east' }, disk)).close();
  await expect(startTestBroker({ cluster: 'west' }, disk.restart())).rejects.toThrow(
    'the stored metadata belongs to cluster "east", and --cluster is "west"',
  );
});
