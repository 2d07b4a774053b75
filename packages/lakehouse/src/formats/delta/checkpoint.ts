import { GemingaError } from '@geminga/protocol';
import {
  type ColumnChunk,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { uncompressSync } from 'snappy';
import type { ParquetSource } from '../../parquet/api.ts';
import { ParquetFile } from '../../parquet/file.ts';
import { pagesOf } from '../../parquet/pages.ts';
import { ParquetWriter } from '../../parquet/writer.ts';
import type { Cell, ColumnType, Field, ScalarKind } from '../../schema.ts';
import type { ByteRange } from '../../stores/api.ts';
import type { Action } from './actions.ts';

const ROW_GROUP_ROWS = 2000;
const OUR_MARK = 'geminga version ';
/** A file names its writer within this of its end. */
const MARK_BYTES_MAX = 512;

/** A list is of strings, and a map from strings to strings. */
type Shape = ScalarKind | 'list' | 'map' | { readonly [name: string]: Shape };

const SHAPE = {
  protocol: { minReaderVersion: 'int', minWriterVersion: 'int' },
  metaData: {
    id: 'string',
    name: 'string',
    description: 'string',
    format: { provider: 'string', options: 'map' },
    schemaString: 'string',
    partitionColumns: 'list',
    configuration: 'map',
    createdTime: 'long',
  },
  add: {
    path: 'string',
    partitionValues: 'map',
    size: 'long',
    modificationTime: 'long',
    dataChange: 'boolean',
    stats: 'string',
    tags: 'map',
  },
  remove: { path: 'string', deletionTimestamp: 'long', dataChange: 'boolean' },
} as const satisfies Shape;

/** Takes the actions that make a version, and holds no more than a row group of them uncompressed. */
export class CheckpointWriter {
  private readonly parquet = new ParquetWriter({ fields: fieldsOf(SHAPE, { next: 1 }) });
  private pending: Action[] = [];

  add(action: Action): void {
    if (this.pending.push(action) === ROW_GROUP_ROWS) this.flush();
  }

  finish(): { bytes: Buffer; rowCount: number } {
    this.flush();
    return this.parquet.finish({});
  }

  private flush(): void {
    const actions = this.pending;
    this.pending = [];
    const columns = Object.entries(SHAPE).map(([name, shape]) =>
      actions.map((action) => cellOf(action[name as keyof Action], shape)),
    );
    this.parquet.add(actions.length, columns);
  }
}

/** A row group at a time. It goes by names, not ids, since another engine may have written over ours. */
export async function* readCheckpoint(source: ParquetSource, withStats: boolean): AsyncGenerator<Action[]> {
  let checked: readonly StoredChunk[] = [];
  const file = {
    byteLength: source.byteCount,
    async slice(start: number, end = source.byteCount) {
      const bytes = await source.read({ start, end });
      for (const chunk of checked.filter((each) => each.start >= start && each.end <= end))
        pagesOf(bytes.subarray(chunk.start - start, chunk.end - start), chunk.entryCount);
      return new Uint8Array(bytes).buffer;
    },
  };
  // hyparquet checks no checksum, and believes what a damaged page claims.
  const isOurs = await hasOurMark(source);
  if (isOurs) await ParquetFile.open(source).catch(asPlainDamage);
  const compressors = { SNAPPY: (page: Uint8Array) => uncompressSync(page) as Buffer };
  const shape = withStats ? SHAPE : { ...SHAPE, add: { path: 'string', size: 'long', tags: 'map' } as const };
  const metadata = pruned(await parquetMetadataAsync(file), shape);
  // Unless it is given columns, hyparquet fetches what lies between them too.
  const columns = parquetSchema(metadata).children.map(({ element }) => element.name);
  for (const group of metadata.row_groups) {
    if (isOurs) checked = group.columns.map(storedChunkOf);
    const one = { ...metadata, row_groups: [group], num_rows: group.num_rows };
    const rows = await parquetReadObjects({ file, metadata: one, columns, compressors });
    yield rows.map((row) => actionOf(valueOf(row, shape) as Action));
  }
}

interface StoredChunk extends ByteRange {
  readonly entryCount: number;
}

function storedChunkOf({ meta_data: chunk }: ColumnChunk): StoredChunk {
  const start = Number(chunk?.dictionary_page_offset ?? chunk?.data_page_offset);
  return { start, end: start + Number(chunk?.total_compressed_size), entryCount: Number(chunk?.num_values) };
}

async function hasOurMark(source: ParquetSource): Promise<boolean> {
  const end = source.byteCount;
  return (await source.read({ start: Math.max(0, end - MARK_BYTES_MAX), end })).includes(OUR_MARK);
}

/** The log passes over a part that makes no sense, and tells that from a store's own errors by its class. */
function asPlainDamage(cause: unknown): never {
  const { code, message } = GemingaError.from(cause);
  throw code === 'DataDamaged' ? new Error(message, { cause }) : cause;
}

/** Paths are URIs, of which an engine may escape more than it must. */
function actionOf(action: Action): Action {
  const { add, remove } = action;
  if (add?.path.includes('%')) return { add: { ...add, path: decodeURIComponent(add.path) } };
  return remove?.path.includes('%')
    ? { remove: { ...remove, path: decodeURIComponent(remove.path) } }
    : action;
}

/** As if the file had only the fields of `shape`. hyparquet itself can leave out only top-level columns. */
function pruned(metadata: FileMetaData, shape: Shape): FileMetaData {
  const isWanted = (path: readonly string[]): boolean =>
    path.reduce<Shape | undefined>((at, name) => (typeof at === 'object' ? at[name] : at), shape) !==
    undefined;
  const elementsOf = ({ element, children }: SchemaTree): SchemaElement[] => {
    const wanted = children.filter(({ path }) => isWanted(path));
    return children.length === 0
      ? [element]
      : [{ ...element, num_children: wanted.length }, ...wanted.flatMap(elementsOf)];
  };
  const groups = metadata.row_groups.map((group) => ({
    ...group,
    columns: group.columns.filter((column) => isWanted(column.meta_data?.path_in_schema ?? [])),
  }));
  return { ...metadata, schema: elementsOf(parquetSchema(metadata)), row_groups: groups };
}

function fieldsOf(shapes: Readonly<Record<string, Shape>>, ids: { next: number }): Field[] {
  const field = (name: string, shape: Shape): Field => ({ id: ids.next++, name, type: typeOf(shape) });
  const typeOf = (shape: Shape): ColumnType => {
    if (typeof shape === 'object') return { kind: 'struct', fields: fieldsOf(shape, ids) };
    if (shape === 'list') return { kind: shape, element: field('element', 'string') };
    return shape === 'map'
      ? { kind: shape, key: field('key', 'string'), value: field('value', 'string') }
      : { kind: shape };
  };
  return Object.entries(shapes).map(([name, shape]) => field(name, shape));
}

function cellOf(value: unknown, shape: Shape): Cell {
  if (value === undefined || value === null) return null;
  if (typeof shape === 'string')
    return shape === 'map' ? Object.entries(value as Record<string, string>) : (value as Cell);
  return Object.entries(shape).map(([name, inner]) =>
    cellOf((value as Record<string, unknown>)[name], inner),
  );
}

/** What the same action would be as JSON. */
function valueOf(read: unknown, shape: Shape): unknown {
  if (typeof shape === 'string') return shape === 'long' ? Number(read) : read;
  const value: Record<string, unknown> = {};
  for (const [name, inner] of Object.entries(shape)) {
    const part = (read as Record<string, unknown>)[name];
    if (part !== undefined && part !== null) value[name] = valueOf(part, inner);
  }
  return value;
}
