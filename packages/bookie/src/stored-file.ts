import { join } from 'node:path';
import { OpenIndex, type FileIndex, type Seal } from './file-index.ts';
import { IdSet } from './id-set.ts';
import type { Settings } from './settings.ts';

/** Segments are the journal. Archives are what the mover writes into the data directory. */
export type FileKind = 'segment' | 'archive';

/** A file as the manifest lists it. */
export interface FileEntry {
  readonly kind: FileKind;
  readonly generation: number;
  readonly sizeBytes: number;
  /** Missing while a segment is open. */
  readonly seal?: Seal;
  /** A damaged file stays as it is until its ledgers are deleted. It is never moved or reused. */
  readonly damaged: boolean;
}

export class StoredFile implements FileEntry {
  readonly kind: FileKind;
  readonly generation: number;
  readonly path: string;
  sizeBytes: number;
  seal: Seal | undefined;
  damaged: boolean;
  /** The positions of the runs, and of the rows, that have failed their checksum since the start. */
  readonly damagedRuns = new Set<number>();
  index: FileIndex = new OpenIndex();
  /** The bytes of its runs, and those among them whose ledgers are not deleted. */
  runBytes = 0;
  liveBytes = 0;

  constructor(settings: Settings, { kind, generation, sizeBytes, seal, damaged }: FileEntry) {
    this.kind = kind;
    this.generation = generation;
    this.path = pathOf(settings, kind, generation);
    this.sizeBytes = sizeBytes;
    this.seal = seal;
    this.damaged = damaged;
  }

  get entry(): FileEntry {
    const { kind, generation, sizeBytes, seal, damaged } = this;
    return { kind, generation, sizeBytes, seal, damaged };
  }

  setIndex(index: FileIndex, deleted: IdSet): void {
    this.index = index;
    this.runBytes = this.liveBytes = 0;
    for (const { ledgerId, bytes } of index.holdings()) {
      this.runBytes += bytes;
      if (!deleted.has(ledgerId)) this.liveBytes += bytes;
    }
  }

  isDead(deleted: IdSet): boolean {
    if (!this.seal || this.liveBytes > 0) return false;
    // Without a summary, only the manifest knows whose entries these are.
    return !(this.index instanceof OpenIndex) || deleted.hasAll(IdSet.decode(this.seal.ledgers));
  }
}

export function directoryOf(settings: Settings, kind: FileKind): string {
  return kind === 'segment' ? settings.journalDirectory : settings.dataDirectory;
}

export function pathOf(settings: Settings, kind: FileKind, generation: number): string {
  return join(directoryOf(settings, kind), `${String(generation).padStart(12, '0')}.${kind}`);
}

/** The generations of the files of this kind that are on disk. */
export async function listGenerations(settings: Settings, kind: FileKind): Promise<number[]> {
  const names = await settings.disk.list(directoryOf(settings, kind));
  const pattern = new RegExp(`^\\d{12}\\.${kind}$`);
  return names.filter((name) => pattern.test(name)).map((name) => Number.parseInt(name, 10));
}
