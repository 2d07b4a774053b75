import { METADATA_AT, metadataEnd, metadataReader, verifyChecksum } from '../entry.ts';
import { GemingaError, notImplemented } from '../errors.ts';
import { checkLimit } from '../limit-checks.ts';
import { BATCH_MESSAGES_MAX, METADATA_BYTES_MAX, UNCOMPRESSED_BYTES_MAX } from '../limits.ts';
import type { Uint64 } from '../proto-reader.ts';
import { Views } from '../views.ts';
import { COMPRESSIONS, decompress, pendingCodec } from './compression.ts';
import { BATCHED, BATCHED_PREFIX_BYTES, ENTRY } from '../entry-fields.ts';
import { sequenceIdAfter, type StoredMessage } from './message.ts';
import { MetadataReader } from './metadata-reader.ts';

const EMPTY = Buffer.alloc(0);
/** A message can take a hundred times more memory than its bytes, so a larger batch is unpacked as it is used. */
const UNPACKED_AT_ONCE_BYTES_MAX = 256 * 1024;

/** Most entries have the same as the one before, and comparing costs less than decoding. */
let lastProducerName = '';
let lastCluster = '';

export interface OpenedEntry {
  /** To be gone through once. That cannot fail. */
  readonly messages: Iterable<StoredMessage>;
  /** Undefined unless the messages are addressed by index. A batch of one is a batch. */
  readonly batchSize: number | undefined;
  /** Its one message has only a piece of a value, as it is stored. Give the entry to a `ChunkAssembler`. */
  readonly isChunk?: true;
  /** That of each of its messages. */
  readonly schemaVersion?: Buffer | undefined;
}

/**
 * Undefined if `openEntry` can be called now. Otherwise the entry needs a codec that is still being loaded,
 * and the promise resolves when it can. It never fails: whatever is wrong, `openEntry` reports.
 */
export function prepareToOpen(entry: Buffer): Promise<void> | undefined {
  return pendingCodec(COMPRESSIONS[peekNumber(entry, ENTRY.compression)] ?? 'none');
}

/** The size that `openEntry` would decompress the entry's payload to. 0 if its metadata does not say. */
export function plainBytesOf(entry: Buffer): number {
  return peekNumber(entry, ENTRY.uncompressedSize);
}

/** The entry's messages. Throws a `GemingaError` if it is encrypted or damaged. */
export function openEntry(entry: Buffer, plainBytesMax = UNCOMPRESSED_BYTES_MAX): OpenedEntry {
  verifyChecksum(entry);
  const views = new Views(entry);
  const payloadAt = metadataEnd(entry);
  const outer = new MetadataReader(views, METADATA_AT, payloadAt, ENTRY);
  const head = new OpenedMessage('', 0, undefined, 0);
  let compression = 0;
  let uncompressedBytes = 0;
  let chunkCount = 0;
  let batchSize: number | undefined;
  for (let field; (field = outer.nextOther(head)) !== undefined;) {
    if (field === ENTRY.producerName) head.producerName = lastProducerName = outer.text(lastProducerName);
    else if (field === ENTRY.publishTime) head.publishTimeMs = outer.uint64();
    else if (field === ENTRY.uncompressedSize) uncompressedBytes = outer.uint();
    else if (field === ENTRY.batchSize) batchSize = outer.uint();
    else if (field === ENTRY.compression) compression = outer.uint();
    else if (field === ENTRY.schemaVersion) head.schemaVersion = outer.slice();
    else if (field === ENTRY.deliverAtTime) head.deliverAtMs = outer.uint64();
    else if (field === ENTRY.chunkCount) chunkCount = outer.uint();
    else if (field === ENTRY.replicatedFrom) head.replicatedFrom = lastCluster = outer.text(lastCluster);
    else if (field === ENTRY.replicateTo) (head.replicateTo ??= []).push(outer.text());
    else if (field === ENTRY.encryptionKeys) throw notImplemented('decryption, and the message is encrypted');
    else outer.skip(field);
  }
  const payload = views.of(payloadAt, entry.length);
  if (chunkCount > 1)
    return { messages: [Object.assign(head, { value: payload })], batchSize: undefined, isChunk: true };

  const codec = COMPRESSIONS[compression];
  if (codec === undefined) throw malformed(`compression type ${compression} is unknown`);
  const plain = codec === 'none' ? payload : decompress(codec, payload, uncompressedBytes, plainBytesMax);
  const { schemaVersion } = head;
  if (batchSize !== undefined)
    return { messages: openBatch(plain, batchSize, head), batchSize, schemaVersion };
  head.value = plain;
  return { messages: [head], batchSize, schemaVersion };
}

