import { setTimeout as sleep } from 'node:timers/promises';
import type { AdminClient } from '@geminga/client/admin';
import { SeededRandom } from '@geminga/runtime/testing';
import type { Delivery, Door, OpenConsumer, Send } from './doors.ts';
import type { Mode, Recorder } from './history.ts';
import { eventually } from './shell.ts';

export const NAMESPACE = 'public/default';

const FOR_EVER = { retention: { timeSeconds: -1, sizeBytes: -1 } };
const TABLE = { lakehouse: { format: 'iceberg', commitIntervalMs: 2000, bookieBytes: 256 * 1024 } };

/** `sources` are where all of a topic's messages must be at the end. */
export const TOPICS = [
  { name: 'kept', partitions: 1, policies: FOR_EVER, sources: ['log'] },
  { name: 'trimmed', partitions: 2, policies: {}, sources: [] },
  { name: 'tiered', partitions: 2, policies: TABLE, sources: ['log', 'table'] },
] as const;

export type Doors = Record<'grpc' | 'forwarded' | 'pulsar', Door>;

/** Pulsar's batches take no notice of keys, so a producer that makes them has only one. */
const PRODUCERS = [
  { name: 'grpc', door: 'grpc', batching: true, keyCount: 8 },
  { name: 'forwarded', door: 'forwarded', batching: true, keyCount: 8 },
  { name: 'pulsar', door: 'pulsar', batching: false, keyCount: 8 },
  { name: 'pulsar-batches', door: 'pulsar', batching: true, keyCount: 1 },
] as const;

/** With a consumer at each of its doors. */
const SUBSCRIPTIONS: readonly { name: string; mode: Mode; doors: (keyof Doors)[] }[] = [
  { name: 'exclusive-grpc', mode: 'exclusive', doors: ['grpc'] },
  { name: 'exclusive-pulsar', mode: 'exclusive', doors: ['pulsar'] },
  { name: 'failover', mode: 'failover', doors: ['grpc', 'pulsar'] },
  { name: 'shared', mode: 'shared', doors: ['forwarded', 'pulsar'] },
  { name: 'key-shared', mode: 'key_shared', doors: ['grpc', 'pulsar'] },
];

/** A message's text is its name many times over, so any change to it shows. */
function textOf(name: string): string {
  return `${name} `.repeat(1 + (Number(name.split('#')[1]) % 40));
}

export function nameIn(text: string): string {
  const [name = ''] = text.split(' ', 1);
  return text === textOf(name) ? name : `garbled: ${text.slice(0, 200)}`;
}

/** Producers that never stop, and consumers that come and go and acknowledge out of order. */
export class Workload {
  private isProducing = true;
  private isConsuming = true;
  private consumerCount = 0;
  /** In the order of sending: what each message still waits for, a confirmation or a subscription. */
  private readonly unsettled = new Map<string, { sentAtMs: number; awaits: Set<string> }>();
  private readonly random: SeededRandom;

  constructor(
    private readonly doors: Doors,
    private readonly recorder: Recorder,
    seed: number,
    private readonly patienceMs: number,
  ) {
    this.random = new SeededRandom(seed);
  }

  async start(admin: AdminClient): Promise<void> {
    await admin.setPolicy({ level: 'namespace', target: NAMESPACE, name: 'deduplication', value: true });
    for (const { name: topic, partitions, policies } of TOPICS) {
      await admin.createTopic({ topic, partitions });
      for (const [name, value] of Object.entries(policies)) {
        await admin.setPolicy({ level: 'topic', target: topic, name, value } as any);
      }
      for (const { name: subscription, mode, doors } of SUBSCRIPTIONS) {
        await admin.createSubscription({ topic, subscription });
        this.recorder.record({ type: 'subscribed', topic, subscription, mode });
        for (const door of doors) void this.keepConsuming(door, { topic, subscription, mode });
      }
      for (const { name, door, batching, keyCount } of PRODUCERS) {
        const producer = `${topic}.${name}`;
        const open = () => this.doors[door].produce({ name: producer, topic, batching });
        void this.keepProducing(topic, producer, keyCount, await eventually(producer, this.patienceMs, open));
      }
    }
  }

