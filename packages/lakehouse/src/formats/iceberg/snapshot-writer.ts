import { allFields } from '../../schema.ts';
import type { Change, NewFile, TableOptions } from '../api.ts';
import {
  ADDED,
  DELETED,
  type Entry,
  EXISTING,
  MANIFEST_LIST,
  type ManifestInfo,
} from './manifest-formats.ts';
import { FULL_FILE_COUNT, planManifests } from './manifest-plan.ts';
import { dataFileOf, type Manifest, type ManifestReader } from './manifest-reader.ts';
import { ICEBERG_VERSION, partitionSpec, type SnapshotId } from './metadata.ts';
import { encodeBound, metricsOf } from './metrics.ts';
import { type Attempt, manifestListPath, manifestPath } from './paths.ts';
import type { SchemaJson } from './schema-json.ts';

/** The `content` of a manifest and of its files, as opposed to deletes. */
const DATA = 0;

export interface SnapshotTarget extends Attempt {
  readonly parentId: SnapshotId | undefined;
  readonly sequenceNumber: number;
  readonly schema: SchemaJson;
}

/** Writes the manifests of one snapshot, and their list. */
export class SnapshotWriter {
  private manifestCount = 0;

  constructor(
    private readonly options: TableOptions,
    private readonly reader: ManifestReader,
    private readonly target: SnapshotTarget,
  ) {}

  /** Returns all the manifests of the new snapshot. */
  async write(before: readonly Manifest[], change: Change): Promise<Manifest[]> {
    const removedPaths = new Set(change.removed.map(({ path }) => path));
    const { kept, rewritten } = planManifests(before, removedPaths, this.options.store.url);
    const manifests = [...kept];
    // One group at a time, so that few statistics are in memory at once.
    for (const group of rewritten) {
      const entries = await Promise.all(group.map(({ info }) => this.reader.liveEntries(info)));
      const carried = entries.flat().map((entry) => this.carried(entry, removedPaths));
      for (const part of split(carried)) manifests.push(await this.writeManifest(part));
    }
    for (const part of split(change.added))
      manifests.push(await this.writeManifest(this.added(part, change)));
    await this.writeList(manifests);
    return manifests;
  }

  private added(files: readonly NewFile[], { schema }: Change): Entry[] {
    const { snapshotId, sequenceNumber } = this.target;
    const types = new Map([...allFields(schema.fields)].map(({ id, type }) => [id, type]));
    return files.map(({ path, day, rowCount, byteCount, stats }) => ({
      status: ADDED,
      snapshot_id: snapshotId,
      sequence_number: sequenceNumber,
      file_sequence_number: sequenceNumber,
      data_file: {
        content: DATA,
        file_path: this.urlOf(path),
        file_format: 'PARQUET',
        partition: { _publish_time_day: day },
        record_count: rowCount,
        file_size_in_bytes: byteCount,
        ...metricsOf(stats, types),
      },
    }));
  }

  /** It keeps its sequence numbers, and follows the table if that has moved. */
  private carried(entry: Entry, removedPaths: ReadonlySet<string>): Entry {
    const { path } = dataFileOf(entry);
    const fate = removedPaths.has(path)
      ? { status: DELETED, snapshot_id: this.target.snapshotId }
      : { status: EXISTING };
    return { ...entry, ...fate, data_file: { ...entry.data_file, file_path: this.urlOf(path) } };
  }

  private async writeManifest(entries: readonly Entry[]): Promise<Manifest> {
    const { schema, snapshotId, sequenceNumber } = this.target;
    const spec = partitionSpec(this.options.isPartitioned);
    const bytes = this.reader.formats.whole.encode(entries, {
      schema: JSON.stringify(schema),
      'schema-id': String(schema['schema-id']),
      'partition-spec': JSON.stringify(spec.fields),
      'partition-spec-id': String(spec['spec-id']),
      'format-version': String(ICEBERG_VERSION),
      content: 'data',
    });
    const path = manifestPath(this.target, this.manifestCount++);
    await this.options.store.write(path, bytes);
    const having = (status: number): Entry[] => entries.filter((entry) => entry.status === status);
    const rowCount = (status: number): number =>
      having(status).reduce((sum, entry) => sum + entry.data_file.record_count, 0);
    const live = entries.filter(({ status }) => status !== DELETED);
    const info: ManifestInfo = {
      manifest_path: this.urlOf(path),
      manifest_length: bytes.length,
      partition_spec_id: spec['spec-id'],
      content: DATA,
      sequence_number: sequenceNumber,
      min_sequence_number: Math.min(sequenceNumber, ...live.map((entry) => entry.sequence_number)),
      added_snapshot_id: snapshotId,
      added_files_count: having(ADDED).length,
      existing_files_count: having(EXISTING).length,
      deleted_files_count: having(DELETED).length,
      added_rows_count: rowCount(ADDED),
      existing_rows_count: rowCount(EXISTING),
      deleted_rows_count: rowCount(DELETED),
      partitions: this.options.isPartitioned ? [dayRange(entries)] : [],
    };
    return { info, files: live.map(dataFileOf) };
  }

  private async writeList(manifests: readonly Manifest[]): Promise<void> {
    const { snapshotId, parentId, sequenceNumber } = this.target;
    const infos = manifests.map(({ info }) => info);
    const bytes = MANIFEST_LIST.encode(infos, {
      'snapshot-id': String(snapshotId),
      'parent-snapshot-id': String(parentId ?? null),
      'sequence-number': String(sequenceNumber),
      'format-version': String(ICEBERG_VERSION),
    });
    await this.options.store.write(manifestListPath(this.target), bytes);
  }

  private urlOf(path: string): string {
    return `${this.options.store.url}/${path}`;
  }
}

/** Into equal parts, each less than two full manifests. */
function split<T>(items: readonly T[]): T[][] {
  const count = items.length === 0 ? 0 : Math.max(1, Math.floor(items.length / FULL_FILE_COUNT));
  const edge = (index: number): number => Math.floor((index * items.length) / count);
  return Array.from({ length: count }, (_, index) => items.slice(edge(index), edge(index + 1)));
}

function dayRange(entries: readonly Entry[]): ManifestInfo['partitions'][number] {
  const days = entries.flatMap((entry) => entry.data_file.partition._publish_time_day ?? []);
  return {
    contains_null: false,
    contains_nan: false,
    lower_bound: encodeBound({ kind: 'date' }, Math.min(...days)),
    upper_bound: encodeBound({ kind: 'date' }, Math.max(...days)),
  };
}
