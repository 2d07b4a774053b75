import type { TableFormat } from '../policies/lakehouse.ts';

export interface LakehouseTable {
  readonly id: string;
  readonly topic: string;
  readonly isPartitioned: boolean;
  readonly format: TableFormat;
  readonly location: string;
  readonly catalog: string;
}

export interface OffloadStatus {
  readonly topic: string;
  readonly state: 'off' | 'caught_up' | 'lagging' | 'failing';
  readonly table?: LakehouseTable | undefined;
  readonly upsertLocation?: string | undefined;
  readonly isElsewhere: boolean;
  readonly committer?: string | undefined;
  readonly committedAtMs?: number | undefined;
  readonly error?: string | undefined;
  readonly failures: number;
  readonly lagEntries: number;
  readonly lagBytes: number;
  readonly lagMs: number;
  readonly partitions: readonly PartitionLag[];
}

export interface PartitionLag {
  readonly partition: number;
  readonly position: number;
  readonly end: number;
  readonly entries: number;
  readonly bytes: number;
  readonly ageMs: number;
  readonly isHurried: boolean;
  readonly bytesOnBookies: number;
  readonly bytesOnlyInTable: number;
  readonly upsertPosition?: number | undefined;
}

export interface LogPage {
  readonly firstOffset: number;
  readonly ledgerId: number;
  readonly firstEntryId: number;
  readonly count: number;
  readonly bytes: Buffer;
  readonly end: number;
  readonly tableId: string;
}
