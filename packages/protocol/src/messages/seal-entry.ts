import { buildEntry } from '../entry.ts';
import { COMPRESSIONS, type Codec } from './compression.ts';
import { FieldWriter } from './field-writer.ts';
import { BATCHED, BATCHED_PREFIX_BYTES, ENTRY, type MessageTags } from '../entry-fields.ts';
import { messageBytes, type Message } from './message.ts';

/** A batch is delivered to one consumer and redelivered as a whole, so it is kept modest. */
export const BATCH_BYTES_MAX = 128 * 1024;
export const BATCH_SIZE_MAX = 1000;
/** Covers the tags, lengths and numbers that only an entry's own metadata has. */
const ENTRY_FIXED_BYTES_MAX = 48;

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
   * metadata, so a message with other keys would reach the wrong consumer.
   */
  tryAdd(message: Message, bytes: number): boolean {
    const { first } = this;
    const fits =
      this.messages.length < BATCH_SIZE_MAX &&
      this.bytes + bytes <= BATCH_BYTES_MAX &&
      message.key === first.key &&
      sameBytes(message.binaryKey, first.binaryKey) &&
      sameBytes(message.orderingKey, first.orderingKey) &&
      sameBytes(message.schemaVersion, first.schemaVersion);
    if (fits) {
      this.messages.push(message);
      this.bytes += bytes;
    }
    return fits;
  }

  /** The entry: a batch if it has several messages, and compressed if that makes it smaller. */
  seal({ producerName, publishTimeMs, codec }: EntryOrigin): Buffer {
    const { first, messages } = this;
    const metadata = new FieldWriter(
      ENTRY_FIXED_BYTES_MAX + Buffer.byteLength(producerName) + messageBytes(first) - first.value.length,
    );
    metadata.string(ENTRY.producerName, producerName);
    metadata.uint(ENTRY.publishTime, publishTimeMs);
    if (first.schemaVersion !== undefined) metadata.bytes(ENTRY.schemaVersion, first.schemaVersion);

    let payload = first.value;
    if (messages.length === 1) {
      writeMessage(metadata, ENTRY, first);
    } else {
      payload = packBatch(messages, this.bytes);
      writeKeys(metadata, ENTRY, first);
      metadata.uint(ENTRY.sequenceId, first.sequenceId);
      metadata.uint(ENTRY.highestSequenceId, (messages.at(-1) ?? first).sequenceId);
      metadata.uint(ENTRY.batchSize, messages.length);
    }

    metadata.uint(ENTRY.uncompressedSize, payload.length);
    if (codec !== undefined && payload.length > 0) {
      const compressed = codec.compress(payload);
      if (compressed.length < payload.length) {
        metadata.uint(ENTRY.compression, COMPRESSIONS.indexOf(codec.name));
        payload = compressed;
      }
    }
    return buildEntry(metadata.written, payload);
  }
}

function packBatch(messages: readonly Message[], bytesMax: number): Buffer {
  const writer = new FieldWriter(bytesMax);
  for (const message of messages) {
    const prefixAt = writer.position;
    writer.position += BATCHED_PREFIX_BYTES;
    writer.uint(BATCHED.valueSize, message.value.length);
    writeMessage(writer, BATCHED, message);
    writer.buffer.writeUInt32BE(writer.position - prefixAt - BATCHED_PREFIX_BYTES, prefixAt);
    writer.raw(message.value);
  }
  return writer.written;
}

function writeMessage(writer: FieldWriter, tags: MessageTags, message: Message): void {
  writer.uint(tags.sequenceId, message.sequenceId);
  writeKeys(writer, tags, message);
  for (const [name, value] of Object.entries(message.properties)) writer.property(tags.property, name, value);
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

function sameBytes(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && Buffer.compare(a, b) === 0);
}
