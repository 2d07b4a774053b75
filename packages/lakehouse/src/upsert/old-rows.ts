import { GemingaError } from '@geminga/protocol';
import { contentsOf, decodeKept, encodeKept, thinBatch } from '@geminga/topic/keeping';
import { RAW_AT, type WrittenFile } from '../file-writer.ts';
import type { LocatedFile } from '../labels.ts';
import { fetchWhole, Regrouper } from '../offload/regrouper.ts';
import type { Columns } from '../parquet/api.ts';
import { ParquetFile, sourceIn } from '../parquet/file.ts';
import type { Cell, TableSchema } from '../schema.ts';
import type { ObjectStore } from '../stores/api.ts';
import { SYSTEM, SYSTEM_SCHEMA } from '../system-columns.ts';
import type { Survey } from './survey.ts';

const BATCH_INDEX_AT = SYSTEM_SCHEMA.fields.indexOf(SYSTEM.batchIndex);
const SCANNED = [SYSTEM.offset, SYSTEM.key, SYSTEM.storedTime];

/** By row group, a byte for each row: 1 if it goes. Groups that lose nothing are left out. */
export type Losses = ReadonlyMap<number, Uint8Array>;

/** Reads only the columns that say which of a file's rows the survey replaces. */
export async function findLosses(
  store: ObjectStore,
  { file, partition }: LocatedFile,
  { keys, stretches }: Survey,
): Promise<Losses> {
  const losses = new Map<number, Uint8Array>();
  const joinedOffsets = stretches.find((stretch) => stretch.partition === partition)?.joinedOffsets;
  if (keys.isEmpty && !joinedOffsets?.size) return losses;
  const parquet = await ParquetFile.open(sourceIn(store, file.path, file.byteCount));
  for (const [rowGroup, { rowCount }] of parquet.rowGroups.entries()) {
    const [offsets, texts, times] = await parquet.read(rowGroup, SCANNED);
    const goes = new Uint8Array(rowCount);
    for (let row = 0; row < rowCount; row++) {
      const [offset, key] = [Number(offsets?.[row]), texts?.[row]];
      if (joinedOffsets?.has(offset)) goes[row] = 1;
      else if (typeof key === 'string' && keys.has(key)) {
        const storedAtMs = Number(times?.[row]) / 1000;
        if (keys.isReplaced(key, { partition, offset, index: 0, storedAtMs })) goes[row] = 1;
        else keys.yieldToTable(key);
      }
    }
    if (goes.includes(1)) losses.set(rowGroup, goes);
  }
  return losses;
}

/** The file without those rows. Undefined if it has no others. */
export async function rewrite(
  store: ObjectStore,
  { file, partition }: LocatedFile,
  losses: Losses,
  schema: TableSchema,
): Promise<WrittenFile | undefined> {
  const lostCount = [...losses.values()].reduce((sum, goes) => sum + goes.reduce((a, b) => a + b, 0), 0);
  if (lostCount === file.rowCount) return undefined;
  const source = await fetchWhole(store, file);
  const target = new Regrouper(schema, partition, undefined);
  for (const rowGroup of source.spans.keys()) {
    const goes = losses.get(rowGroup);
    if (!goes) await target.take(source, rowGroup);
    else if (goes.includes(0)) {
      const columns = await source.parquet.read(rowGroup, schema.fields);
      source.checked(rowGroup, columns[RAW_AT]);
      const raw = await rawWithout(columns, goes);
      const left = columns.with(RAW_AT, raw).map((cells) => cells?.filter((_, row) => goes[row] === 0));
      const byteCount = raw.reduce<number>((sum, cell) => sum + ((cell as Buffer | null)?.length ?? 0), 0);
      target.add(left[RAW_AT]?.length ?? 0, byteCount, left);
    }
  }
  return target.finish();
}

/** An entry's rows follow each other, and the first that stays gets what is left of it. */
async function rawWithout(columns: Columns, goes: Uint8Array): Promise<Cell[]> {
  const [cells = [], indexes = []] = [columns[RAW_AT], columns[BATCH_INDEX_AT]];
  const left: Cell[] = cells.map(() => null);
  for (let first = 0, end = 1; first < cells.length; first = end++) {
    while (end < cells.length && cells[end] === null) end++;
    const staying: number[] = [];
    for (let row = first; row < end; row++) if (goes[row] === 0) staying.push(row);
    if (staying[0] === undefined) continue;
    const item = cells[first] as Uint8Array;
    const isWhole = staying.length === end - first;
    left[staying[0]] = isWhole ? item : await thinned(item, new Set(staying.map((row) => indexes[row])));
  }
  return left;
}

async function thinned(item: Uint8Array, indexes: ReadonlySet<Cell | undefined>): Promise<Buffer> {
  const [entry] = decodeKept(item);
  const contents = entry && (await contentsOf(entry));
  const left =
    entry && contents?.kind === 'batch' && (await thinBatch(entry, contents, (at) => indexes.has(at)));
  if (left) return encodeKept(left);
  throw new GemingaError('DataDamaged', `entry ${entry?.offset} of an upsert table is no longer a batch`);
}
