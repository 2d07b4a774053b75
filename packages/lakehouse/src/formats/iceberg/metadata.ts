/* The parts of Iceberg's table metadata that we use. Whatever else is there is carried along. */
import { checkFormatVersion, GemingaError, hasShape, type JsonShape } from '@geminga/protocol';
import { SYSTEM } from '../../system-columns.ts';
import { TABLE_FORMAT_VERSION, type TableOptions } from '../api.ts';
import { isObject } from './json.ts';
import { parseAvroPath } from './paths.ts';
import type { SchemaJson } from './schema-json.ts';

export const ICEBERG_VERSION = 2;
/** Engines that have a table open look for the metadata file that they saw last, so a good many are kept. */
export const METADATA_LOG_MAX = 100;
/** Iceberg numbers partition fields from here. */
export const PARTITION_FIELD_ID = 1000;

/** A catalog chooses `table-uuid`, so the id that makes a table ours is a property. */
const ID_PROPERTY = 'geminga.table-id';
const FORMAT_PROPERTY = 'geminga.format-version';
/** The version that we committed last. It outlives a rollback, and so gives one away. */
export const VERSION_PROPERTY = 'geminga.version';
export const STATE_SUMMARY = 'geminga.state';

export type SnapshotId = number | bigint;

export interface TableMetadata {
  readonly 'format-version': number;
  readonly 'table-uuid': string;
  readonly location: string;
  readonly 'last-sequence-number'?: number;
  readonly 'last-updated-ms': number;
  readonly 'last-column-id': number;
  readonly schemas: readonly SchemaJson[];
  readonly 'current-schema-id': number;
  readonly 'partition-specs': readonly PartitionSpec[];
  readonly 'default-spec-id': number;
  readonly properties?: Readonly<Record<string, string>>;
  readonly 'current-snapshot-id'?: SnapshotId | null;
  readonly snapshots?: readonly SnapshotJson[] | null;
  readonly refs?: Readonly<Record<string, { readonly 'snapshot-id': SnapshotId; readonly type: string }>>;
  readonly 'snapshot-log'?: readonly {
    readonly 'snapshot-id': SnapshotId;
    readonly 'timestamp-ms': number;
  }[];
  readonly 'metadata-log'?: readonly { readonly 'metadata-file': string; readonly 'timestamp-ms': number }[];
}

export interface PartitionSpec {
  readonly 'spec-id': number;
  readonly fields: readonly { name: string; transform: string; 'source-id': number; 'field-id': number }[];
}

export interface SnapshotJson {
  readonly 'snapshot-id': SnapshotId;
  readonly 'parent-snapshot-id'?: SnapshotId;
  readonly 'sequence-number': number;
  readonly 'timestamp-ms': number;
  readonly 'manifest-list': string;
  readonly 'schema-id': number;
  readonly summary: Readonly<Record<string, string>>;
}

/** What is used without a check of its own. */
const SNAPSHOT_SHAPE: JsonShape = { 'manifest-list': 'text', 'timestamp-ms': 'number', summary: {} };

export function partitionSpec(isPartitioned: boolean): PartitionSpec {
  const { id, name } = SYSTEM.publishTime;
  const field = { name: `${name}_day`, transform: 'day', 'source-id': id, 'field-id': PARTITION_FIELD_ID };
  return { 'spec-id': 0, fields: isPartitioned ? [field] : [] };
}

export function initialProperties(id: string): Record<string, string> {
  return {
    [ID_PROPERTY]: id,
    [FORMAT_PROPERTY]: String(TABLE_FORMAT_VERSION),
    'write.metadata.previous-versions-max': String(METADATA_LOG_MAX),
  };
}

/** Undefined if this is not a table's metadata. */
export function ownerOf(json: unknown): string | undefined {
  if (!isObject(json)) return undefined;
  const id = (isObject(json.properties) ? json.properties[ID_PROPERTY] : undefined) ?? json['table-uuid'];
  return typeof id === 'string' ? id : undefined;
}

