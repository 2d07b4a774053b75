import { FILE_BYTES_MAX } from '../file-writer.ts';
import type { DataFile } from '../formats/api.ts';
import { locate, type LocatedFile } from '../labels.ts';

/** Files are merged with this many of their own size, so a row is rewritten a few times at most. */
const FAN_IN = 8;
const TINY_BYTES = 64 * 1024;
const SMALL_BYTES_MAX = FILE_BYTES_MAX / 2;
/** With the size of one file, this bounds how long a merge keeps the next commit waiting. */
const FILES_MAX = 256;

export interface MergePlan {
  /** Each becomes one file. Its members are of one partition and day, and in order. */
  readonly merges: readonly (readonly LocatedFile[])[];
  readonly hasMore: boolean;
}

/** A file that reaches below its partition's floor is left alone, or merging would keep it young for ever. */
export function planMerges(files: readonly DataFile[], floors: readonly number[]): MergePlan {
  const small = files
    .filter(({ byteCount }) => byteCount < SMALL_BYTES_MAX)
    .map(locate)
    .filter(({ partition, from }) => from >= (floors[partition] ?? 0))
    .sort((one, other) => one.from - other.from);
  const due = groupsOf(small, ({ partition }) => partition).flatMap(mergesIn);

  const merges: LocatedFile[][] = [];
  let [bytesLeft, filesLeft] = [FILE_BYTES_MAX, FILES_MAX];
  for (const merge of due) {
    bytesLeft -= bytesOf(merge);
    filesLeft -= merge.length;
    if (bytesLeft < 0 || filesLeft < 0) break;
    merges.push(merge);
  }
  return { merges, hasMore: merges.length < due.length };
}

function mergesIn(partition: readonly LocatedFile[]): LocatedFile[][] {
  const currentDays = new Set(partition.slice(-2).map(({ file }) => file.day));
  return groupsOf(partition, ({ file }) => file.day).flatMap((day) => {
    // No more will come for a day that is over, so what it has is merged whatever the sizes.
    if (!currentDays.has(day[0]?.file.day)) return cut(day).filter((merge) => merge.length > 1);
    return groupsOf(day, ({ file }) => sizeClassOf(file.byteCount)).flatMap((alike) =>
      cut(alike).filter((merge, index, all) => merge.length >= FAN_IN || index < all.length - 1),
    );
  });
}

function sizeClassOf(byteCount: number): number {
  return Math.max(0, Math.ceil(Math.log(byteCount / TINY_BYTES) / Math.log(FAN_IN)));
}

/** Into stretches that each fit one file. */
function cut(files: readonly LocatedFile[]): LocatedFile[][] {
  const stretches: LocatedFile[][] = [];
  let bytes = Infinity;
  for (const located of files) {
    bytes += located.file.byteCount;
    const last = stretches.at(-1);
    if (last && bytes <= FILE_BYTES_MAX && last.length < FILES_MAX) last.push(located);
    else {
      stretches.push([located]);
      bytes = located.file.byteCount;
    }
  }
  return stretches;
}

function bytesOf(files: readonly LocatedFile[]): number {
  return files.reduce((sum, { file }) => sum + file.byteCount, 0);
}

function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}
