import { type Condition, type Operation, RecordKind } from '@geminga/metadata';

export interface Quorums {
  /** How many bookies the ledger is spread over. */
  readonly ensemble: number;
  /** How many of them are sent each entry. */
  readonly write: number;
  /** How many of those must sync it before it is confirmed. */
  readonly ack: number;
}

/** The bookies that hold the entries from `firstEntryId` up to the next fragment. */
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

/** A deleted ledger that its bookies may still hold. Nothing else makes a bookie delete one. */
export interface Tombstone {
  readonly bookies: readonly string[];
}

export const ledgerRecords = new RecordKind<LedgerRecord>('ledgers', 1);
export const tombstones = new RecordKind<Tombstone>('tombstones', 1);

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
