export * from './bookies.ts';
export * from './ledgers.ts';
export type { LedgerReader } from './reader.ts';
export type { MetadataChange, Quorums } from './records.ts';
export type { LedgerWriter } from './writer.ts';
