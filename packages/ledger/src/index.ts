export * from './bookies.ts';
export { isSameQuorums } from './layout.ts';
export { type ClosedLedger, type LedgerDraft, Ledgers, type LedgersOptions } from './ledgers.ts';
export type { LedgerReader } from './reader.ts';
export { ledgerKey, ledgerRecords, type MetadataChange, type Quorums, together } from './records.ts';
export type { LedgerWriter } from './writer.ts';
export { type AuditorOptions, startAuditor } from './audit/auditor.ts';
export type { Blocker } from './audit/report.ts';
export * from './bookie-admin.ts';
export * from './registered-bookies.ts';
export { findMismatch } from './restore/mismatch.ts';
export * from './restore/restored-ledgers.ts';
export {
  isDeletionHeld,
  RESTORE_ID,
  type RestoreRecord,
  restoreRecords,
  type RestoreState,
  restoreStateOf,
} from '@geminga/bookie';
