import { randomUUID } from 'node:crypto';
import { GemingaError } from '@geminga/protocol';
import { allFields, childrenOf, type Field, type TableSchema } from '../../schema.ts';
import { type Change, type DataFile, TABLE_FORMAT_VERSION, type TableOptions } from '../api.ts';
import { dayToText } from '../names.ts';
import { type Action, type MetaData, type Note, PROTOCOL, ROW_COUNT_TAG, type TextMap } from './actions.ts';
import { PARTITION_COLUMN } from './paths.ts';
import { encodeSchema } from './schema-string.ts';
import { checksumOf, type DeltaSnapshot } from './snapshot.ts';
import { encodeStats, INDEXED_COLUMN_COUNT } from './stats.ts';

/** Stands for ever, which neither JSON nor an interval can say. */
const CENTURY_MS = 100 * 365 * 86_400_000;

/** The actions of the log entry that makes `change`. */
export function entryOf(options: TableOptions, base: DeltaSnapshot | undefined, change: Change): Action[] {
  const timeMs = Math.floor(options.clock.now());
  const keepMs = Math.min(change.keepVersionsMs, CENTURY_MS);
  const { added, removed, schema } = change;
  const dataChange = !change.isRewrite;
  const geminga: Note = {
    formatVersion: TABLE_FORMAT_VERSION,
    tableId: options.id,
    state: change.state,
    timeMs,
    horizonMs: timeMs - keepMs,
    filesChecksum: checksumOf([...added, ...removed], base?.note.filesChecksum ?? 0),
  };
  const commitInfo = {
    timestamp: timeMs,
    operation: operationOf(change),
    operationParameters: {},
    engineInfo: 'Geminga',
    // The store would take two entries with the same bytes for one writer's retry.
    txnId: randomUUID(),
    geminga,
  };
  const metaData = changedMetaData(options, base, schema, keepMs, timeMs);
  return [
    { commitInfo },
    ...(base ? [] : [{ protocol: PROTOCOL }]),
    ...(metaData ? [{ metaData }] : []),
    ...removed.map((file) => ({
      remove: { ...placeOf(file), deletionTimestamp: timeMs, dataChange, extendedFileMetadata: true },
    })),
    ...added.map((file) => ({
      add: {
        ...placeOf(file),
        modificationTime: timeMs,
        dataChange,
        stats: encodeStats(schema, file),
        tags: { [ROW_COUNT_TAG]: String(file.rowCount) },
      },
    })),
  ];
}

function placeOf({ path, day, byteCount }: DataFile): {
  path: string;
  partitionValues: TextMap;
  size: number;
} {
  const partitionValues = day === undefined ? {} : { [PARTITION_COLUMN]: dayToText(day) };
  return { path, partitionValues, size: byteCount };
}

/** As DESCRIBE HISTORY shows it. */
function operationOf({ added, removed, isRewrite }: Change): string {
  if (isRewrite) return 'OPTIMIZE';
  if (removed.length === 0) return 'WRITE';
  return added.length === 0 ? 'DELETE' : 'MERGE';
}

function changedMetaData(
  options: TableOptions,
  base: DeltaSnapshot | undefined,
  schema: TableSchema,
  keepMs: number,
  timeMs: number,
): MetaData | undefined {
  const retention = `interval ${Math.ceil(keepMs / 1000)} seconds`;
  const properties = {
    'delta.logRetentionDuration': retention,
    'delta.deletedFileRetentionDuration': retention,
    // Another engine would delete entries without raising the floor.
    'delta.enableExpiredLogCleanup': 'false',
    'delta.dataSkippingNumIndexedCols': String(INDEXED_COLUMN_COUNT),
    'geminga.format-version': String(TABLE_FORMAT_VERSION),
  };
  const before = base?.metaData ?? {
    id: options.id,
    name: [...options.namespace, options.name].join('.'),
    format: { provider: 'parquet', options: {} },
    schemaString: '',
    partitionColumns: options.isPartitioned ? [PARTITION_COLUMN] : [],
    configuration: {},
    createdTime: timeMs,
  };
  const schemaString = encodeSchema(schema);
  const isSameSchema =
    base !== undefined && (schema === base.schema || schemaString === encodeSchema(base.schema));
  if (base && !isSameSchema) checkOnlyAppended(base.schema, schema);
  const isConfigured = Object.entries(properties).every(
    ([key, value]) => before.configuration[key] === value,
  );
  if (isSameSchema && isConfigured) return undefined;
  return { ...before, schemaString, configuration: { ...before.configuration, ...properties } };
}

/** Engines find a file's columns by name, and this protocol lets no type change. */
function checkOnlyAppended(before: TableSchema, after: TableSchema): void {
  const shapeOf = ({ name, type }: Field): string =>
    `${name} ${childrenOf(type).length > 0 ? type.kind : Object.entries(type).sort().join()}`;
  const shapes = new Map(Array.from(allFields(after.fields), (field) => [field.id, shapeOf(field)]));
  for (const field of allFields(before.fields)) {
    if (shapes.get(field.id) !== shapeOf(field)) {
      throw new GemingaError(
        'InvalidArgument',
        `A Delta table cannot drop or change its field ${field.name}`,
      );
    }
  }
}
