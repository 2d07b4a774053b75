import { RecordKind } from '@geminga/metadata';

/** Published and delivered together. */
export interface Rates {
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
}

export interface BundleLoad extends Rates {
  /** Those in memory. */
  readonly topics: number;
  /** The hash that best halves its traffic. Absent unless both parts would be busy. */
  readonly trafficSplitAt?: number;
  /** The hash that halves its topics. */
  readonly topicsSplitAt?: number;
}

export interface ProcessLoad {
  /** The share of the last interval in which the event loop worked, from 0 to 1. */
  readonly cpu: number;
  readonly memoryBytes: number;
  readonly memoryBytesMax: number;
}

export interface LoadRecord extends Rates {
  /** Absent where there is no process to measure, as in a simulation. */
  readonly process?: ProcessLoad;
  readonly topics: number;
  /** By bundle id: only those with the most traffic or the most topics. */
  readonly bundles: Readonly<Record<string, BundleLoad>>;
}

/** By broker id, on the broker's lease. Rewritten only on a material change, so an old one is still true. */
export const loadRecords = new RecordKind<LoadRecord>('loads', 1);

/** The share of a core that this traffic takes at the very least. It also weighs messages against bytes. */
export function costOf({ messagesPerSecond, bytesPerSecond }: Rates): number {
  return messagesPerSecond / 1e6 + bytesPerSecond / 500e6;
}
