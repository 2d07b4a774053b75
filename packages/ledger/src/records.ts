import {
  type Condition,
  type MetadataStore,
  type Operation,
  RecordKind,
  type Versioned,
} from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';

export interface Quorums {
  /** How many bookies the ledger is spread over. */
  readonly ensemble: number;
  /** How many of them are sent each entry. */
  readonly write: number;
  /** How many of those must sync it before it is confirmed. */
  readonly ack: number;
}

/** Stands for a bookie in an ensemble for which there were too few. It holds nothing, and never answers. */
export const VACANCY = '';

/**
 * The bookies that hold the entries from `firstEntryId` up to the next fragment. With too few bookies, they
 * are fewer than the ledger's ensemble, but never fewer than its write quorum.
 */
export interface Fragment {
  readonly firstEntryId: number;
  readonly bookies: readonly string[];
}

/** `state` ledgers hold acknowledgements, and may use a bookie's reserve. */
export type LedgerKind = 'data' | 'state';

export interface LedgerSpec {
  /** The full name of the topic that it belongs to. */
  readonly topic: string;
  readonly kind: LedgerKind;
  readonly quorums: Quorums;
}

export interface LedgerRecord extends LedgerSpec {
  /** How many consecutive entries share a write set. */
  readonly stripeEntries: number;
  readonly fragments: readonly Fragment[];
  readonly state: 'open' | 'recovering' | 'closed';
  /** Meaningful once closed, and -1 for an empty ledger. */
  readonly lastEntryId: number;
}

/** Deletions that a bookie was away for. */
export interface Arrears {
  readonly ledgerIds: readonly number[];
}

export const ledgerRecords = new RecordKind<LedgerRecord>('ledgers', 1);
/** By ledger: deleted, and bookies may still hold it. Nothing else makes a bookie delete one. */
export const tombstones = new RecordKind<object>('tombstones', 1);
/** By bookie id, and then a name for the batch. */
export const arrears = new RecordKind<Arrears>('tombstone-arrears', 1);
/** By ledger: it may lack replicas, and the auditor is to look. */
export const repairMarks = new RecordKind<object>('repairs', 1);

/** Padded, so that keys sort as the ids do. */
export function ledgerKey(ledgerId: number): string {
  return String(ledgerId).padStart(16, '0');
}

/** Part of a metadata transaction, for a caller to commit together with its own record. */
export interface MetadataChange {
  readonly conditions: readonly Condition[];
  readonly operations: readonly Operation[];
}

export function replaceLedgerRecord(ledgerId: number, revision: number, next: LedgerRecord): MetadataChange {
  const key = ledgerKey(ledgerId);
  return { conditions: [ledgerRecords.at(key, revision)], operations: [ledgerRecords.put(key, next)] };
}

export function markForRepair(ledgerId: number): MetadataChange {
  return { conditions: [], operations: [repairMarks.put(ledgerKey(ledgerId), {})] };
}

export function together(...changes: readonly MetadataChange[]): MetadataChange {
  const conditions: Condition[] = [];
  const operations: Operation[] = [];
  for (const change of changes) {
    conditions.push(...change.conditions);
    operations.push(...change.operations);
  }
  return { conditions, operations };
}

export async function readLedgerRecord(
  metadata: MetadataStore,
  ledgerId: number,
): Promise<Versioned<LedgerRecord>> {
  const record = await ledgerRecords.get(metadata, ledgerKey(ledgerId));
  if (!record) throw new GemingaError('Unavailable', `ledger ${ledgerId} has been deleted`);
  return record;
}
