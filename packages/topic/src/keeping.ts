/* What an upsert table shares with compaction, so that both keep the same messages. */
export type { KeptEntry } from './compaction/api.ts';
export { contentsOf, type Keyed, thinBatch } from './compaction/contents.ts';
export { decodeKept, encodeKept } from './tiering/kept-items.ts';
