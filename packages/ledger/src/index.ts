export * from './bookies.ts';
export * from './ledgers.ts';
export type { LedgerReader } from './reader.ts';
export { ledgerKey, type MetadataChange, type Quorums } from './records.ts';
export type { LedgerWriter } from './writer.ts';
