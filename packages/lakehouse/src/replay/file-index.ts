import { firstIndex } from '@geminga/runtime';
import type { DataFile } from '../formats/api.ts';
import { locate, type LocatedFile } from '../labels.ts';

interface Indexed extends LocatedFile {
  /** The highest `to` of this file and those before it. */
  reach: number;
}

/** One version's files, by partition and offset. Their extents may overlap. */
export class FileIndex {
  private readonly byPartition = new Map<number, Indexed[]>();

  constructor(files: readonly DataFile[]) {
    for (const located of files.map(locate).sort((one, other) => one.from - other.from)) {
      const before = this.byPartition.get(located.partition) ?? [];
      before.push({ ...located, reach: Math.max(located.to, before.at(-1)?.reach ?? 0) });
      this.byPartition.set(located.partition, before);
    }
  }

  /** The files that end after `offset`, by where they start. */
  *from(partition: number, offset: number): Generator<LocatedFile> {
    const files = this.byPartition.get(partition) ?? [];
    const first = firstIndex(files.length, (index) => (files[index] as Indexed).reach > offset);
    for (let index = first, file; (file = files[index]); index++) if (file.to > offset) yield file;
  }

  /** Those that may have the entry. The narrowest is the likeliest, and comes first. */
  around(partition: number, offset: number): LocatedFile[] {
    const found: LocatedFile[] = [];
    for (const located of this.from(partition, offset)) {
      if (located.from > offset) break;
      found.push(located);
    }
    return found.sort((one, other) => one.to - one.from - (other.to - other.from));
  }
}
