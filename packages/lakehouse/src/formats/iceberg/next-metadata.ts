/* What a catalog would do to the metadata, for tables that have none. */
import { SYSTEM_SCHEMA } from '../../system-columns.ts';
import type { TableOptions } from '../api.ts';
import type { Head, Update } from './keeper.ts';
import {
  ICEBERG_VERSION,
  initialProperties,
  METADATA_LOG_MAX,
  PARTITION_FIELD_ID,
  partitionSpec,
  type SnapshotJson,
  STATE_SUMMARY,
  type TableMetadata,
  VERSION_PROPERTY,
} from './metadata.ts';
import { schemaToJson } from './schema-json.ts';

export function emptyMetadata({ id, store, isPartitioned }: TableOptions): TableMetadata {
  const metadata = {
    'format-version': ICEBERG_VERSION,
    'table-uuid': id,
    'current-snapshot-id': null,
    location: store.url,
    'last-sequence-number': 0,
    'last-updated-ms': 0,
    'last-column-id': 0,
    'current-schema-id': 0,
    schemas: [schemaToJson(SYSTEM_SCHEMA, 0)],
    'default-spec-id': 0,
    'partition-specs': [partitionSpec(isPartitioned)],
    'last-partition-id': isPartitioned ? PARTITION_FIELD_ID : PARTITION_FIELD_ID - 1,
    'default-sort-order-id': 0,
    'sort-orders': [{ 'order-id': 0, fields: [] }],
    properties: initialProperties(id),
  };
  return metadata;
}

export function nextMetadata({ metadata, url }: Head, update: Update, location: string): TableMetadata {
  const { 'snapshot-id': id, 'timestamp-ms': timestampMs } = update.snapshot;
  const expired = new Set(update.expiredIds);
  const older = (metadata.snapshots ?? []).filter((each) => !expired.has(each['snapshot-id']));
  const snapshots = [...older.map(withoutState), update.snapshot];
  const schemaIds = new Set(snapshots.map((each) => each['schema-id']));
  const schemas = update.schema ? [...metadata.schemas, update.schema] : metadata.schemas;
  // The log may have no gap, or a query for a time in it would get the wrong snapshot.
  const log = [...(metadata['snapshot-log'] ?? []), { 'snapshot-id': id, 'timestamp-ms': timestampMs }];
  const snapshotLog = log.slice(log.findLastIndex((each) => expired.has(each['snapshot-id'])) + 1);
  const previous =
    url === undefined ? [] : [{ 'metadata-file': url, 'timestamp-ms': metadata['last-updated-ms'] }];
  return {
    ...metadata,
    location,
    'last-sequence-number': update.snapshot['sequence-number'],
    'last-updated-ms': timestampMs,
    'last-column-id': update.lastColumnId,
    'current-schema-id': update.snapshot['schema-id'],
    schemas: schemas.filter((each) => schemaIds.has(each['schema-id'])),
    properties: { ...metadata.properties, [VERSION_PROPERTY]: String(update.version) },
    'current-snapshot-id': id,
    refs: { ...metadata.refs, main: { ...metadata.refs?.main, 'snapshot-id': id, type: 'branch' } },
    snapshots,
    'snapshot-log': snapshotLog,
    'metadata-log': [...(metadata['metadata-log'] ?? []), ...previous].slice(
      -Math.min(METADATA_LOG_MAX, Math.max(1, older.length)),
    ),
  };
}

/** Only the newest state is ever read, and the others would be most of each metadata file. */
function withoutState(snapshot: SnapshotJson): SnapshotJson {
  if (!(STATE_SUMMARY in snapshot.summary)) return snapshot;
  const summary = Object.entries(snapshot.summary).filter(([key]) => key !== STATE_SUMMARY);
  return { ...snapshot, summary: Object.fromEntries(summary) };
}
