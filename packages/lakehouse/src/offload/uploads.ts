import { setImmediate as nextTurn } from 'node:timers/promises';
import { GemingaError } from '@geminga/protocol';
import { allFinished } from '@geminga/runtime';
import type { WrittenFile } from '../file-writer.ts';
import type { Draft, NewFile } from '../formats/api.ts';
import { labelOf } from '../labels.ts';
import { ParquetFile, sourceOf } from '../parquet/file.ts';
import { RawColumn } from '../raw-column.ts';
import { readItems } from '../replay/items.ts';
import type { ObjectStore } from '../stores/api.ts';

const MiB = 1024 * 1024;
const AT_ONCE_MAX = 8;
const PENDING_BYTES_MAX = 16 * MiB;
const READ_BACK_BYTES = 8 * MiB;

/** Writes one draft's files, some at a time. Each counts only once the store has given it back whole. */
export class Uploads {
  private readonly files: NewFile[] = [];
  private readonly pending = new Set<Promise<void>>();
  private pendingBytes = 0;
  private failure: GemingaError | undefined;

  constructor(
    private readonly store: ObjectStore,
    private readonly draft: Draft,
  ) {}

  /** Resolves when there is room for another. */
  async add(written: WrittenFile): Promise<void> {
    const { bytes, day, rowCount, stats } = written;
    const label = labelOf(written);
    const path = this.draft.pathOf(label, day);
    this.files.push({ path, label, day, rowCount, byteCount: bytes.length, stats });
    this.pendingBytes += bytes.length;
    const upload = this.upload(path, bytes)
      .catch((error: unknown) => void (this.failure ??= GemingaError.from(error)))
      .finally(() => {
        this.pending.delete(upload);
        this.pendingBytes -= bytes.length;
      });
    this.pending.add(upload);
    while (this.pending.size >= AT_ONCE_MAX || this.pendingBytes >= PENDING_BYTES_MAX)
      await Promise.race(this.pending);
    if (this.failure) throw this.failure;
  }

  async finish(): Promise<readonly NewFile[]> {
    await Promise.all(this.pending);
    if (this.failure) throw this.failure;
    return this.files;
  }

  /** For a draft that will not be committed. What this misses, a sweep finds. */
  async discard(): Promise<void> {
    await Promise.all(this.pending);
    if (this.files.length > 0)
      await this.store.delete(this.files.map(({ path }) => path)).catch(() => undefined);
  }

  private async upload(path: string, bytes: Buffer): Promise<void> {
    await allFinished([this.write(path, bytes), checkEntries(path, bytes)]);
  }

  private async write(path: string, bytes: Buffer): Promise<void> {
    await this.store.write(path, bytes);
    for (let start = 0; start < bytes.length; start += READ_BACK_BYTES) {
      const end = Math.min(start + READ_BACK_BYTES, bytes.length);
      if (!(await this.store.read(path, { start, end })).equals(bytes.subarray(start, end)))
        throw new GemingaError(
          'DataDamaged',
          `${this.store.url}/${path} does not read back as it was written`,
        );
    }
  }
}

/** Reading it as replay will shows that the entries can be had again. */
async function checkEntries(path: string, bytes: Buffer): Promise<void> {
  const column = new RawColumn(await ParquetFile.open(sourceOf(bytes)), path);
  for (const rowGroup of column.spans.keys()) {
    // The write goes on meanwhile, and needs the event loop between its steps.
    await nextTurn();
    await readItems(column, rowGroup);
  }
}
