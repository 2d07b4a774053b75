import { ENTRY_BYTES_MAX, MESSAGE_BYTES_MAX } from '../entry.ts';
import { GemingaError } from '../errors.ts';
import { checkLimit } from '../limit-checks.ts';
import { CHUNKED_BYTES_MAX, KEY_BYTES_MAX, LABEL_BYTES_MAX, METADATA_BYTES_MAX } from '../limits.ts';
import { PROPERTIES_MAX, REPLICATE_TO_MAX } from '../limits.ts';
import type { Uint64 } from '../proto-reader.ts';

/** What a producer says about one message. */
export interface Message {
  readonly value: Uint8Array;
  /** The message has no value at all, which differs from an empty one. */
  readonly nullValue: boolean;
  readonly key: string | undefined;
  /** A key that is not text. A message has this or `key`, never both. */
  readonly binaryKey: Uint8Array | undefined;
  readonly orderingKey: Uint8Array | undefined;
  readonly properties: Readonly<Record<string, string>>;
  /** 0 if there is none. */
  readonly eventTimeMs: Uint64;
  readonly sequenceId: Uint64;
  readonly schemaVersion: Uint8Array | undefined;
  /** The shared modes hold it back until then. Undefined or 0 if it is not delayed. */
  readonly deliverAtMs?: Uint64 | undefined;
  /** If it lists any, no other cluster gets the message. `LOCAL_ONLY` keeps it in its own. */
  readonly replicateTo?: readonly string[] | undefined;
}

/** A message as it comes out of an entry. Its bytes are views of the entry, or of its decompressed payload. */
export interface StoredMessage extends Message {
  readonly value: Buffer;
  readonly binaryKey: Buffer | undefined;
  readonly orderingKey: Buffer | undefined;
  readonly schemaVersion: Buffer | undefined;
  readonly producerName: string;
  readonly publishTimeMs: Uint64;
  /** The cluster that it was published in, if that is another. */
  readonly replicatedFrom?: string | undefined;
  /** Compaction has removed it from its batch. It only keeps the others' indexes right: pass over it. */
  readonly isCompactedOut?: true;
}

/** Covers the tags, lengths and numbers of a message's metadata. */
export const MESSAGE_FIXED_BYTES_MAX = 80;
const PROPERTY_OVERHEAD_BYTES_MAX = 15;
const CLUSTER_OVERHEAD_BYTES_MAX = 5;
/** Covers an entry's header and producer name. */
const ENTRY_OVERHEAD_BYTES_MAX = 1024;

/** At least the bytes that the message takes in an entry, and not many more. */
export function messageBytes(message: Message): number {
  const { value, key, binaryKey, orderingKey, schemaVersion, properties } = message;
  let bytes =
    MESSAGE_FIXED_BYTES_MAX + value.length + (orderingKey?.length ?? 0) + (schemaVersion?.length ?? 0);
  if (key !== undefined) bytes += Buffer.byteLength(key);
  if (binaryKey !== undefined) bytes += 4 * Math.ceil(binaryKey.length / 3);
  for (const name in properties) {
    bytes +=
      PROPERTY_OVERHEAD_BYTES_MAX + Buffer.byteLength(name) + Buffer.byteLength(properties[name] ?? '');
  }
  if (message.replicateTo)
    for (const cluster of message.replicateTo)
      bytes += CLUSTER_OVERHEAD_BYTES_MAX + Buffer.byteLength(cluster);
  return bytes;
}

/** Returns `messageBytes`, or throws if the message cannot be published, whole or else in chunks. */
export function checkMessage(message: Message, mayChunk = false): number {
  if (message.key !== undefined && message.binaryKey !== undefined) {
    throw new GemingaError('InvalidArgument', 'a message has a key or a binary key, not both');
  }
  if (message.nullValue && message.value.length > 0) {
    throw new GemingaError('InvalidArgument', 'a message has a value or is null, not both');
  }
  const bytes = messageBytes(message);
  const valueBytes = message.value.length;
  const valueBytesMax = mayChunk ? CHUNKED_BYTES_MAX : MESSAGE_BYTES_MAX;
  if (valueBytes > valueBytesMax) throw tooLarge(`${valueBytes} bytes`, valueBytesMax);
  // Most messages are too small to be past any of the other limits.
  if (bytes - valueBytes > LABEL_BYTES_MAX || message.replicateTo) checkMetadata(message, bytes - valueBytes);
  if (bytes - (mayChunk ? valueBytes : 0) > ENTRY_BYTES_MAX - ENTRY_OVERHEAD_BYTES_MAX) {
    throw tooLarge(`about ${bytes} bytes with its keys and properties`, MESSAGE_BYTES_MAX);
  }
  return bytes;
}

/** What `admitEntry` would say of the message's entry, even if it goes into a batch. */
function checkMetadata(message: Message, bytes: number): void {
  const { key = '', binaryKey, orderingKey, schemaVersion, properties, replicateTo = [] } = message;
  const keyBytes = binaryKey ? 4 * Math.ceil(binaryKey.length / 3) : Buffer.byteLength(key);
  checkLimit("the message's key", Math.max(keyBytes, orderingKey?.length ?? 0), 'bytes', KEY_BYTES_MAX);
  if (bytes > PROPERTIES_MAX * PROPERTY_OVERHEAD_BYTES_MAX)
    checkLimit('the message', Object.keys(properties).length, 'properties', PROPERTIES_MAX);
  checkLimit('the schema version', schemaVersion?.length ?? 0, 'bytes', LABEL_BYTES_MAX);
  checkLimit('the message', replicateTo.length, 'clusters to go to', REPLICATE_TO_MAX);
  for (const cluster of replicateTo)
    checkLimit("a cluster's name", Buffer.byteLength(cluster), 'bytes', LABEL_BYTES_MAX);
  checkLimit("the message's metadata", bytes + ENTRY_OVERHEAD_BYTES_MAX, 'bytes at most', METADATA_BYTES_MAX);
}

/** The sequence id that follows, wrapping around at 2^64. */
export function sequenceIdAfter(sequenceId: Uint64, steps = 1): Uint64 {
  if (typeof sequenceId === 'number' && sequenceId + steps <= Number.MAX_SAFE_INTEGER) {
    return sequenceId + steps;
  }
  const next = BigInt.asUintN(64, BigInt(sequenceId) + BigInt(steps));
  return next <= Number.MAX_SAFE_INTEGER ? Number(next) : next;
}

function tooLarge(size: string, bytesMax: number): GemingaError {
  return new GemingaError('MessageTooLarge', `the message has ${size}, and the limit is ${bytesMax}`);
}
