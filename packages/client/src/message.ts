import { batchSizeOf, countUnacked, GemingaError, isUnacked, type Uint64 } from '@geminga/protocol';
import type { PackedEntry } from '@geminga/protocol/grpc';
import {
  checkMessage,
  openEntry,
  type Message as Sealable,
  type StoredMessage,
} from '@geminga/protocol/messages';
import { isUint8Array } from 'node:util/types';
import { checkInteger, invalid } from './checks.ts';
import { MessageId } from './message-id.ts';

/** A message to send. Its byte arrays must not change until the send has settled. */
export interface OutgoingMessage {
  /** Text is stored as UTF-8. Null means no value at all, which differs from an empty one. */
  readonly value: string | Uint8Array | null;
  /** Picks the partition. A key_shared subscription gives all messages with one key to one consumer, in order. */
  readonly key?: string | undefined;
  /** In place of `key`, for one that is not text. */
  readonly binaryKey?: Uint8Array | undefined;
  /** Takes the key's place in key_shared subscriptions. */
  readonly orderingKey?: string | Uint8Array | undefined;
  readonly properties?: Readonly<Record<string, string>> | undefined;
  /** When it happened, in milliseconds since the epoch. */
  readonly eventTimeMs?: number | undefined;
  /** By default, one more than the producer's previous message had, starting from 0. */
  readonly sequenceId?: number | bigint | undefined;
  /** Stored and delivered unchanged. */
  readonly schemaVersion?: Uint8Array | undefined;
}

/** A received message. Its buffers are views of a larger one: copy those that you keep for long. */
export interface Message {
  readonly id: MessageId;
  /** Undefined unless the consumer or reader is on a partitioned topic. */
  readonly partition: number | undefined;
  /** Empty if `nullValue` or `unreadable` is set. */
  readonly value: Buffer;
  readonly nullValue: boolean;
  readonly key: string | undefined;
  readonly binaryKey: Buffer | undefined;
  readonly orderingKey: Buffer | undefined;
  readonly properties: Readonly<Record<string, string>>;
  readonly eventTimeMs: number | undefined;
  readonly publishTimeMs: number;
  readonly producerName: string;
  /** A bigint only where a number would not be exact. */
  readonly sequenceId: number | bigint;
  readonly schemaVersion: Buffer | undefined;
  /** How often it has come back after a negative acknowledgement. */
  readonly redeliveryCount: number;
  /**
   * Set if the stored entry is encrypted or damaged. This message then stands for the whole entry, and has
   * nothing else but its id and redelivery count.
   */
  readonly unreadable: { readonly error: GemingaError; readonly entry: Buffer } | undefined;
}

const EMPTY = Buffer.alloc(0);
const NO_PROPERTIES = Object.freeze({});

const BLANK: StoredMessage = {
  value: EMPTY,
  nullValue: false,
  key: undefined,
  binaryKey: undefined,
  orderingKey: undefined,
  properties: NO_PROPERTIES,
  eventTimeMs: 0,
  sequenceId: 0,
  schemaVersion: undefined,
  producerName: '',
  publishTimeMs: 0,
};

/** What the message counts for in a producer's queue. Throws what `send` would refuse it with. */
export function measureMessage(message: OutgoingMessage): number {
  return checkMessage(toSealable(message, 0));
}

/** Checks the types too, because a wrong one from JavaScript would otherwise be stored as something else. */
export function toSealable(message: OutgoingMessage, nextSequenceId: Uint64): Sealable {
  const { value, key, binaryKey, orderingKey, properties, eventTimeMs, sequenceId, schemaVersion } = message;
  return {
    value: value === null ? EMPTY : encode('value', value),
    nullValue: value === null,
    key: key === undefined ? undefined : checkText('key', key),
    binaryKey: binaryKey === undefined ? undefined : checkBytes('binaryKey', binaryKey),
    orderingKey: orderingKey === undefined ? undefined : encode('orderingKey', orderingKey),
    properties: properties === undefined ? NO_PROPERTIES : copyProperties(properties),
    eventTimeMs: checkInteger('eventTimeMs', eventTimeMs ?? 0, 0, Number.MAX_SAFE_INTEGER),
    sequenceId: sequenceId === undefined ? nextSequenceId : checkSequenceId(sequenceId),
    schemaVersion: schemaVersion === undefined ? undefined : checkBytes('schemaVersion', schemaVersion),
  };
}

/** The messages that an entry delivers, and the permits that the broker charged for them. */
export function unpack(
  packed: PackedEntry,
  partition: number | undefined,
): { messages: Message[]; permits: number } {
  const { entry, batchMask, redeliveryCount } = packed;
  const ledgerId = Number(packed.ledgerId);
  const entryId = Number(packed.entryId);
  try {
    const { messages: stored, batchSize } = openEntry(entry);
    const messages: Message[] = [];
    let index = -1;
    for (const message of stored) {
      index++;
      if (batchMask !== undefined && !isUnacked(batchMask, index)) continue;
      const id = new MessageId(
        ledgerId,
        entryId,
        batchSize === undefined ? undefined : index,
        batchSize,
        partition,
      );
      messages.push(toMessage(message, id, redeliveryCount, undefined));
    }
    return { messages, permits: messages.length };
  } catch (cause) {
    const id = new MessageId(ledgerId, entryId, undefined, undefined, partition);
    const unreadable = { error: GemingaError.from(cause), entry };
    return {
      messages: [toMessage(BLANK, id, redeliveryCount, unreadable)],
      permits: batchMask === undefined ? (batchSizeOf(entry) ?? 1) : countUnacked(batchMask),
    };
  }
}

function toMessage(
  stored: StoredMessage,
  id: MessageId,
  redeliveryCount: number,
  unreadable: Message['unreadable'],
): Message {
  return {
    id,
    partition: id.partition,
    value: stored.value,
    nullValue: stored.nullValue,
    key: stored.key,
    binaryKey: stored.binaryKey,
    orderingKey: stored.orderingKey,
    properties: stored.properties,
    eventTimeMs: Number(stored.eventTimeMs) || undefined,
    publishTimeMs: Number(stored.publishTimeMs),
    producerName: stored.producerName,
    sequenceId: stored.sequenceId,
    schemaVersion: stored.schemaVersion,
    redeliveryCount,
    unreadable,
  };
}

function encode(name: string, value: unknown): Uint8Array {
  if (typeof value === 'string') return Buffer.from(value);
  if (isUint8Array(value)) return value;
  throw invalid(name, 'a string or a Uint8Array', value);
}

function checkBytes(name: string, value: unknown): Uint8Array {
  if (isUint8Array(value)) return value;
  throw invalid(name, 'a Uint8Array', value);
}

function checkText(name: string, value: unknown): string {
  if (typeof value === 'string') return value;
  throw invalid(name, 'a string', value);
}

function copyProperties(properties: unknown): Record<string, string> {
  if (typeof properties !== 'object' || properties === null || Symbol.iterator in properties) {
    throw invalid('properties', 'an object of strings', properties);
  }
  const copy: Record<string, unknown> = { ...properties };
  for (const name in copy) {
    if (typeof copy[name] !== 'string') throw invalid(`the property ${name}`, 'a string', copy[name]);
  }
  return copy as Record<string, string>;
}

function checkSequenceId(value: Uint64): Uint64 {
  if (typeof value !== 'bigint') return checkInteger('sequenceId', value, 0, Number.MAX_SAFE_INTEGER);
  if (BigInt.asUintN(64, value) === value) return value;
  throw invalid('sequenceId', 'an unsigned 64-bit integer', value);
}
