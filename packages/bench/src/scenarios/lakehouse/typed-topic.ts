import { setTimeout as sleep } from 'node:timers/promises';
import { AdminClient, type OffloadStatus } from '@geminga/client/admin';
import { type LakehouseSettings, parseTopicName, type TableFormat } from '@geminga/protocol';
import { untilQuiet } from '../../comparison/turn.ts';
import type { Lab } from '../../lab.ts';
import { TOPIC } from '../../load/publisher.ts';
import { openPulsarConsumer, openPulsarPublisher } from '../../load/pulsar-clients.ts';
import type { TypedRows } from '../../load/typed-rows.ts';
import { type Geminga, startGeminga } from '../../servers/geminga.ts';
import { evictFromPageCache } from '../../servers/page-cache.ts';
import { measure, type Turn } from '../contender.ts';
import type { Plan } from '../scenario.ts';
import { TableReader } from './table-reader.ts';

/** About as many rows of 200 B as fit the 128 KiB at which clients end a batch. */
export const FULL_BATCH = 400;
const WINDOW = 16_000;
const POLL_MS = 50;
const PATIENCE_MS = 60_000;

const topic = parseTopicName(TOPIC).full;

export function formatOf({ format = 'iceberg' }: Plan): TableFormat {
  return format;
}

/** The count at the plan's scale, in whole batches. */
export function scaledRows(rowCount: number, { scale }: Plan, batchSize = FULL_BATCH): number {
  return Math.ceil((rowCount * scale) / batchSize) * batchSize;
}

/** A standalone of its own with one topic, which has a schema and keeps all its messages. */
export class TypedTopic {
  /** Those that have been confirmed. */
  rowCount = 0;
  private admin: AdminClient;

  private constructor(
    private readonly lab: Lab,
    private readonly plan: Plan,
    private readonly rows: TypedRows,
    public server: Geminga,
  ) {
    this.admin = lab.own(new AdminClient({ url: server.grpcAddress }));
  }

  static async start(lab: Lab, plan: Plan, rows: TypedRows): Promise<TypedTopic> {
    const started = new TypedTopic(lab, plan, rows, await startGeminga(lab, plan.script));
    await started.admin.createTopic({ topic });
    await started.admin.uploadSchema({ topic, type: rows.type, definition: JSON.stringify(rows.definition) });
    await started.setPolicy('retention', { timeSeconds: -1, sizeBytes: -1 });
    return started;
  }

  /** The new process has loaded no code for tables, and has a peak of memory of its own. */
  async restart(): Promise<void> {
    const { lab, plan, server } = this;
    this.admin.close();
    await server.process.stop();
    this.server = await startGeminga(lab, plan.script, server.directory);
    this.admin = lab.own(new AdminClient({ url: this.server.grpcAddress }));
  }

  /** Makes a backlog, of which the table gets nothing yet. */
  async fill(rowCount: number): Promise<void> {
    await this.setPolicy('lakehouse', { format: 'none' });
    const publisher = this.lab.own(await openPulsarPublisher(this.server.pulsarPort, this.rows.ring));
    await publisher.publish(rowCount, WINDOW);
    publisher.close();
    this.rowCount += rowCount;
    await this.settle();
  }

  /** Waits for what the server has put off, and then for the disk. */
  async settle(): Promise<void> {
    await untilQuiet({ processes: [this.server.process] });
    await this.lab.settle();
  }

  setLakehouse(settings: Partial<LakehouseSettings> = {}): Promise<void> {
    return this.setPolicy('lakehouse', { ...settings, format: formatOf(this.plan) });
  }

  /** Resolves when all is committed. The last commit, which is not full, does not wait for its interval. */
  async offload(settings?: Partial<LakehouseSettings>): Promise<void> {
    await this.setLakehouse(settings);
    await this.admin.offloadTopic({ topic });
    // The table is watched, and not the status, which would cost the server a part of what is measured.
    await (await this.openTable()).watch(this.rowCount).catch(async (cause: unknown) => {
      const { error } = await this.admin.getOffloadStatus({ topic });
      throw error === undefined ? cause : new Error(`offloading failed: ${error}`);
    });
  }

  /** Offloads, and resolves when the table has the only copy. */
  async leaveBookies(): Promise<void> {
    await this.offload({ bookieBytes: 0 });
    await this.until('heard of the last commit', ({ lagEntries }) => lagEntries === 0);
    await this.admin.trimTopic({ topic });
    await this.until('left the bookies', ({ partitions: [only] }) => only?.bytesOnBookies === 0);
  }

  async openTable(): Promise<TableReader> {
    const { table } = await this.until('got a table', (status) => status.table !== undefined);
    return TableReader.open(this.lab, table as NonNullable<typeof table>);
  }

  /** Fails unless the table has a row with typed values for each message, and no other row. */
  async checkTable(): Promise<void> {
    const reader = await this.openTable();
    const [rowCount, typedCount] = [await reader.rowCount(), await reader.valueCount(this.rows.filledColumn)];
    if (rowCount !== this.rowCount || typedCount !== this.rowCount)
      throw new Error(`${this.rowCount} messages made ${rowCount} rows, of which ${typedCount} are typed`);
  }

  /** Delivers all that one `fill` made to a new subscription, with none of it in the topic's caches or the kernel's. */
  async replayCold(): Promise<Turn> {
    await this.admin.unloadTopic({ topic });
    const { lab, server, rowCount } = this;
    const consumer = lab.own(await openPulsarConsumer(server.pulsarPort, this.rows.ring));
    await lab.settle();
    await evictFromPageCache(server.directory);
    const turn = await measure(server.process, rowCount, () => consumer.drain(rowCount, WINDOW));
    consumer.close();
    await this.admin.deleteSubscription({ topic, subscription: 'bench' });
    return turn;
  }

  private async setPolicy(name: string, value: object): Promise<void> {
    await this.admin.setPolicy({ level: 'topic', target: topic, name, value });
  }

  private async until(goal: string, isReached: (status: OffloadStatus) => boolean): Promise<OffloadStatus> {
    const deadlineMs = performance.now() + PATIENCE_MS;
    while (performance.now() < deadlineMs) {
      const status = await this.admin.getOffloadStatus({ topic });
      if (isReached(status)) return status;
      await sleep(POLL_MS);
    }
    throw new Error(`the topic has not ${goal} within ${PATIENCE_MS} ms`);
  }
}
