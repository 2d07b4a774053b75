import { crc32 } from 'node:zlib';
import type { TableSchema } from '../../schema.ts';
import type { DataFile, Snapshot } from '../api.ts';
import { type Action, type Add, type MetaData, type Note, ROW_COUNT_TAG } from './actions.ts';
import { parseDataPath } from './paths.ts';
import { decodeSchema } from './schema-string.ts';

/** A removed file that a kept version still has. */
export interface Tombstone {
  readonly path: string;
  readonly removedMs: number;
}

/** It has none of the files' statistics, which only a checkpoint needs. */
export interface DeltaSnapshot extends Snapshot {
  readonly metaData: MetaData;
  /** Of our latest commit. */
  readonly note: Note;
  readonly tombstones: readonly Tombstone[];
  /** How much log lies after the last checkpoint that we know of, measured in rows of a checkpoint. */
  readonly logWeight: number;
}

/** Fetching an entry costs a reader about as much as this many rows. */
export const ENTRY_WEIGHT = 100;

/** Gathers actions into the snapshot that follows `base`, which it leaves as it is. */
export class SnapshotBuilder {
  private metaData: MetaData | undefined;
  private note: Note | undefined;
  private logWeight: number;
  private horizonMs = -Infinity;
  private readonly added: DataFile[] = [];
  private readonly removed: Tombstone[] = [];

  constructor(private readonly base?: DeltaSnapshot) {
    this.metaData = base?.metaData;
    this.note = base?.note;
    this.logWeight = base?.logWeight ?? 0;
  }

  get latestMetaData(): MetaData | undefined {
    return this.metaData;
  }

  addEntry(entry: readonly Action[]): void {
    this.logWeight += ENTRY_WEIGHT + entry.length;
    this.addActions(entry);
  }

  addActions(actions: readonly Action[]): void {
    for (const { commitInfo, metaData, add, remove } of actions) {
      if (metaData) this.metaData = metaData;
      if (add) this.added.push(fileOf(add));
      if (remove) this.removed.push({ path: remove.path, removedMs: remove.deletionTimestamp });
      if (commitInfo?.geminga) {
        this.note = commitInfo.geminga;
        this.horizonMs = Math.max(this.horizonMs, this.note.horizonMs);
      }
    }
  }

  /** Throws if the actions do not add up to what the last commit says. */
  build(version: number): DeltaSnapshot {
    const { base, metaData, note, logWeight } = this;
    if (!metaData || !note) throw new Error('its log has no beginning');
    // No path is ever added twice, so the order of adding and removing does not matter.
    const gone = new Set(this.removed.map(({ path }) => path));
    let checksum = checksumOf(this.added, base?.note.filesChecksum ?? 0);
    const files = (base?.files ?? []).concat(this.added).filter((file) => {
      if (gone.size === 0 || !gone.has(file.path)) return true;
      checksum = checksumOf([file], checksum);
      return false;
    });
    if (checksum !== note.filesChecksum) throw new Error('its files are not those that were committed');
    const tombstones = (base?.tombstones ?? [])
      .concat(this.removed)
      .filter(({ removedMs }) => removedMs >= this.horizonMs);
    const holdsRemovedFiles = tombstones.length > 0;
    const schema = this.schemaOf(metaData);
    return {
      version,
      schema,
      state: note.state,
      files,
      holdsRemovedFiles,
      metaData,
      note,
      tombstones,
      logWeight,
    };
  }

  private schemaOf({ schemaString }: MetaData): TableSchema {
    return schemaString === this.base?.metaData.schemaString ? this.base.schema : decodeSchema(schemaString);
  }
}

/** Order does not matter, and a file that is put in twice is taken out. */
export function checksumOf(files: readonly DataFile[], before: number): number {
  return files.reduce((sum, file) => sum ^ crc32(`${file.path} ${file.rowCount} ${file.byteCount}`), before);
}

function fileOf({ path, size, tags }: Add): DataFile {
  const parts = parseDataPath(path);
  if (!parts) throw new Error(`${path} was not written by Geminga`);
  return {
    path,
    label: parts.label,
    day: parts.day,
    rowCount: Number(tags?.[ROW_COUNT_TAG]),
    byteCount: size,
  };
}
