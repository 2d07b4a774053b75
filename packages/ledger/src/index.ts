export * from './bookies.ts';
export { type ClosedLedger, type LedgerDraft, Ledgers, type LedgersOptions } from './ledgers.ts';
export type { LedgerReader } from './reader.ts';
export { ledgerKey, ledgerRecords, type MetadataChange, type Quorums } from './records.ts';
export type { LedgerWriter } from './writer.ts';
export { type AuditorOptions, startAuditor } from './audit/auditor.ts';
export type { Blocker } from './audit/report.ts';
export * from './bookie-admin.ts';
export * from './registered-bookies.ts';
