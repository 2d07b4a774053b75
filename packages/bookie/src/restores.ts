import { type Item, type MetadataStore, RecordKind, type Stored } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';

/**
 * How far a cluster has come since its metadata was restored from a backup. See docs/backup.md.
 *
 * - `found`: no topic is served, since the metadata may not describe what the bookies and tables hold.
 * - `accepted`: it does now, and topics are served. Nothing is deleted.
 * - `finished`: all is as usual.
 */
export type RestoreState = 'found' | 'accepted' | 'finished';

export interface RestoreRecord {
  readonly state: RestoreState;
  /** How it was found. An operator who writes the record need not say. */
  readonly reason?: string;
  /** Once accepted: ledgers from before the restore lie below it, and all later ones do not. */
  readonly ledgerIdFloor?: number;
}

/** A mirror passes over a record that it cannot read, so a declaration that is mistyped would hold nothing. */
class RestoreRecords extends RecordKind<RestoreRecord> {
  override decode(item: Item): Stored<RestoreRecord> {
    try {
      return super.decode(item);
    } catch (error) {
      const { code, message } = GemingaError.from(error);
      if (code !== 'DataDamaged') throw error;
      const { revision, createRevision, leaseId } = item;
      return { value: { state: 'found', reason: message }, revision, createRevision, leaseId };
    }
  }
}

/** Its one record is absent unless the metadata has been restored. */
export const restoreRecords: RecordKind<RestoreRecord> = new RestoreRecords('restore', 1);
export const RESTORE_ID = 'state';

/** Operators write the record by hand, so a state that is misspelt counts as the most careful one. */
export function restoreStateOf(record: RestoreRecord | undefined): RestoreState {
  if (!record) return 'finished';
  return record.state === 'accepted' || record.state === 'finished' ? record.state : 'found';
}

export async function isDeletionHeld(metadata: MetadataStore): Promise<boolean> {
  return restoreStateOf((await restoreRecords.get(metadata, RESTORE_ID))?.value) !== 'finished';
}

/** Has the brokers stop until an operator accepts the restore. */
export async function reportRestore(metadata: MetadataStore, reason: string): Promise<void> {
  for (;;) {
    const stored = await restoreRecords.get(metadata, RESTORE_ID);
    if (restoreStateOf(stored?.value) === 'found') return;
    const { applied } = await metadata.transact(
      [restoreRecords.at(RESTORE_ID, stored?.revision ?? 0)],
      [restoreRecords.put(RESTORE_ID, { state: 'found', reason })],
    );
    if (applied) return;
  }
}
