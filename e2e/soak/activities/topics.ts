import { avro } from '@geminga/client/schema';
import { comesTrue, type Cycle, NAMESPACES } from '../cycle.ts';
import { consume, exchange, MESSAGES, PATIENTLY, publish, subscribe } from './traffic.ts';

export async function plainTopic(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  const client = cycle.client();
  const consumer = await exchange(cycle, topic, client);
  await cycle.admin.getTopicStats({ topic });
  if (cycle.random.chance(0.5)) await cycle.admin.unloadTopic({ topic });
  else await consumer.seek('earliest');
  await publish(cycle, client, topic);
  const reader = await cycle.open(client.createReader({ topic }));
  await reader.receive(PATIENTLY);
}

export async function partitionedTopic(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  await cycle.admin.createTopic({ topic, partitions: 2 });
  await exchange(cycle, topic);
  await cycle.admin.growTopic({ topic, partitions: 3 });
  await cycle.admin.getTopicStats({ topic, perPartition: true });
}

export async function nonPersistentTopic(cycle: Cycle): Promise<void> {
  const topic = cycle.topic(NAMESPACES.busy, 'non-persistent');
  const client = cycle.client();
  // What it is sent is up to timing, since nothing is kept for it.
  await subscribe(cycle, client, topic);
  await publish(cycle, client, topic);
}

export async function schemas(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  const client = cycle.client();
  const name = cycle.name();
  const fields = [cycle.name(), cycle.name()].map((field) => ({ name: field, type: 'int', default: 0 }));
  const version = (count: number): object => ({ type: 'record', name, fields: fields.slice(0, count) });
  const consumer = await cycle.open(
    client.subscribe({ topic, subscription: name, schema: avro(version(1)) }),
  );
  const producer = await cycle.open(client.createProducer({ topic, schema: avro(version(2)) }));
  await producer.send({ value: {} });
  await consume(cycle, consumer, 1);
}

export async function deduplication(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  await cycle.admin.createTopic({ topic });
  await cycle.setPolicy(topic, 'deduplication', true);
  await exchange(cycle, topic);
  await publish(cycle, cycle.client(), topic, { sequenceId: 1 });
}

export async function delays(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  const client = cycle.client();
  const consumer = await subscribe(cycle, client, topic, 'shared');
  await publish(cycle, client, topic, { deliverAfterMs: 86_400_000 });
  await publish(cycle, client, topic, { deliverAfterMs: 200 });
  await consume(cycle, consumer);
}

export async function deadLetters(cycle: Cycle): Promise<void> {
  const [topic, graveyard] = [cycle.topic(), cycle.topic()];
  const client = cycle.client();
  const mourner = await subscribe(cycle, client, graveyard);
  const deadLetter = { maxRedeliveries: 1, topic: graveyard };
  const consumer = await cycle.open(
    client.subscribe({
      topic,
      subscription: cycle.name(),
      mode: 'shared',
      negativeAckDelayMs: 50,
      deadLetter,
    }),
  );
  const producer = await cycle.open(client.createProducer({ topic }));
  await producer.send({ value: 'poison' });
  const refuseAll = async (): Promise<void> => {
    for await (const message of consumer) consumer.negativeAcknowledge(message);
  };
  await Promise.race([refuseAll(), consume(cycle, mourner, 1)]);
}

export async function compaction(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  const client = cycle.client();
  await publish(cycle, client, topic, { key: cycle.name() });
  await cycle.admin.compactTopic({ topic });
  const isCompacted = async (): Promise<boolean> =>
    (await cycle.admin.getTopicStats({ topic })).stats.compaction?.entries === 1;
  if (!(await comesTrue(isCompacted))) throw new Error(`${topic} was not compacted`);
  await cycle.open(client.createTableView({ topic }));
}

export async function table(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  await cycle.admin.createTopic({ topic });
  const format = cycle.random.pick(['iceberg', 'delta', 'hudi']);
  const upsert = cycle.random.chance(0.3);
  await cycle.setPolicy(topic, 'lakehouse', { format, upsert, bookieSeconds: 0 });
  const client = cycle.client();
  await publish(cycle, client, topic);
  await cycle.admin.offloadTopic({ topic });
  const isCommitted = async (): Promise<boolean> =>
    (await cycle.admin.getOffloadStatus({ topic })).state === 'caught_up';
  if (!(await comesTrue(isCommitted))) throw new Error(`${topic} was not offloaded`);
  await cycle.admin.trimTopic({ topic });
  const reader = await cycle.open(client.createReader({ topic }));
  await reader.receive(PATIENTLY);
}

export async function pattern(cycle: Cycle): Promise<void> {
  const topics = [cycle.topic(), cycle.topic()];
  const client = cycle.client();
  for (const topic of topics) await publish(cycle, client, topic);
  const names = topics.map((topic) => topic.replace(/.*\//, ''));
  const topicsPattern = `${NAMESPACES.busy}/(${names.join('|')})`;
  const consumer = await cycle.open(
    client.subscribe({ topicsPattern, subscription: cycle.name(), initialPosition: 'earliest' }),
  );
  await consume(cycle, consumer, topics.length * MESSAGES);
}

/** Policies delete the subscription, and then the topic. */
export async function abandonedTopic(cycle: Cycle): Promise<void> {
  const topic = `${NAMESPACES.expiring}/${cycle.name()}`;
  if (cycle.random.chance(0.3)) await cycle.admin.createTopic({ topic, partitions: 2 });
  await exchange(cycle, topic);
}
