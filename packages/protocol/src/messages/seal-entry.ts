import { buildEntry, MESSAGE_BYTES_MAX, METADATA_AT, writeEntryHeader } from '../entry.ts';
import { GemingaError } from '../errors.ts';
import { checkLimit } from '../limit-checks.ts';
import { CHUNKS_MAX, UNCOMPRESSED_BYTES_MAX } from '../limits.ts';
import { writeUint32 } from '../proto-writer.ts';
import { COMPRESSIONS, type Codec } from './compression.ts';
import { FieldWriter } from './field-writer.ts';
import { BATCHED, BATCHED_PREFIX_BYTES, ENTRY, type MessageTags } from '../entry-fields.ts';
import { MESSAGE_FIXED_BYTES_MAX, messageBytes, type Message } from './message.ts';

/** A batch is delivered to one consumer and redelivered as a whole, so it is kept modest. */
export const BATCH_BYTES_MAX = 128 * 1024;
export const BATCH_SIZE_MAX = 1000;
/** Covers an entry's header, and the tags, lengths and numbers that only its own metadata has. */
const ENTRY_FIXED_BYTES_MAX = 80;
/** Covers the tags, lengths and numbers that only a chunk has. */
const CHUNK_FIXED_BYTES_MAX = 32;
/** What the fields of most messages, or those of their entries, take beside any text. */
const LIKELY_FIXED_BYTES = 16;
/** UTF-8 takes no more for one unit of a string's length. */
const CHARACTER_BYTES_MAX = 3;
const NONE: readonly never[] = [];

/** What all the messages of an entry have in common. */
export interface EntryOrigin {
  readonly producerName: string;
  readonly publishTimeMs: number;
  readonly codec: Codec | undefined;
}

/** Consecutive messages on their way into one entry. Each has passed `checkMessage`, which gives its bytes. */
export class EntryDraft {
  private readonly messages: Message[];

  constructor(
    private readonly first: Message,
    private bytes: number,
  ) {
    this.messages = [first];
  }

  get size(): number {
    return this.messages.length;
  }

  get plainBytes(): number {
    return this.bytes;
  }

  /**
   * Adds the message if it may share this entry. Key_Shared routes an entry whole, by the keys in its
   * metadata, so a message with other keys would reach the wrong consumer. A delay and the clusters too are the
   * whole entry's.
   */
  tryAdd(message: Message, bytes: number): boolean {
    const { first } = this;
    const fits =
      this.messages.length < BATCH_SIZE_MAX &&
      this.bytes + bytes <= BATCH_BYTES_MAX &&
      !message.deliverAtMs &&
      !first.deliverAtMs &&
      message.key === first.key &&
      sameBytes(message.binaryKey, first.binaryKey) &&
      sameBytes(message.orderingKey, first.orderingKey) &&
      sameBytes(message.schemaVersion, first.schemaVersion) &&
      sameClusters(message.replicateTo, first.replicateTo);
    if (fits) {
      this.messages.push(message);
      this.bytes += bytes;
    }
    return fits;
  }

  /** At least what `writeField` takes. */
  fieldBytesMax({ producerName }: EntryOrigin): number {
    const { first } = this;
    // A batch repeats its first message's keys and schema version in its own metadata.
    const repeatedBytes = this.messages.length > 1 ? messageBytes(first) - first.value.length : 0;
    return ENTRY_FIXED_BYTES_MAX + CHARACTER_BYTES_MAX * producerName.length + repeatedBytes + this.bytes;
  }

  /** The entry: a batch if it has several messages, and compressed if that makes it smaller. */
  seal(origin: EntryOrigin): Buffer {
    if (origin.codec !== undefined) return this.sealCompressed(origin);
    const writer = new FieldWriter(this.fieldBytesMax(origin));
    const metadataBytes = this.writePlain(writer, origin);
    writeEntryHeader(writer.buffer, 0, writer.position, metadataBytes);
    return writer.written;
  }

