import {
  BATCHED,
  BATCHED_PREFIX_BYTES,
  type BatchMask,
  buildEntry,
  type Chunk,
  countUnacked,
  ENTRY,
  factsOf,
  GemingaError,
  isUnacked,
  markAcked,
  maskWithout,
  MESSAGE_BYTES_MAX,
  type MessageTags,
  ProtoReader,
  splitEntry,
  VARINT,
  verifyChecksum,
} from '@geminga/protocol';
import {
  type Compression,
  COMPRESSIONS,
  decompress,
  FieldWriter,
  loadCodec,
} from '@geminga/protocol/messages';
import { chunkedMessageId } from './chunks.ts';
import type { Item } from './format.ts';

/** What takes the place of a message in its batch. */
const PLACEHOLDER = Uint8Array.of(0, 0, 0, 4, BATCHED.valueSize, 0, BATCHED.compactedOut, 1);
const SIZE_FIELD_BYTES_MAX = 6;

type Thinnable = Pick<Item, 'entry' | 'kept'>;

export interface Keyed {
  /** The bytes that are stored, one to a character. As in Pulsar, a binary key stands as its base64. */
  readonly key: string | undefined;
  readonly isTombstone: boolean;
}

export interface BatchedMessage extends Keyed {
  readonly isRemoved: boolean;
  /** Where it lies in the batch's plain payload. */
  readonly start: number;
  readonly end: number;
}

export interface Batch {
  readonly kind: 'batch';
  readonly compression: Compression;
  readonly plain: Buffer;
  readonly messages: readonly BatchedMessage[];
}

/** What compaction can see of an entry. */
export type Contents =
  | { readonly kind: 'opaque' }
  | ({ readonly kind: 'single' } & Keyed)
  | { readonly kind: 'chunk'; readonly key: string | undefined; readonly id: string; readonly chunk: Chunk }
  | Batch;

/** Metadata of either kind. Numbers are by tag, and the last of a kind counts. */
interface Fields {
  readonly key: string | undefined;
  readonly numbers: ReadonlyMap<number, number>;
  readonly isEncrypted: boolean;
}

/** An entry that is damaged, or an encrypted batch, is opaque. Rejects only if a codec cannot be loaded. */
export async function contentsOf(item: Thinnable): Promise<Contents> {
  try {
    return await open(item);
  } catch (error) {
    if (GemingaError.from(error).code === 'Internal') throw error;
    return { kind: 'opaque' };
  }
}

/** What is left of a batch if only these messages stay. Undefined if none does. */
export async function thinBatch<Whole extends Thinnable>(
  item: Whole,
  batch: Batch,
  stays: (index: number, key: string | undefined) => boolean,
): Promise<Whole | undefined> {
  const { messages } = batch;
  const kept = maskWithout(0, -1, messages.length);
  messages.forEach(({ key, isRemoved }, index) => {
    if (isRemoved || !stays(index, key)) markAcked(kept, index);
  });
  const keptCount = countUnacked(kept);
  if (keptCount === 0) return undefined;
  if (keptCount === (item.kept ? countUnacked(item.kept) : messages.length)) return item;
  return { ...item, kept, entry: await rewriteBatch(item.entry, batch, kept) };
}

/** The entry with a placeholder for each message that is not `kept`, so that the others keep their indexes. */
async function rewriteBatch(entry: Buffer, batch: Batch, kept: BatchMask): Promise<Buffer> {
  const plain = Buffer.concat(
    batch.messages.map(({ start, end }, index) =>
      isUnacked(kept, index) ? batch.plain.subarray(start, end) : PLACEHOLDER,
    ),
  );
  const { metadata } = splitEntry(entry);
  const writer = new FieldWriter(metadata.length + SIZE_FIELD_BYTES_MAX);
  for (const reader = new ProtoReader(metadata, 0, metadata.length); !reader.done;) {
    const start = reader.position;
    const field = reader.uint();
    reader.skip(field);
    if (field !== ENTRY.uncompressedSize) writer.raw(metadata.subarray(start, reader.position));
  }
  writer.uint(ENTRY.uncompressedSize, plain.length);
  const codec = await loadCodec(batch.compression);
  const rewritten = buildEntry(writer.written, codec ? codec.compress(plain) : plain);
  // The producer may have compressed harder than we do. Then the mask alone says what is left.
  return rewritten.length > Math.max(entry.length, MESSAGE_BYTES_MAX) ? entry : rewritten;
}

