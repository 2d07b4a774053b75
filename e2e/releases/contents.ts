// The messages and subscriptions of a fixture.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { OutgoingMessage, ProducerOptions } from '@geminga/client';
import { avro } from '@geminga/client/schema';
import { TABLE_FORMATS } from '@geminga/protocol';
import { COMPRESSIONS } from '@geminga/protocol/messages';
import { ROOT, run } from '../support/cli.ts';
import { KEPT, recordDefinitions, SHARED } from './definitions.ts';
import { ask, type Expected, type Log, readLog, readPending, type Subscription, textOf } from './expected.ts';
import { type Clients, PATIENCE_MS, until } from './site.ts';

export const EVENTS = `${SHARED}/events`;
const YEAR_MS = 365 * 86_400_000;
const MIB = 1 << 20;

const numbered = (name: string, count: number) => Array.from({ length: count }, (_, at) => `${name} ${at}`);
const withValues = (values: readonly (string | Buffer)[]) => values.map((value) => ({ value }));
/** Zeros take no room in a fixture. */
const zeros = (mebibytes: number) => withValues(Array(mebibytes / 2).fill(Buffer.alloc(2 * MIB)));

/** Writes one side's topics, and remembers what each is to give back. */
export class Contents {
  private readonly logs = new Map<string, Omit<Log, 'messages'> & { values: (string | null)[] }>();
  private readonly subscriptions: (Omit<Subscription, 'pending'> & { values: string[] })[] = [];
  private readonly deduplicated: Expected['deduplicated'] = [];
  private readonly offloaded: string[] = [];

  constructor(private readonly clients: Clients) {}

  /** Notes values that a topic has been given. */
  note(topic: string, values: readonly (string | null)[], options: Partial<Log> = {}): void {
    const key = `${topic} ${options.readCompacted ?? false}`;
    const earlier = this.logs.get(key);
    this.logs.set(key, { topic, ...earlier, ...options, values: [...(earlier?.values ?? []), ...values] });
  }

  async publish(topic: string, messages: readonly OutgoingMessage[], options: Partial<ProducerOptions> = {}) {
    await this.send(topic, messages, options);
    this.note(
      topic,
      messages.map(({ value }) => (value === null ? null : textOf(value as Buffer))),
    );
  }

  async throughPulsar(python: string, url: string): Promise<void> {
    const topic = `${KEPT}/from-pulsar`;
    const script = join(ROOT, 'e2e/releases/pulsar_writer.py');
    const { code, stdout, stderr } = await run([python, script, url, `persistent://${topic}`]);
    assert.equal(code, 0, stderr);
    this.note(topic, JSON.parse(stdout.trim().split('\n').at(-1)!));
  }

  async throughGrpc(): Promise<void> {
    const topic = `${KEPT}/from-grpc`;
    for (const compression of COMPRESSIONS) {
      const fields = { key: 'key', properties: { by: compression }, eventTimeMs: 1234 };
      const batch = numbered(compression, 3).map((text) => ({ value: `${text} `.repeat(9), ...fields }));
      const single = { value: 'x'.repeat(90), binaryKey: Buffer.of(0, 255), orderingKey: Buffer.of(7) };
      await this.publish(topic, [...batch, single], { compression });
    }
    await this.publish(topic, withValues([null as never, '', Buffer.of(0, 1, 254)]));
    await this.publish(topic, withValues(['chunk '.repeat(1000)]), { chunking: true, chunkBytesMax: 2048 });
    for (const index of [0, 1, 2]) {
      await this.publish(`${KEPT}/parts-partition-${index}`, withValues(numbered(`partition ${index}`, 2)));
    }
    const ended = `${KEPT}/ended`;
    await this.publish(ended, withValues(['last']), { accessMode: 'exclusive' });
    await this.clients.admin.terminateTopic({ topic: ended });
    this.note(ended, [], { isEnded: true });
  }

  async typed(): Promise<void> {
    const topic = `${KEPT}/typed`;
    const fields = [
      { name: 'id', type: 'int' },
      { name: 'note', type: 'string', default: '' },
    ];
    await this.clients.admin.createTopic({ topic });
    for (const count of [1, 2]) {
      const schema = avro({ type: 'record', name: 'Order', fields: fields.slice(0, count) });
      await this.send(topic, [{ value: (count === 1 ? { id: 1 } : { id: 1, note: 'a' }) as never }], {
        schema,
      } as never);
    }
    this.note(topic, [Buffer.of(2), Buffer.of(2, 2, 97)].map(textOf));
    await this.offload(topic, { format: 'iceberg' });
  }