  /** Writes the entry as a protobuf field, without compressing it. Returns where it starts. */
  writeField(writer: FieldWriter, tag: number, origin: EntryOrigin): number {
    const likelyBytes = METADATA_AT + origin.producerName.length + this.likelyPayloadBytes;
    const field = writer.begin(tag, likelyBytes);
    const metadataBytes = this.writePlain(writer, origin);
    const start = writer.end(field);
    writeEntryHeader(writer.buffer, start, writer.position, metadataBytes);
    return start;
  }

  private get likelyPayloadBytes(): number {
    return this.bytes - this.messages.length * (MESSAGE_FIXED_BYTES_MAX - LIKELY_FIXED_BYTES);
  }

  /** Leaves room for the header, and returns the length of the metadata. */
  private writePlain(writer: FieldWriter, origin: EntryOrigin): number {
    const metadataAt = (writer.position += METADATA_AT);
    this.writeMetadata(writer, origin);
    // As the metadata's last field, the payload's size comes right before it, like the length of a field.
    const size = writer.begin(ENTRY.uncompressedSize, this.likelyPayloadBytes);
    if (this.messages.length === 1) writer.raw(this.first.value);
    else writeBatch(writer, this.messages);
    return writer.end(size) - metadataAt;
  }

  private sealCompressed(origin: EntryOrigin): Buffer {
    const metadata = metadataWriterFor(this.first, origin, 0);
    this.writeMetadata(metadata, origin);
    let payload = this.first.value;
    if (this.messages.length > 1) {
      const batch = new FieldWriter(this.bytes);
      writeBatch(batch, this.messages);
      payload = batch.written;
    }
    payload = compress(metadata, payload, origin.codec);
    return buildEntry(metadata.written, payload);
  }

  private writeMetadata(writer: FieldWriter, origin: EntryOrigin): void {
    const { first, messages } = this;
    writeOrigin(writer, first, origin);
    if (messages.length === 1) return writeSingle(writer, first);
    writeKeys(writer, ENTRY, first);
    writer.uint(ENTRY.sequenceId, first.sequenceId);
    writer.uint(ENTRY.highestSequenceId, (messages.at(-1) ?? first).sequenceId);
    writer.uint(ENTRY.batchSize, messages.length);
  }
}

let sealedCount = 0;

/**
 * One message as entries of at most `entryBytesMax` each, to be published in order. It is compressed whole, and
 * cut into Pulsar's chunks only if it is still too large. They all have its keys, properties and sequence id.
 */
export function sealChunks(
  message: Message,
  origin: EntryOrigin,
  entryBytesMax = MESSAGE_BYTES_MAX,
): Buffer[] {
  // A name may use a sequence id again, at once or after a restart, and that must not be taken for a repetition.
  const uuid = `${origin.producerName}-${message.sequenceId}-${origin.publishTimeMs}-${sealedCount++}`;
  const metadata = metadataWriterFor(message, origin, Buffer.byteLength(uuid) + CHUNK_FIXED_BYTES_MAX);
  writeOrigin(metadata, message, origin);
  writeSingle(metadata, message);
  const payload = compress(metadata, message.value, origin.codec);
  // However well it compresses, only a chunked message is opened to more than this.
  const mayBeWhole = message.value.length <= UNCOMPRESSED_BYTES_MAX;
  if (mayBeWhole && METADATA_AT + metadata.position + payload.length <= entryBytesMax) {
    return [buildEntry(metadata.written, payload)];
  }

  metadata.string(ENTRY.chunkUuid, uuid);
  const roomBytes = entryBytesMax - METADATA_AT - metadata.position - CHUNK_FIXED_BYTES_MAX;
  // Each chunk repeats the metadata, which must not multiply the message's size.
  if (roomBytes < entryBytesMax / 4) {
    throw new GemingaError(
      'MessageTooLarge',
      `the message has ${metadata.position} bytes of keys and properties, too many for chunks of ${entryBytesMax}`,
    );
  }
  const pieceBytes = Math.min(roomBytes, Math.ceil(payload.length / 2));
  const count = Math.ceil(payload.length / pieceBytes);
  checkLimit('the message', count, 'chunks', CHUNKS_MAX);
  metadata.uint(ENTRY.chunkCount, count);
  metadata.uint(ENTRY.chunkedBytes, payload.length);
  const indexAt = metadata.position;
  return Array.from({ length: count }, (_, index) => {
    metadata.position = indexAt;
    metadata.uint(ENTRY.chunkIndex, index);
    return buildEntry(metadata.written, payload.subarray(index * pieceBytes, (index + 1) * pieceBytes));
  });
}

