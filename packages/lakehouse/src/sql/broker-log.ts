import { setTimeout as pause } from 'node:timers/promises';
import type { LakehouseTable, RegisteredSchema } from '@geminga/client/admin';
import { definitionFromText, GemingaError, partitionName, partitionOf } from '@geminga/protocol';
import type { SchemaInfo, TopicName } from '@geminga/protocol';
import type { LogPage } from '@geminga/topic';
import type { Broker, QueryStats } from './api.ts';

/** Together they outlast a failover. */
const RETRY_DELAYS_MS = [100, 400, 1500, 3000, 5000];

export interface PartitionEnd {
  /** 0 for a topic that has none. */
  readonly partition: number;
  readonly end: number;
}

/** A topic, or one partition of it, as the brokers have it. It ends where it did when it was opened. */
export class BrokerLog {
  private readonly countedTo: number[] = [];

  private constructor(
    private readonly broker: Broker,
    private readonly stats: QueryStats,
    readonly topic: TopicName,
    private readonly hasPartitions: boolean,
    readonly ends: readonly PartitionEnd[],
    readonly table: LakehouseTable | undefined,
    /** Its table is known to have rows. */
    readonly isCommitted: boolean,
  ) {}

  static async open(broker: Broker, topic: TopicName, stats: QueryStats): Promise<BrokerLog> {
    const { partitions: count } = await broker.getTopic({ topic: topic.full });
    const { partitions, table } = await retrying(() => broker.getOffloadStatus({ topic: topic.full }));
    const isCommitted = partitions.some(({ position }) => position > 0);
    return new BrokerLog(broker, stats, topic, count > 0, partitions, table, isCommitted);
  }

  /** Whether the ids of its messages name a partition. */
  get isPartitioned(): boolean {
    return this.hasPartitions || partitionOf(this.topic) !== undefined;
  }

  includes(partition: number): boolean {
    return partition === (partitionOf(this.topic)?.index ?? partition);
  }

  async readLog(partition: number, offset: number): Promise<LogPage> {
    const { full: topic } = this.hasPartitions ? partitionName(this.topic, partition) : this.topic;
    const page = await retrying(() => this.broker.readLog({ topic, offset }));
    if (this.table && page.tableId !== '' && page.tableId !== this.table.id)
      throw new GemingaError('Fenced', `${topic} has been deleted and created again during the query`);
    this.count(partition, page);
    return page;
  }

  /** Those that are not deleted, oldest first. */
  async schemas(): Promise<Map<number, SchemaInfo>> {
    const { schemas } = await retrying(() => this.broker.listSchemas({ topic: this.topic.full }));
    return new Map(schemas.map((schema) => [schema.version, infoOf(schema)]));
  }

  /** It finds deleted ones too. */
  async schemaOf(version: number): Promise<SchemaInfo | undefined> {
    try {
      return infoOf(await retrying(() => this.broker.getSchema({ topic: this.topic.full, version })));
    } catch (error) {
      if (GemingaError.from(error).code === 'NotFound') return undefined;
      throw error;
    }
  }

  /** Pages overlap, and the last may reach beyond the end. */
  private count(partition: number, { firstOffset, count, bytes }: LogPage): void {
    const end = this.ends.find((each) => each.partition === partition)?.end ?? 0;
    const from = Math.max(firstOffset, this.countedTo[partition] ?? 0);
    const to = Math.max(from, Math.min(firstOffset + count, end));
    this.countedTo[partition] = to;
    this.stats.tailEntries += to - from;
    this.stats.tailBytes += bytes.length;
  }
}

function infoOf({ type, definition, properties }: RegisteredSchema): SchemaInfo {
  return { type, definition: definitionFromText(type, definition), properties };
}

async function retrying<T>(call: () => Promise<T>): Promise<T> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await call();
    } catch (error) {
      if (!GemingaError.from(error).retryable) throw error;
      await pause(delayMs);
    }
  }
  return call();
}
