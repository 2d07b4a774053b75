import { GemingaError } from '@geminga/protocol';
import type { TopicSource } from '../api.ts';
import type { WrittenFile } from '../file-writer.ts';
import type { Bindings } from './bindings.ts';
import { Chunks } from './chunks.ts';
import { DailyFiles } from './daily-files.ts';
import { entriesOf, pagesBetween } from './pages.ts';
import { Unpacker } from './unpacker.ts';

/** A message whose first chunk is older than this, and whose last has not come, no longer holds the rest up. */
const CHUNKS_WAIT_MS_MAX = 60_000;
const FILES_MAX = 100;

export interface Gathering {
  readonly source: Pick<TopicSource, 'readLog'>;
  readonly bindings: Bindings;
  readonly partition: number;
  readonly isPartitioned: boolean;
  readonly from: number;
  readonly to: number;
  /** It stops at the first entry that takes it this far. */
  readonly bytesMax: number;
  readonly nowMs: number;
  /** Gathering waits for it. */
  take(file: WrittenFile): Promise<void>;
}

export interface Gathered {
  /** The files have every entry that is held from `from` up to here, and no other. */
  readonly position: number;
  /** When the last of them was stored. 0 if there is none. */
  readonly storedAtMs: number;
  readonly byteCount: number;
  /** It stopped at a limit. */
  readonly isFull: boolean;
  /** Why the log could not be read further. */
  readonly failure: GemingaError | undefined;
}

/** Makes Parquet files of one container: a bounded stretch of one partition's log. */
export async function gather(gathering: Gathering): Promise<Gathered> {
  const { source, bindings, partition, from, to } = gathering;
  const files = new DailyFiles(gathering.isPartitioned ? partition : undefined);
  const unpacker = new Unpacker(bindings, new Chunks(source, partition, from), files);
  const pages = pagesBetween(source, partition, from, to);
  let [position, storedAtMs, fileCount, isFull] = [from, 0, 0, false];
  let failure: GemingaError | undefined;
  const handOver = async (): Promise<void> => {
    fileCount += files.finished.length;
    for (const file of files.finished.splice(0)) await gathering.take(file);
  };

  while (!isFull) {
    const next = await pages.next().catch((error: unknown) => void (failure = GemingaError.from(error)));
    if (!next || next.done) break;
    // What it skips has been trimmed.
    position = Math.max(position, Math.min(to, next.value.firstOffset));
    for (const paged of entriesOf(next.value, to)) {
      const waiting = unpacker.add(paged);
      if (waiting) await waiting;
      if (files.finished.length > 0) await handOver();
      position = paged.offset + 1;
      storedAtMs = paged.storedAtMs;
      isFull = position < to && (files.byteCount >= gathering.bytesMax || fileCount >= FILES_MAX);
      if (isFull) break;
    }
  }

  const carried = unpacker.firstCarried;
  const isOverdue = carried && gathering.nowMs - carried.storedAtMs >= CHUNKS_WAIT_MS_MAX;
  if (isOverdue && !isFull && !failure) unpacker.flush();
  files.finishAll();
  await handOver();
  position = unpacker.firstCarried?.offset ?? position;
  return { position, storedAtMs, byteCount: files.byteCount, isFull, failure };
}
