import { BATCHED_PREFIX_BYTES, ENTRY, PROPERTY } from './entry-fields.ts';
import { ENTRY_BYTES_MAX, type EntryShape, MESSAGE_BYTES_MAX, METADATA_AT, metadataEnd } from './entry.ts';
import { SHAPE_CHUNK, SHAPE_DELAYED, STAMP_BYTES_MAX, verifyChecksum } from './entry.ts';
import { GemingaError, notImplemented } from './errors.ts';
import { checkLimit } from './limit-checks.ts';
import {
  BATCH_MESSAGES_MAX,
  CHUNKED_BYTES_MAX,
  CHUNKS_MAX,
  KEY_BYTES_MAX,
  LABEL_BYTES_MAX,
} from './limits.ts';
import { METADATA_BYTES_MAX, PROPERTIES_MAX, REPLICATE_TO_MAX, UNCOMPRESSED_BYTES_MAX } from './limits.ts';
import { LENGTH_DELIMITED, ProtoReader, tag } from './proto-reader.ts';

/** Its copy in another cluster must fit into a frame too. */
const ACK_SET_ALLOWANCE_BYTES = 900 - STAMP_BYTES_MAX;
/** A length, and metadata that says no more than that the value is empty. */
const BATCHED_BYTES_MIN = BATCHED_PREFIX_BYTES + 2;
const TAG_MIN = 8;
const TAG_MAX = 0xffffffff;
const SHORT_VARINT_BYTES_MAX = 5;
/** An encryption key is a pair like a property, and can have properties of its own. */
const KEY_PROPERTY = tag(3, LENGTH_DELIMITED);

/**
 * Checks an entry that a client wants to publish, without opening its payload, and returns its shape.
 * Throws if it is damaged, is past a limit, or asks for something that would not be honoured.
 */
export function admitEntry(entry: Buffer): EntryShape {
  if (entry.length > ENTRY_BYTES_MAX) throw tooLarge(entry);
  verifyChecksum(entry);
  const payloadAt = metadataEnd(entry);
  checkLimit("the message's metadata", payloadAt - METADATA_AT, 'bytes', METADATA_BYTES_MAX);

  let batchSize: number | undefined;
  let flags = 0;
  let requiredFields = 0;
  let propertyCount = 0;
  let clusterCount = 0;
  let isCompressed = false;
  let declaredBytes = 0;
  let chunkCount = 0;
  let chunkIndex = 0;
  let chunkedBytes = 0;
  // Of a field that comes twice the last counts, here as for whoever opens the entry.
  for (const reader = new StrictReader(entry, METADATA_AT, payloadAt); !reader.done;) {
    const field = reader.tag();
    switch (field) {
      case ENTRY.producerName:
        requiredFields |= 1 << (field >> 3);
        reader.skipUpTo(LABEL_BYTES_MAX, "the producer's name");
        break;
      case ENTRY.sequenceId:
      case ENTRY.publishTime:
        requiredFields |= 1 << (field >> 3);
        reader.uint();
        break;
      case ENTRY.property:
        propertyCount++;
        reader.skipPair(false);
        break;
      case ENTRY.encryptionKeys:
        reader.skipPair(true);
        break;
      case ENTRY.key:
      case ENTRY.orderingKey:
        reader.skipUpTo(KEY_BYTES_MAX, "the message's key");
        break;
      case ENTRY.schemaVersion:
        reader.skipUpTo(LABEL_BYTES_MAX, 'the schema version');
        break;
      case ENTRY.replicateTo:
        clusterCount++;
        reader.skipUpTo(LABEL_BYTES_MAX, "a cluster's name");
        break;
      case ENTRY.compression:
        isCompressed = reader.uint() !== 0;
        break;
      case ENTRY.uncompressedSize:
        declaredBytes = reader.uint();
        break;
      case ENTRY.batchSize:
        batchSize = reader.uint();
        break;
      case ENTRY.chunkUuid:
        reader.skipUpTo(LABEL_BYTES_MAX, "the chunk's uuid");
        break;
      case ENTRY.chunkCount:
        chunkCount = reader.uint();
        break;
      case ENTRY.chunkIndex:
        chunkIndex = reader.uint();
        break;
      case ENTRY.chunkedBytes:
        chunkedBytes = reader.uint();
        break;
      case ENTRY.replicatedFrom:
      case ENTRY.origin:
        throw new GemingaError('NotAllowed', 'clients cannot say that a message is from another cluster');
      case ENTRY.deliverAtTime:
        flags |= SHAPE_DELAYED;
        reader.uint();
        break;
      case ENTRY.transactionLow:
      case ENTRY.transactionHigh:
        throw notImplemented('transactions');
      case ENTRY.markerType:
        throw new GemingaError('NotAllowed', 'clients cannot publish markers');
      default:
        reader.skip(field);
    }
  }
  if (requiredFields !== 0b1110)
    throw malformed('the message lacks a producer name, sequence id or publish time');
  checkLimit('the message', propertyCount, 'properties', PROPERTIES_MAX);
  checkLimit('the message', clusterCount, 'clusters to go to', REPLICATE_TO_MAX);

  const isChunk = chunkCount > 1;
  const plainBytesMax = isChunk ? CHUNKED_BYTES_MAX : UNCOMPRESSED_BYTES_MAX;
  checkLimit('the payload', declaredBytes, 'bytes uncompressed', plainBytesMax);
  if (isChunk) {
    checkChunk(chunkIndex, chunkCount, chunkedBytes, batchSize);
    return 1 | flags | SHAPE_CHUNK;
  }
  if (batchSize === undefined) return 1 | flags;
  checkBatch(entry, batchSize, isCompressed ? declaredBytes : entry.length - payloadAt);
  return batchSize | flags;
}

