import { randomBytes } from 'node:crypto';
import type { Consumer, Producer } from '@geminga/client';
import { comesTrue, NAMESPACES, type World } from './cycle.ts';

export const STEADY_TOPICS = {
  plain: `${NAMESPACES.steady}/plain`,
  partitioned: `${NAMESPACES.steady}/partitioned`,
  iceberg: `${NAMESPACES.steady}/iceberg`,
  delta: `${NAMESPACES.steady}/delta`,
  hudi: `${NAMESPACES.steady}/hudi`,
} as const;

const SEND_INTERVAL_MS = 250;
const MESSAGE_BYTES = 20 * 1024;
/** Short enough for a table to reach its full size during the warm-up. */
const TABLE = { commitIntervalMs: 15_000, bookieSeconds: 0, retentionSeconds: 30, snapshotSeconds: 15 };

/** Publishes to the topics that last, and consumes them, through the same handles from start to end. */
export class SteadyFlow {
  sent = 0;
  received = 0;
  readonly failures: string[] = [];
  private readonly producers: Producer[] = [];
  private timer: NodeJS.Timeout | undefined;

  async start({ admin, client }: World): Promise<void> {
    const open = async ([kind, topic]: [string, string]): Promise<void> => {
      const isPartitioned = kind === 'partitioned';
      await admin.createTopic({ topic, partitions: isPartitioned ? 2 : 0 });
      if (kind !== 'plain' && !isPartitioned) {
        const value = { format: kind, ...TABLE };
        await admin.setPolicy({ level: 'topic', target: topic, name: 'lakehouse', value });
      }
      const mode = isPartitioned ? 'key_shared' : 'exclusive';
      this.consume(await client.subscribe({ topic, subscription: 'steady', mode })).catch(this.fail);
      this.producers.push(await client.createProducer({ topic, name: 'steady' }));
    };
    await Promise.all(Object.entries(STEADY_TOPICS).map(open));
    this.timer = setInterval(() => this.send(), SEND_INTERVAL_MS).unref();
  }

  /** Stops sending, and waits for the rest to arrive. */
  async finish(): Promise<void> {
    this.stop();
    await Promise.all(this.producers.map((producer) => producer.flush().catch(this.fail)));
    await comesTrue(() => this.received >= this.sent);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private send(): void {
    for (const producer of this.producers) {
      const message = { value: randomBytes(MESSAGE_BYTES), key: randomBytes(8).toString('hex') };
      producer.send(message).then(() => this.sent++, this.fail);
    }
  }

  private async consume(consumer: Consumer): Promise<void> {
    for await (const message of consumer) {
      if (message.producerName === 'steady') this.received++;
      consumer.acknowledge(message);
    }
  }

  private readonly fail = (error: unknown): void => {
    this.failures.push(`the steady flow: ${String(error)}`);
  };
}