  async compacted(): Promise<void> {
    const { admin } = this.clients;
    const topic = `${KEPT}/compacted`;
    await this.keyed(topic);
    await admin.compactTopic({ topic });
    await until('the topic is compacted', async () => {
      const { compaction } = (await admin.getTopicStats({ topic })).stats;
      return compaction && compaction.state !== 'running' && compaction.entries > 0;
    });
    await this.publish(topic, [{ key: 'a', value: 'a3' }]);
    this.note(topic, ['a3'], { readCompacted: true });
  }

  /** Each has two commits that have left the bookies, an upsert table, and a message that is in neither. */
  async tables(): Promise<void> {
    for (const format of TABLE_FORMATS) {
      const topic = `${KEPT}/${format}`;
      await this.keyed(topic);
      await this.offload(topic, { format, upsert: true });
      await this.publish(topic, [{ key: 'd', value: 'd1' }]);
      await this.offload(topic, { format, upsert: true });
      await this.publish(topic, [{ key: 'e', value: 'e1' }]);
      this.note(topic, ['d1', 'e1'], { readCompacted: true });
    }
  }

  /** A topic with all that a state ledger holds. */
  async stateful(name: string): Promise<void> {
    const { admin, client } = this.clients;
    const topic = `${KEPT}/${name}`;
    await admin.createTopic({ topic });
    await admin.setPolicy({ level: 'topic', target: topic, name: 'deduplication', value: true });
    await until(
      'the topic deduplicates',
      async () => (await admin.getTopicStats({ topic })).stats.deduplicating,
    );
    for (const subscription of ['gaps', 'moved', 'deleted']) {
      await admin.createSubscription({ topic, subscription, properties: { team: subscription } });
    }
    const [singles, batch] = [numbered('single', 6), numbered('batched', 10)];
    await this.publish(topic, [{ value: 'delayed', deliverAtMs: Date.now() + YEAR_MS }]);
    await this.publish(topic, withValues(singles), { batching: false });
    const marked = batch.map((value, index) => ({ value, sequenceId: 100 + index }));
    await this.publish(topic, marked, { name: 'outbox' });
    this.deduplicated.push({ topic, name: 'outbox', lastSequenceId: 109 });

    const consumer = await client.subscribe({ topic, subscription: 'gaps', mode: 'shared' });
    const next = () => consumer.receive({ timeoutMs: PATIENCE_MS });
    const received: any[] = [];
    while (received.length < 16) received.push(await next());
    assert.equal(received[6].id.batchSize, 10);
    for (const redeliveryCount of [1, 2]) {
      consumer.negativeAcknowledge(received[3], { delayMs: 1 });
      assert.equal((received[3] = await next()).redeliveryCount, redeliveryCount);
    }
    const acked = [0, 2, 4, 6, 9, 15];
    for (const index of acked) consumer.acknowledge(received[index]);
    await consumer.close();
    const values = [...singles, ...batch].filter((_, index) => !acked.includes(index));
    this.subscriptions.push({ topic, subscription: 'gaps', values, delayed: ['delayed'] });

    const { ledgerId, entryId } = received[5].id;
    await admin.resetCursor({ topic, subscription: 'moved', position: `${ledgerId}:${entryId}` });
    this.subscriptions.push({ topic, subscription: 'moved', values: [singles[5]!, ...batch] });
    await admin.deleteSubscription({ topic, subscription: 'deleted' });
  }

  /** Acknowledges the first message of the replicated topic, in a subscription that follows to the peer. */
  async roam(): Promise<void> {
    const options = { subscription: 'roaming', initialPosition: 'earliest', replicated: true } as const;
    const consumer = await this.clients.client.subscribe({ topic: EVENTS, mode: 'shared', ...options });
    consumer.acknowledge(await consumer.receive({ timeoutMs: PATIENCE_MS }));
    await consumer.close();
  }

  /** Leaves deleted ledgers on the bookies. */
  async junk(mebibytes: number): Promise<void> {
    const topic = `${KEPT}/junk`;
    for (const message of [{ value: 'junk' }, ...zeros(mebibytes)]) await this.send(topic, [message]);
    await this.clients.admin.deleteTopic({ topic, force: true });
  }

  async ballast(mebibytes: number): Promise<void> {
    for (const message of zeros(mebibytes)) await this.publish(`${KEPT}/ballast`, [message]);
  }