async function open({ entry, kept }: Thinnable): Promise<Contents> {
  verifyChecksum(entry);
  const { metadata, payload } = splitEntry(entry);
  const { key, numbers, isEncrypted } = fieldsOf(metadata, 0, metadata.length, ENTRY);
  if ((numbers.get(ENTRY.chunkCount) ?? 0) > 1) {
    const { producerName, chunk } = factsOf(entry);
    if (chunk) return { kind: 'chunk', key, chunk, id: chunkedMessageId(producerName, key, chunk) };
  }

  const batchSize = numbers.get(ENTRY.batchSize);
  const plainBytes = numbers.get(ENTRY.uncompressedSize);
  const isNull = Boolean(numbers.get(ENTRY.nullValue));
  if (isEncrypted) {
    if (batchSize !== undefined) return { kind: 'opaque' };
    return { kind: 'single', key, isTombstone: isNull || (plainBytes ?? payload.length) === 0 };
  }

  const compression = COMPRESSIONS[numbers.get(ENTRY.compression) ?? 0];
  if (compression === undefined) return { kind: 'opaque' };
  await loadCodec(compression);
  const plain = compression === 'none' ? payload : decompress(compression, payload, plainBytes ?? 0);
  if (batchSize === undefined) return { kind: 'single', key, isTombstone: isNull || plain.length === 0 };
  const messages = messagesOf(plain, batchSize, kept);
  return messages ? { kind: 'batch', compression, plain, messages } : { kind: 'opaque' };
}

/** Undefined unless the payload is exactly that many messages. */
function messagesOf(
  plain: Buffer,
  batchSize: number,
  kept: BatchMask | undefined,
): BatchedMessage[] | undefined {
  const messages: BatchedMessage[] = [];
  let start = 0;
  for (let index = 0; index < batchSize; index++) {
    const metadataAt = start + BATCHED_PREFIX_BYTES;
    const valueAt = metadataAt > plain.length ? Infinity : metadataAt + plain.readUInt32BE(start);
    if (valueAt > plain.length) return undefined;
    const { key, numbers } = fieldsOf(plain, metadataAt, valueAt, BATCHED);
    const end = valueAt + (numbers.get(BATCHED.valueSize) ?? Infinity);
    messages.push({
      key,
      isTombstone: end === valueAt || Boolean(numbers.get(BATCHED.nullValue)),
      isRemoved:
        Boolean(numbers.get(BATCHED.compactedOut)) || (kept !== undefined && !isUnacked(kept, index)),
      start,
      end,
    });
    start = end;
  }
  return start === plain.length ? messages : undefined;
}

function fieldsOf(bytes: Buffer, start: number, end: number, tags: MessageTags): Fields {
  const numbers = new Map<number, number>();
  let key: string | undefined;
  let isEncrypted = false;
  for (const reader = new ProtoReader(bytes, start, end); !reader.done;) {
    const field = reader.uint();
    if (field === tags.key) {
      const keyEnd = reader.fieldEnd();
      key = bytes.toString('latin1', reader.position, keyEnd);
      reader.position = keyEnd;
    } else if ((field & 7) === VARINT) numbers.set(field, reader.uint());
    else {
      isEncrypted ||= field === ENTRY.encryptionKeys;
      reader.skip(field);
    }
  }
  return { key: numbers.get(tags.keyIsNull) ? undefined : key, numbers, isEncrypted };
}