/** Refuses what is not our table. */
export function ourMetadata(json: unknown, what: string, { id }: TableOptions): TableMetadata {
  const owner = ownerOf(json);
  if (owner !== undefined && owner !== id) {
    throw new GemingaError('AlreadyExists', `${what} is another table: its id is ${owner}, and not ${id}`);
  }
  const metadata = json as TableMetadata;
  if (owner !== undefined) {
    checkFormatVersion(what, Number(metadata.properties?.[FORMAT_PROPERTY]), TABLE_FORMAT_VERSION);
  }
  if (owner === undefined || !isWellFormed(metadata)) {
    throw new GemingaError('DataDamaged', `The Iceberg metadata of ${what} cannot be read`);
  }
  return metadata;
}

/** Also refuses one that is not as we left it but for its properties, tags and expired snapshots. */
export function checkMetadata(json: unknown, what: string, options: TableOptions): TableMetadata {
  const metadata = ourMetadata(json, what, options);
  const change = foreignChange(metadata, options.isPartitioned);
  if (change !== undefined) {
    throw new GemingaError(
      'DataDamaged',
      `Another program has changed ${what}, which only Geminga may write: ${change}`,
    );
  }
  return metadata;
}

export function currentSnapshot(metadata: TableMetadata): SnapshotJson | undefined {
  return metadata.snapshots?.find((each) => each['snapshot-id'] === metadata['current-snapshot-id']);
}

export function currentSchema(metadata: TableMetadata): SchemaJson {
  const schema = metadata.schemas.find((each) => each['schema-id'] === metadata['current-schema-id']);
  if (schema === undefined)
    throw new GemingaError('DataDamaged', `${metadata.location} has no current schema`);
  return schema;
}

/** 0 before the first commit. */
export function versionOf(metadata: TableMetadata): number {
  return Number(metadata.properties?.[VERSION_PROPERTY] ?? 0);
}

function isWellFormed(metadata: TableMetadata): boolean {
  const areObjects = (list: unknown): boolean => Array.isArray(list) && list.every(isObject);
  return (
    [metadata.schemas, metadata['partition-specs'], metadata.snapshots ?? []].every(areObjects) &&
    [...metadata.schemas, ...metadata['partition-specs']].every(({ fields }) => areObjects(fields)) &&
    hasShape(metadata, { 'format-version': 'number', location: 'text' }) &&
    Number.isSafeInteger(metadata['last-updated-ms'])
  );
}

function foreignChange(metadata: TableMetadata, isPartitioned: boolean): string | undefined {
  if (metadata['format-version'] !== ICEBERG_VERSION) {
    return `it has Iceberg's format version ${metadata['format-version']}`;
  }
  const foreign = metadata.snapshots?.find(
    (each) =>
      !hasShape(each, SNAPSHOT_SHAPE) ||
      parseAvroPath(each['manifest-list'])?.snapshotId !== each['snapshot-id'],
  );
  if (foreign) return `it made snapshot ${foreign['snapshot-id']}. Roll that back and expire it`;
  const current = currentSnapshot(metadata);
  const version = current ? parseAvroPath(current['manifest-list'])?.version : 0;
  if (version !== versionOf(metadata))
    return `its current snapshot is not that of version ${versionOf(metadata)}`;
  if (current && current['schema-id'] !== metadata['current-schema-id']) return 'it has another schema';
  const spell = (spec: PartitionSpec | undefined): string =>
    JSON.stringify([
      spec?.['spec-id'],
      spec?.fields.map((each) => [each.transform, each['source-id'], each['field-id']]),
    ]);
  const spec = metadata['partition-specs'].find((each) => each['spec-id'] === metadata['default-spec-id']);
  return spell(spec) === spell(partitionSpec(isPartitioned)) ? undefined : 'it is partitioned in another way';
}
