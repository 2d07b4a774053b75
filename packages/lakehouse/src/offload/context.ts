import type { Clock } from '@geminga/runtime';
import type { LimitFunction } from 'p-limit';
import type { Cluster, TablePlace, TopicSource } from '../api.ts';

export interface OffloadContext {
  readonly cluster: Cluster;
  readonly clock: Clock;
  /** Bounds how many tables have files in memory at once. */
  readonly limitWork: LimitFunction;
}

export function sourceOf(cluster: Cluster, table: TablePlace): TopicSource {
  return {
    readLog: (partition, offset) => cluster.readLog(table, partition, offset),
    schemaOf: (version) => cluster.schemaOf(table, version),
  };
}
