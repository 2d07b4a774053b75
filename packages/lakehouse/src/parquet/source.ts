import { GemingaError } from '@geminga/protocol';
import pLimit from 'p-limit';
import type { ByteRange, ObjectStore } from '../stores/api.ts';
import type { ParquetSource } from './api.ts';

const READS_AT_ONCE = 16;

export function sourceOf(bytes: Uint8Array): ParquetSource {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return { byteCount: buffer.length, read: ({ start, end }) => Promise.resolve(buffer.subarray(start, end)) };
}

export function sourceIn(store: ObjectStore, path: string, byteCount: number): ParquetSource {
  return { name: `${store.url}/${path}`, byteCount, read: (range) => store.read(path, range) };
}

/** In order, with those that touch or overlap made one. */
export function joined(ranges: readonly ByteRange[]): ByteRange[] {
  const runs: { start: number; end: number }[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else runs.push({ start, end });
  }
  return runs;
}

/** Reads the ranges in as few requests as fetch nothing else. The result gives a view of any of them. */
export async function readRanges(
  source: ParquetSource,
  ranges: readonly ByteRange[],
): Promise<(range: ByteRange) => Buffer> {
  const runs = joined(ranges);
  const buffers = await pLimit(READS_AT_ONCE).map(runs, (run) => readExactly(source, run));
  return ({ start, end }) => {
    const at = runs.findIndex((run) => end <= run.end);
    const offset = (runs[at] as ByteRange).start;
    return (buffers[at] as Buffer).subarray(start - offset, end - offset);
  };
}

export async function readExactly(source: ParquetSource, range: ByteRange): Promise<Buffer> {
  const bytes = await source.read(range);
  if (bytes.length !== range.end - range.start) throw damaged(source, `it ends before byte ${range.end}`);
  return bytes;
}

/** Runs a decoder. Whatever that trips over is damage to the file. */
export function decoding<T>(source: ParquetSource, decode: () => T, part?: string): T {
  try {
    return decode();
  } catch (cause) {
    if (cause instanceof GemingaError) throw cause;
    throw damaged(source, `${part === undefined ? '' : `in ${part}, `}${(cause as Error).message}`, {
      cause,
    });
  }
}

function damaged({ name }: ParquetSource, reason: string, options?: ErrorOptions): GemingaError {
  return new GemingaError('DataDamaged', `${name ?? 'A Parquet file'} is damaged: ${reason}`, options);
}