function metadataWriterFor(first: Message, origin: EntryOrigin, extraBytes: number): FieldWriter {
  const ownBytes = messageBytes(first) - first.value.length;
  return new FieldWriter(
    ENTRY_FIXED_BYTES_MAX + Buffer.byteLength(origin.producerName) + ownBytes + extraBytes,
  );
}

function writeOrigin(metadata: FieldWriter, first: Message, origin: EntryOrigin): void {
  metadata.name(ENTRY.producerName, origin.producerName);
  metadata.uint(ENTRY.publishTime, origin.publishTimeMs);
  if (first.schemaVersion !== undefined) metadata.bytes(ENTRY.schemaVersion, first.schemaVersion);
  if (first.replicateTo) for (const cluster of first.replicateTo) metadata.string(ENTRY.replicateTo, cluster);
}

function writeSingle(metadata: FieldWriter, message: Message): void {
  writeMessage(metadata, ENTRY, message);
  if (message.deliverAtMs) metadata.uint(ENTRY.deliverAtTime, message.deliverAtMs);
}

/** Returns the payload as it is stored, and says in the metadata how to get it back. */
function compress(metadata: FieldWriter, payload: Uint8Array, codec: Codec | undefined): Uint8Array {
  metadata.uint(ENTRY.uncompressedSize, payload.length);
  if (codec === undefined || payload.length === 0) return payload;
  const compressed = codec.compress(payload);
  if (compressed.length >= payload.length) return payload;
  metadata.uint(ENTRY.compression, COMPRESSIONS.indexOf(codec.name));
  return compressed;
}

function writeBatch(writer: FieldWriter, messages: readonly Message[]): void {
  for (const message of messages) {
    const prefixAt = writer.position;
    writer.position += BATCHED_PREFIX_BYTES;
    writer.uint(BATCHED.valueSize, message.value.length);
    writeMessage(writer, BATCHED, message);
    writeUint32(writer.buffer, prefixAt, writer.position - prefixAt - BATCHED_PREFIX_BYTES);
    writer.raw(message.value);
  }
}

function writeMessage(writer: FieldWriter, tags: MessageTags, message: Message): void {
  writer.uint(tags.sequenceId, message.sequenceId);
  writeKeys(writer, tags, message);
  writer.properties(tags.property, message.properties);
  if (message.eventTimeMs > 0) writer.uint(tags.eventTime, message.eventTimeMs);
  if (message.nullValue) writer.uint(tags.nullValue, 1);
}

function writeKeys(writer: FieldWriter, tags: MessageTags, { key, binaryKey, orderingKey }: Message): void {
  if (key !== undefined) writer.string(tags.key, key);
  if (binaryKey !== undefined) {
    writer.string(tags.key, Buffer.from(binaryKey).toString('base64'));
    writer.uint(tags.keyIsBase64, 1);
  }
  if (orderingKey !== undefined) writer.bytes(tags.orderingKey, orderingKey);
}

function sameClusters(a: readonly string[] = NONE, b: readonly string[] = NONE): boolean {
  return a === b || (a.length === b.length && a.every((cluster, index) => cluster === b[index]));
}

function sameBytes(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && Buffer.compare(a, b) === 0);
}