function checkChunk(index: number, count: number, totalBytes: number, batchSize = 1): void {
  checkLimit('the message', count, 'chunks', CHUNKS_MAX);
  checkLimit('the chunked message', totalBytes, 'bytes', CHUNKED_BYTES_MAX);
  if (index >= count) throw malformed(`a message of ${count} chunks has none with the index ${index}`);
  // Its consumer would pay permits for the batch, and give back one.
  if (batchSize !== 1) throw malformed('a chunk cannot be a batch');
}

function checkBatch(entry: Buffer, size: number, plainBytes: number): void {
  if (size < 1 || size > BATCH_MESSAGES_MAX)
    throw malformed(`a batch holds from 1 to ${BATCH_MESSAGES_MAX} messages`);
  if (size * BATCHED_BYTES_MIN > plainBytes)
    throw malformed(`a batch of ${size} messages cannot fit into its ${plainBytes} bytes`);
  // A redelivery may add an ack set, of 11 bytes for every 64 messages.
  if (entry.length + (size * 11) / 64 > ENTRY_BYTES_MAX + ACK_SET_ALLOWANCE_BYTES) throw tooLarge(entry);
}

/** Takes only what Pulsar's consumers can parse. On other metadata they drop their connection, again and again. */
class StrictReader extends ProtoReader {
  tag(): number {
    const field = this.shortUint();
    // A consumer would cut a larger one down to 32 bits, and might then take it for another.
    if (field < TAG_MIN || field > TAG_MAX) throw malformed('the metadata has a field number out of range');
    return field;
  }

  override fieldEnd(): number {
    return this.ahead(this.shortUint());
  }

  skipUpTo(bytesMax: number, what: string): void {
    const end = this.fieldEnd();
    checkLimit(what, end - this.position, 'bytes', bytesMax);
    this.position = end;
  }

  skipPair(hasProperties: boolean): void {
    const end = this.fieldEnd();
    let halves = 0;
    while (this.position < end) {
      const field = this.tag();
      if (field === PROPERTY.name || field === PROPERTY.value) halves |= field >> 3;
      if (hasProperties && field === KEY_PROPERTY) this.skipPair(false);
      else this.skip(field);
    }
    if (this.position > end || halves !== 0b11)
      throw malformed('a property or an encryption key is not a name and a value');
  }

  private shortUint(): number {
    const start = this.position;
    const value = this.uint();
    if (this.position - start > SHORT_VARINT_BYTES_MAX)
      throw malformed('the metadata has a field number or a length out of range');
    return value;
  }
}

function tooLarge(entry: Buffer): GemingaError {
  return new GemingaError(
    'MessageTooLarge',
    `the message has ${entry.length} bytes, and the limit is ${MESSAGE_BYTES_MAX}`,
  );
}

function malformed(reason: string): GemingaError {
  return new GemingaError('Malformed', reason);
}
