import { GemingaError, parseStored } from '@geminga/protocol';
import type { ParquetSource } from '../../parquet/api.ts';
import { sourceIn, sourceOf } from '../../parquet/file.ts';
import type { ObjectStore } from '../../stores/api.ts';
import { readIfPresent } from '../objects.ts';
import { CHECKPOINTS, LAST_CHECKPOINT } from './paths.ts';

/** A larger checkpoint is fetched in ranges, which leaves out the statistics when they are not wanted. */
const WHOLE_BYTES_MAX = 256 * 1024;
const HINT_SHAPE = { 'version?': 'count', 'sizeInBytes?': 'count' } as const;
const MAGIC = 'PAR1';

/** `_last_checkpoint`. It can be absent, late, or another engine's. */
export interface Hint {
  readonly version?: number;
  readonly sizeInBytes?: number;
}

export async function storeCheckpoint(
  store: ObjectStore,
  version: number,
  { bytes, rowCount }: { bytes: Buffer; rowCount: number },
): Promise<void> {
  await store.write(CHECKPOINTS.pathOf(version), bytes);
  const hint = { version, size: rowCount, sizeInBytes: bytes.length };
  await store.write(LAST_CHECKPOINT, Buffer.from(JSON.stringify(hint)));
}

export async function readHint(store: ObjectStore): Promise<Hint> {
  const bytes = await readIfPresent(store, LAST_CHECKPOINT);
  try {
    return parseStored(LAST_CHECKPOINT, bytes?.toString() ?? '{}', HINT_SHAPE) as Hint;
  } catch {
    return {};
  }
}

export async function openCheckpoint(store: ObjectStore, number: number): Promise<ParquetSource> {
  const path = CHECKPOINTS.pathOf(number);
  const { version, sizeInBytes = 0 } = await readHint(store);
  const isRanged =
    version === number && sizeInBytes > WHOLE_BYTES_MAX && (await endsAt(store, path, sizeInBytes));
  return isRanged ? sourceIn(store, path, sizeInBytes) : sourceOf(await store.read(path));
}

async function endsAt(store: ObjectStore, path: string, end: number): Promise<boolean> {
  try {
    return (await store.read(path, { start: end - MAGIC.length, end })).toString() === MAGIC;
  } catch (error) {
    if (error instanceof GemingaError && error.code === 'DataDamaged') return false;
    throw error;
  }
}
