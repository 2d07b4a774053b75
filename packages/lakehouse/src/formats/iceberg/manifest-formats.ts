/* The records of manifests and manifest lists. Their names and field ids are those of Iceberg's specification. */
import { AvroFormat } from './avro.ts';
import { PARTITION_FIELD_ID, partitionSpec } from './metadata.ts';

export const EXISTING = 0;
export const ADDED = 1;
export const DELETED = 2;

export type ByFieldId<T> = readonly { readonly key: number; readonly value: T }[] | null;

export interface Metrics {
  readonly column_sizes: ByFieldId<number>;
  readonly value_counts: ByFieldId<number>;
  readonly null_value_counts: ByFieldId<number>;
  readonly nan_value_counts: ByFieldId<number>;
  readonly lower_bounds: ByFieldId<Buffer>;
  readonly upper_bounds: ByFieldId<Buffer>;
}

/** An entry without what only engines need. */
export interface BriefEntry {
  readonly status: number;
  readonly data_file: {
    readonly file_path: string;
    readonly partition: { readonly _publish_time_day?: number | null };
    readonly record_count: number;
    readonly file_size_in_bytes: number;
  };
}

export interface Entry extends BriefEntry {
  readonly snapshot_id: number;
  readonly sequence_number: number;
  readonly file_sequence_number: number;
  readonly data_file: BriefEntry['data_file'] &
    Metrics & { readonly content: number; readonly file_format: string };
}

/** What a list says of one manifest. */
export interface ManifestInfo {
  readonly manifest_path: string;
  readonly manifest_length: number;
  readonly partition_spec_id: number;
  readonly content: number;
  readonly sequence_number: number;
  readonly min_sequence_number: number;
  readonly added_snapshot_id: number;
  readonly added_files_count: number;
  readonly existing_files_count: number;
  readonly deleted_files_count: number;
  readonly added_rows_count: number;
  readonly existing_rows_count: number;
  readonly deleted_rows_count: number;
  readonly partitions: readonly {
    readonly contains_null: boolean;
    readonly contains_nan: boolean;
    readonly lower_bound: Buffer;
    readonly upper_bound: Buffer;
  }[];
}

export interface EntryFormats {
  readonly whole: AvroFormat<Entry>;
  readonly brief: AvroFormat<BriefEntry>;
}

const record = (name: string, fields: readonly object[]): object => ({ type: 'record', name, fields });
const required = (id: number, name: string, type: unknown): object => ({ name, type, 'field-id': id });
const optional = (id: number, name: string, type: unknown): object => ({
  ...required(id, name, ['null', type]),
  default: null,
});

/** Avro's own maps have only text for keys. The id of the values follows that of the keys. */
function byFieldId(keyId: number, type: string): object {
  const pair = [required(keyId, 'key', 'int'), required(keyId + 1, 'value', type)];
  return { type: 'array', logicalType: 'map', items: record(`k${keyId}_v${keyId + 1}`, pair) };
}

function entryFormats(isPartitioned: boolean): EntryFormats {
  const day = { type: 'int', logicalType: 'date' };
  const partition = partitionSpec(isPartitioned).fields.map(({ name }) =>
    optional(PARTITION_FIELD_ID, name, day),
  );
  const status = required(0, 'status', 'int');
  const file = [
    required(134, 'content', 'int'),
    required(100, 'file_path', 'string'),
    required(101, 'file_format', 'string'),
    required(102, 'partition', record('r102', partition)),
    required(103, 'record_count', 'long'),
    required(104, 'file_size_in_bytes', 'long'),
  ];
  const metrics = [
    optional(108, 'column_sizes', byFieldId(117, 'long')),
    optional(109, 'value_counts', byFieldId(119, 'long')),
    optional(110, 'null_value_counts', byFieldId(121, 'long')),
    optional(137, 'nan_value_counts', byFieldId(138, 'long')),
    optional(125, 'lower_bounds', byFieldId(126, 'bytes')),
    optional(128, 'upper_bounds', byFieldId(129, 'bytes')),
  ];
  return {
    brief: new AvroFormat(record('manifest_entry', [status, required(2, 'data_file', record('r2', file))])),
    whole: new AvroFormat(
      record('manifest_entry', [
        status,
        optional(1, 'snapshot_id', 'long'),
        optional(3, 'sequence_number', 'long'),
        optional(4, 'file_sequence_number', 'long'),
        required(2, 'data_file', record('r2', [...file, ...metrics])),
      ]),
    ),
  };
}

export const PARTITIONED_ENTRIES = entryFormats(true);
export const UNPARTITIONED_ENTRIES = entryFormats(false);

export const MANIFEST_LIST = new AvroFormat<ManifestInfo>(
  record('manifest_file', [
    required(500, 'manifest_path', 'string'),
    required(501, 'manifest_length', 'long'),
    required(502, 'partition_spec_id', 'int'),
    required(517, 'content', 'int'),
    required(515, 'sequence_number', 'long'),
    required(516, 'min_sequence_number', 'long'),
    required(503, 'added_snapshot_id', 'long'),
    required(504, 'added_files_count', 'int'),
    required(505, 'existing_files_count', 'int'),
    required(506, 'deleted_files_count', 'int'),
    required(512, 'added_rows_count', 'long'),
    required(513, 'existing_rows_count', 'long'),
    required(514, 'deleted_rows_count', 'long'),
    optional(507, 'partitions', {
      type: 'array',
      'element-id': 508,
      items: record('r508', [
        required(509, 'contains_null', 'boolean'),
        optional(518, 'contains_nan', 'boolean'),
        optional(510, 'lower_bound', 'bytes'),
        optional(511, 'upper_bound', 'bytes'),
      ]),
    }),
  ]),
);