  /** Waits until all that has been sent so far is confirmed, and has reached every subscription. */
  async caughtUp(): Promise<void> {
    const nowMs = performance.now();
    await eventually('the clients to catch up', this.patienceMs, () => {
      const [[name, oldest] = []] = this.unsettled;
      if (oldest && oldest.sentAtMs <= nowMs) throw new Error(`${name} awaits ${[...oldest.awaits].join()}`);
    });
  }

  async finish(): Promise<void> {
    this.isProducing = false;
    await this.caughtUp();
  }

  stop(): void {
    this.isProducing = this.isConsuming = false;
  }

  private async keepProducing(topic: string, producer: string, keyCount: number, send: Send): Promise<void> {
    const { random, recorder } = this;
    let count = 0;
    while (this.isProducing) {
      const key = `key-${random.integer(1, keyCount)}`;
      for (let left = random.integer(1, 5); left > 0; left--) {
        const message = `${producer}#${count++}`;
        const awaits = new Set(['confirmation', ...SUBSCRIPTIONS.map(({ name }) => name)]);
        this.unsettled.set(message, { sentAtMs: performance.now(), awaits });
        recorder.record({ type: 'sent', message, topic, producer, key });
        send(key, textOf(message)).then(
          () => {
            recorder.record({ type: 'confirmed', message });
            this.settle(message, 'confirmation');
          },
          (error) => recorder.record({ type: 'trouble', what: `${message} failed: ${error.message}` }),
        );
      }
      await sleep(random.integer(0, 300));
    }
  }

  private async keepConsuming(door: keyof Doors, of: { topic: string; subscription: string; mode: Mode }) {
    const { topic, subscription } = of;
    while (this.isConsuming) {
      // The number comes first, because failover mode picks its active consumer by name.
      const name = `${this.random.integer(0, 9)}-${door}-${++this.consumerCount}`;
      const held: Delivery[] = [];
      const deliver = (delivery: Delivery) => {
        const [message, { partition, entry }] = [nameIn(delivery.value), delivery];
        this.recorder.record({ type: 'received', consumer: name, message, partition, entry });
        this.settle(message, subscription);
        held.push(delivery);
      };
      this.recorder.record({ type: 'opening', consumer: name, topic, subscription });
      const consumer = await this.doors[door].subscribe({ name, ...of }, deliver).catch(() => undefined);
      if (consumer) {
        await this.acknowledgeAWhile(name, consumer, held);
        await consumer.close().catch(() => undefined);
      }
      await sleep(100);
    }
  }

  /** Leaves gaps, and in the end some messages for the next consumer. */
  private async acknowledgeAWhile(name: string, consumer: OpenConsumer, held: Delivery[]): Promise<void> {
    const { random } = this;
    const untilMs = performance.now() + random.integer(3000, 40_000);
    while (this.isConsuming && !consumer.hasGivenUp() && performance.now() < untilMs) {
      await sleep(random.integer(50, 600));
      const chosen: Delivery[] = [];
      for (const delivery of held.splice(0)) (random.chance(0.8) ? chosen : held).push(delivery);
      if (chosen.length === 0) continue;
      const messages = chosen.map(({ value }) => nameIn(value));
      await consumer.acknowledge(chosen).then(
        () => this.recorder.record({ type: 'acknowledged', consumer: name, messages }),
        () => held.push(...chosen),
      );
    }
  }

  private settle(message: string, what: string): void {
    const awaits = this.unsettled.get(message)?.awaits;
    if (awaits?.delete(what) && awaits.size === 0) this.unsettled.delete(message);
  }
}
