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
  /** A damaged file stays as it is until what it has lost is repaired or deleted. It is never reused. */
  readonly damaged: boolean;
  /** It has lost entries, and nothing says which. Missing means no. */
  readonly hasUnknownLoss?: boolean;
}

export class StoredFile implements FileEntry {
  readonly kind: FileKind;
  readonly generation: number;
  readonly path: string;
  sizeBytes: number;
  seal: Seal | undefined;
  damaged: boolean;
  hasUnknownLoss: boolean;
  /** While intact entries may lie where no index names them: its ledgers that no other replica has helped yet. */
  unrepaired: IdSet | undefined;
  /** By position, the ledgers of the runs and the rows that were found damaged or unreadable since the start. */
  readonly flaws = new Map<number, number>();
  /** The positions of those that have been repaired, which a move leaves behind. */
  readonly expendable = new Set<number>();
  index: FileIndex = new OpenIndex();
  /** The bytes of its runs, and those among them whose ledgers are not deleted. */
  runBytes = 0;
  liveBytes = 0;

  constructor(settings: Settings, { kind, generation, sizeBytes, seal, damaged, hasUnknownLoss }: FileEntry) {
    this.kind = kind;
    this.generation = generation;
    this.path = pathOf(settings, kind, generation);
    this.sizeBytes = sizeBytes;
    this.seal = seal;
    this.damaged = damaged;
    this.hasUnknownLoss = hasUnknownLoss ?? false;
  }

  /** An open segment is sparse, and counts with what it holds. */
  get usedBytes(): number {
    return this.seal ? this.sizeBytes : this.runBytes;
  }

  get entry(): FileEntry {
    const { kind, generation, sizeBytes, seal, damaged } = this;
    // A lost summary is found again at each start, unless it has come back.
    const hasUnknownLoss = this.hasUnknownLoss && !(seal && this.index instanceof OpenIndex);
    return { kind, generation, sizeBytes, seal, damaged, ...(hasUnknownLoss && { hasUnknownLoss }) };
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
    const isIndexed = !(this.index instanceof OpenIndex) && !this.hasUnknownLoss;
    return isIndexed || deleted.hasAll(IdSet.decode(this.seal.ledgers));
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
