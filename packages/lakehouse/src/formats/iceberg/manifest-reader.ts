import { GemingaError } from '@geminga/protocol';
import type { ObjectStore } from '../../stores/api.ts';
import type { DataFile } from '../api.ts';
import { parseDataFileName } from '../names.ts';
import type { AvroFormat } from './avro.ts';
import {
  type BriefEntry,
  DELETED,
  type Entry,
  type EntryFormats,
  MANIFEST_LIST,
  type ManifestInfo,
  PARTITIONED_ENTRIES,
  UNPARTITIONED_ENTRIES,
} from './manifest-formats.ts';
import type { SnapshotJson } from './metadata.ts';
import { dataPathOf, parseAvroPath } from './paths.ts';

/** What stays in memory of a manifest. Statistics are read again when it is rewritten. */
export interface Manifest {
  readonly info: ManifestInfo;
  /** The live ones. */
  readonly files: readonly DataFile[];
}

/** Rejects with `NotFound` for a file that has been swept, and with `DataDamaged` for one that is not sound. */
export class ManifestReader {
  readonly formats: EntryFormats;

  constructor(
    private readonly store: ObjectStore,
    isPartitioned: boolean,
  ) {
    this.formats = isPartitioned ? PARTITIONED_ENTRIES : UNPARTITIONED_ENTRIES;
  }

  async list(snapshot: SnapshotJson): Promise<ManifestInfo[]> {
    const url = snapshot['manifest-list'];
    const infos = await this.read(url, MANIFEST_LIST);
    const fileCount = infos.reduce((sum, info) => sum + liveCount(info), 0);
    if (String(fileCount) !== snapshot.summary['total-data-files']) throw damaged(url, 'it lacks manifests');
    return infos;
  }

  async manifest(info: ManifestInfo): Promise<Manifest> {
    return { info, files: (await this.live(info, this.formats.brief)).map(dataFileOf) };
  }

  liveEntries(info: ManifestInfo): Promise<Entry[]> {
    return this.live(info, this.formats.whole);
  }

  private async live<T extends BriefEntry>(info: ManifestInfo, format: AvroFormat<T>): Promise<T[]> {
    if (liveCount(info) === 0) return [];
    const entries = (await this.read(info.manifest_path, format)).filter(({ status }) => status !== DELETED);
    if (entries.length !== liveCount(info)) throw damaged(info.manifest_path, 'it lacks entries');
    return entries;
  }

  private async read<T>(url: string, format: AvroFormat<T>): Promise<T[]> {
    const bytes = await this.store.read(avroPathOf(url));
    try {
      return format.decode(bytes);
    } catch (error) {
      throw damaged(url, (error as Error).message);
    }
  }
}

export function avroPathOf(url: string): string {
  const path = parseAvroPath(url)?.path;
  if (path === undefined) throw damaged(url, 'Geminga did not write it');
  return path;
}

export function dataFileOf({ data_file: file }: BriefEntry): DataFile {
  const path = dataPathOf(file.file_path);
  const label = parseDataFileName(file.file_path)?.label;
  if (path === undefined || label === undefined) throw damaged(file.file_path, 'Geminga did not write it');
  const day = file.partition._publish_time_day ?? undefined;
  return { path, label, day, rowCount: file.record_count, byteCount: file.file_size_in_bytes };
}

function liveCount(info: ManifestInfo): number {
  return info.added_files_count + info.existing_files_count;
}

function damaged(url: string, reason: string): GemingaError {
  return new GemingaError('DataDamaged', `${url} cannot be used: ${reason}`);
}