  /** A table that is no part of what is expected. */
  async doomedTable(topic: string): Promise<void> {
    await this.send(topic, withValues(['doomed']));
    await this.commit(topic, { format: 'delta' });
    await this.send(topic, withValues(['in a ledger']));
  }

  /** Waits until a topic has all that it was given. */
  async arrived(topic: string): Promise<void> {
    await readLog(this.clients, { topic }, this.logs.get(`${topic} false`)!.values.length);
  }

  /** Reads everything back, with the ids and times that the server gave, and checks it against what was written. */
  async record(): Promise<Omit<Expected, 'frozenAtMs' | 'peerAddress'>> {
    const { clients, deduplicated, offloaded } = this;
    const valuesOf = (messages) => messages.map(({ value }) => value);
    const logs: Log[] = [];
    for (const { values, ...log } of this.logs.values()) {
      logs.push({ ...log, messages: await readLog(clients, log, values.length) });
      assert.deepEqual([log, valuesOf(logs.at(-1)!.messages)], [log, values]);
    }
    const subscriptions: Subscription[] = [];
    const roaming = {
      topic: EVENTS,
      subscription: 'roaming',
      values: this.logs.get(`${EVENTS} false`)!.values.slice(1),
    };
    for (const { values, ...each } of [...this.subscriptions, roaming]) {
      const pending = await readPending(clients, each.topic, each.subscription, values.length);
      assert.deepEqual([each, valuesOf(pending)], [each, values]);
      subscriptions.push({ ...each, pending });
    }
    const topics = [...new Set(subscriptions.map(({ topic }) => topic))];
    const counted = [`${KEPT}/ended`, ...topics.filter((topic) => topic !== EVENTS)];
    const figures = await Promise.all(counted.map((topic) => this.figuresOf(topic)));
    const definitions = await recordDefinitions(clients, topics);
    return { definitions, figures, logs, subscriptions, deduplicated, offloaded };
  }

  private async figuresOf(topic: string) {
    const { stats } = await ask(this.clients, 'getTopicStats', { topic });
    const pick = (from, ...names) => Object.fromEntries(names.map((name) => [name, from[name]]));
    const kept = {
      ...pick(stats, 'storedMessages', 'storedBytes', 'terminated', 'producerEpoch', 'delayedEntries'),
      subscriptions: stats.subscriptions.map((each) =>
        pick(each, 'name', 'properties', 'backlogEntries', 'ackedRanges'),
      ),
    };
    return { method: 'getTopicStats', request: { topic }, answer: { stats: kept } };
  }

  private async send(
    topic: string,
    messages: readonly OutgoingMessage[],
    options: Partial<ProducerOptions> = {},
  ) {
    const producer = await this.clients.client.createProducer({
      topic,
      sendTimeoutMs: PATIENCE_MS,
      ...options,
    });
    await Promise.all(messages.map((message) => producer.send(message)));
    await producer.close();
  }

  /** A key that is replaced within its batch, one that is deleted, and one that stays. */
  private async keyed(topic: string): Promise<void> {
    const rows = [
      ['a', 'a1'],
      ['a', 'a2'],
      ['b', 'b1'],
      ['c', 'c1'],
      ['b', ''],
    ] as const;
    await this.publish(
      topic,
      rows.map(([key, value]) => ({ key, value })),
    );
    this.note(topic, ['a2', 'c1'], { readCompacted: true });
  }

  private async commit(topic: string, policy: object): Promise<void> {
    const { admin } = this.clients;
    const value = { ...policy, commitIntervalMs: 86_400_000, bookieSeconds: 0 };
    await admin.setPolicy({ level: 'topic', target: topic, name: 'lakehouse', value });
    await commitNow(this.clients, topic);
  }

  private async offload(topic: string, policy: object): Promise<void> {
    const { admin } = this.clients;
    await this.commit(topic, policy);
    await until(`${topic} has left the bookies`, async () => {
      await admin.trimTopic({ topic });
      const { partitions } = await admin.getOffloadStatus({ topic });
      return partitions.every(({ bytesOnBookies, bytesOnlyInTable }) => bytesOnlyInTable && !bytesOnBookies);
    });
    if (!this.offloaded.includes(topic)) this.offloaded.push(topic);
  }
}

export async function commitNow({ admin }: Clients, topic: string): Promise<void> {
  await admin.offloadTopic({ topic });
  await until(`the table of ${topic} has caught up`, async () => {
    const { state, error, failures } = await admin.getOffloadStatus({ topic });
    if (failures > 0) throw new Error(`the table of ${topic} takes no commit: ${error}`);
    return state === 'caught_up';
  });
}