/** An entry that cannot be opened, as one message: what can be read of its metadata, and its payload as it is stored. */
export function unopenedMessageOf(entry: Buffer): StoredMessage {
  const head = new OpenedMessage('', 0, undefined, 0);
  try {
    const payloadAt = metadataEnd(entry);
    head.value = entry.subarray(payloadAt);
    const outer = new MetadataReader(new Views(entry), METADATA_AT, payloadAt, ENTRY);
    for (let field; (field = outer.nextOther(head)) !== undefined;) {
      if (field === ENTRY.producerName) head.producerName = outer.text(lastProducerName);
      else if (field === ENTRY.publishTime) head.publishTimeMs = outer.uint64();
      else if (field === ENTRY.schemaVersion) head.schemaVersion = outer.slice();
      else if (field === ENTRY.replicatedFrom) head.replicatedFrom = outer.text(lastCluster);
      else outer.skip(field);
    }
  } catch {
    // The rest of the metadata is lost in the damage.
  }
  return head;
}

/** A field of the entry's metadata, or 0. As in `openEntry`, the last of its kind counts. */
function peekNumber(entry: Buffer, wanted: number): number {
  let value = 0;
  try {
    for (const reader = metadataReader(entry); !reader.done;) {
      const field = reader.uint();
      if (field === wanted) value = reader.uint();
      else reader.skip(field);
    }
  } catch {
    // `openEntry` reports malformed metadata.
  }
  return value;
}

function openBatch(payload: Buffer, batchSize: number, head: OpenedMessage): Iterable<StoredMessage> {
  checkLimit('the batch', batchSize, 'messages', BATCH_MESSAGES_MAX);
  const batch = new BatchReader(payload, batchSize, head);
  if (payload.length <= UNPACKED_AT_ONCE_BYTES_MAX) {
    const messages: StoredMessage[] = [];
    for (let message; (message = batch.next()) !== undefined;) messages.push(message);
    return messages;
  }
  while (batch.next() !== undefined) {
    // Damage must show before any message is handed out.
  }
  return oneByOne(new BatchReader(payload, batchSize, head));
}

function* oneByOne(batch: BatchReader): Generator<StoredMessage> {
  for (let message; (message = batch.next()) !== undefined;) yield message;
}

class BatchReader {
  private readonly views: Views;
  private index = 0;
  private at = 0;

  constructor(
    payload: Buffer,
    private readonly size: number,
    private readonly head: OpenedMessage,
  ) {
    this.views = new Views(payload);
  }

  /** Undefined at the end. */
  next(): StoredMessage | undefined {
    const { views, head, at } = this;
    const payload = views.bytes;
    if (this.index >= this.size) {
      if (at < payload.length) throw malformed(`a batch of ${this.size} has bytes after its last message`);
      return undefined;
    }
    const metadataAt = at + BATCHED_PREFIX_BYTES;
    if (metadataAt > payload.length) throw this.cutShort();
    const valueAt = metadataAt + payload.readUInt32BE(at);
    if (valueAt > payload.length) throw this.cutShort();
    checkLimit("a batched message's metadata", valueAt - metadataAt, 'bytes', METADATA_BYTES_MAX);

    const sequenceId = sequenceIdAfter(head.sequenceId, this.index);
    const message = new OpenedMessage(head.producerName, head.publishTimeMs, head.schemaVersion, sequenceId);
    const reader = new MetadataReader(views, metadataAt, valueAt, BATCHED);
    let isCompactedOut = false;
    let valueBytes = -1;
    for (let field; (field = reader.nextOther(message)) !== undefined;) {
      if (field === BATCHED.valueSize) valueBytes = reader.uint();
      else if (field === BATCHED.compactedOut) isCompactedOut = reader.uint() !== 0;
      else reader.skip(field);
    }
    if (valueBytes < 0 || valueAt + valueBytes > payload.length) throw this.cutShort();
    this.at = valueAt + valueBytes;
    this.index++;
    if (isCompactedOut) {
      const blank = new OpenedMessage(head.producerName, head.publishTimeMs, undefined, sequenceId);
      return Object.assign(blank, { isCompactedOut });
    }
    message.value = views.of(valueAt, this.at);
    if (head.replicatedFrom !== undefined) message.replicatedFrom = head.replicatedFrom;
    if (head.replicateTo) message.replicateTo = head.replicateTo;
    return message;
  }

  private cutShort(): GemingaError {
    return malformed(`a batch of ${this.size} ends within message ${this.index + 1}`);
  }
}

/** A class: V8 would make a literal's objects in the old generation, once it has seen many outlive a collection. */
class OpenedMessage implements StoredMessage {
  value = EMPTY as Buffer;
  nullValue = false;
  key: string | undefined;
  binaryKey: Buffer | undefined;
  orderingKey: Buffer | undefined;
  readonly properties = {};
  eventTimeMs: Uint64 = 0;
  declare deliverAtMs?: Uint64;
  declare replicateTo?: string[];
  declare replicatedFrom?: string;
  declare isCompactedOut?: true;

  constructor(
    public producerName: string,
    public publishTimeMs: Uint64,
    public schemaVersion: Buffer | undefined,
    public sequenceId: Uint64,
  ) {}
}

function malformed(reason: string): GemingaError {
  return new GemingaError('Malformed', reason);
}
