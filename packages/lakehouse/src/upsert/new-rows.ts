import { type BatchMask, GemingaError, isUnacked } from '@geminga/protocol';
import { messageCountAt } from '@geminga/topic/block';
import { contentsOf, encodeKept, type KeptEntry, thinBatch } from '@geminga/topic/keeping';
import type { TopicSource } from '../api.ts';
import { FileWriter, type WrittenFile } from '../file-writer.ts';
import { OFFSET_BYTES } from '../raw-column.ts';
import type { Bindings } from '../rows/bindings.ts';
import { Chunks } from '../rows/chunks.ts';
import { entriesOf, type PagedEntry, pagesBetween } from '../rows/pages.ts';
import type { Row, RowSink } from '../rows/row.ts';
import { publishDayOf, RowGroup } from '../rows/row-group.ts';
import { Unpacker } from '../rows/unpacker.ts';
import type { TableSchema } from '../schema.ts';
import { type Keys, type Stamp, textOf } from './keys.ts';
import type { Stretch } from './survey.ts';

/** The chunks that reach the unpacker are those that make no message, or none yet. */
const JOINS_NOTHING = { add: () => Promise.resolve('broken' as const) };

export interface NewRows {
  readonly log: Pick<TopicSource, 'readLog'>;
  readonly bindings: Bindings;
  readonly keys: Keys;
  readonly stretch: Stretch;
  readonly isPartitioned: boolean;
  take(file: WrittenFile): Promise<void>;
}

/** What stays of one entry. */
interface Survivor {
  /** To be made into rows. */
  readonly entry: Buffer;
  /** For `_raw`: the entry, or the chunks of its message. */
  readonly parts: readonly KeptEntry[];
  /** By batch index. */
  readonly keys: readonly (string | undefined)[];
}

/** Reads a surveyed stretch again, and makes files of the messages that stay. */
export async function writeNewRows(job: NewRows): Promise<void> {
  const { partition, from, to } = job.stretch;
  const files = new KeyedFiles(job.isPartitioned ? partition : undefined, job.bindings.schema);
  const handOver = async (): Promise<void> => {
    for (const file of files.finished.splice(0)) await job.take(file);
  };
  const unpacker = new Unpacker(job.bindings, JOINS_NOTHING, files);
  for await (const page of pagesBetween(job.log, partition, from, to)) {
    for (const paged of entriesOf(page, to)) {
      const survivor = await survivorOf(job, paged);
      if (!survivor) continue;
      files.expect(survivor);
      await unpacker.add({ ...paged, entry: survivor.entry });
      if (files.finished.length > 0) await handOver();
    }
  }
  files.finishFile();
  await handOver();
}

async function survivorOf(job: NewRows, paged: PagedEntry): Promise<Survivor | undefined> {
  const { keys, stretch } = job;
  const { offset, storedAtMs, entry } = paged;
  const stampAt = (index: number): Stamp => ({ partition: stretch.partition, offset, index, storedAtMs });
  const stays = (key: string | undefined, index: number): boolean =>
    key === undefined || keys.makesRow(key, stampAt(index));
  const whole = keptWhole(paged);
  const contents = await contentsOf(whole);
  if (contents.kind === 'opaque') return { entry, parts: [whole], keys: [] };
  if (contents.kind === 'batch') {
    const texts = contents.messages.map(({ key }) => key && textOf(key));
    const left = await thinBatch(whole, contents, (index) => stays(texts[index], index));
    return left && { entry, parts: [left], keys: texts };
  }

  const key = contents.key && textOf(contents.key);
  const alone = { entry, parts: [whole], keys: [key] };
  if (contents.kind === 'single') return stays(key, 0) ? alone : undefined;
  const chunkOffsets = stretch.joined.get(offset);
  if (chunkOffsets) return stays(key, 0) ? { ...(await rejoin(job, chunkOffsets)), keys: [key] } : undefined;
  const isReplaced = key !== undefined && keys.isReplaced(key, stampAt(0));
  return isReplaced || stretch.joinedOffsets.has(offset) ? undefined : alone;
}

function keptWhole({ offset, ledgerId, entryId, entry, item }: PagedEntry): KeptEntry {
  return {
    offset,
    ledgerId,
    entryId,
    entry,
    messageCount: messageCountAt(item, OFFSET_BYTES),
    kept: undefined,
  };
}

/** The survey keeps no bytes, so the chunks are fetched again. */
async function rejoin(
  { log, stretch }: NewRows,
  offsets: readonly number[],
): Promise<Omit<Survivor, 'keys'>> {
  const { partition } = stretch;
  const [wanted, to] = [new Set(offsets), (offsets.at(-1) ?? 0) + 1];
  const chunks = new Chunks(log, partition, 0);
  const parts: KeptEntry[] = [];
  for await (const page of pagesBetween(log, partition, offsets[0] ?? 0, to)) {
    for (const paged of entriesOf(page, to).filter(({ offset }) => wanted.has(offset))) {
      parts.push({ ...keptWhole(paged), entry: Buffer.from(paged.entry) });
      const joined = await chunks.add(paged);
      if (typeof joined === 'object') return { entry: joined.entry, parts };
    }
  }
  throw new GemingaError('Unavailable', `the chunks before entry ${to} were deleted while they were read`);
}

/** Files whose row groups each have whole entries, so that a rewrite can thin a batch by itself. */
class KeyedFiles implements RowSink {
  readonly finished: WrittenFile[] = [];
  private writer: FileWriter | undefined;
  private group: RowGroup;
  private raw: Buffer | null = null;
  private kept: BatchMask | undefined;
  private keys: Survivor['keys'] = [];

  constructor(
    private readonly partition: number | undefined,
    private schema: TableSchema,
  ) {
    this.group = new RowGroup(partition);
  }

  /** Comes before the rows of each entry. */
  expect({ parts, keys }: Survivor): void {
    if (this.group.isFull) this.finishGroup();
    if (this.writer?.isFull) this.finishFile();
    this.raw = Buffer.concat(parts.map(encodeKept));
    this.kept = parts[0]?.kept;
    this.keys = keys;
  }

  useSchema(schema: TableSchema): void {
    if (schema !== this.schema) this.finishFile();
    this.schema = schema;
  }

  add(row: Row): void {
    const { kept, keys } = this;
    const { batchIndex } = row;
    if (kept && batchIndex !== undefined && !isUnacked(kept, batchIndex)) return;
    // A batch that makes one row, as unreadable, has no key to go by.
    const key = batchIndex === undefined && keys.length > 1 ? undefined : keys[batchIndex ?? 0];
    const message = { ...row.message, key };
    this.group.add({ ...row, message, raw: this.raw }, publishDayOf(row));
    this.raw = null;
  }

  finishFile(): void {
    this.finishGroup();
    if (this.writer) this.finished.push(this.writer.finish());
    this.writer = undefined;
  }

  private finishGroup(): void {
    const { group } = this;
    if (group.rowCount === 0) return;
    this.writer ??= new FileWriter(this.schema, this.partition ?? 0, undefined);
    this.writer.add(group.rowCount, group.finish());
    this.group = new RowGroup(this.partition);
  }
}
