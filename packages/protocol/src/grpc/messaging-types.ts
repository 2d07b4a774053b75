import type { Uint64 } from '../proto-reader.ts';

/*
 * The messages of geminga/v1/messaging.proto as they are decoded. That file says what they mean.
 * To encode one, any of its fields can be left out.
 */

/** Enums, in the order of their numbers. */
export const FORMATS = ['bytes', 'text', 'packed'] as const;
export const SUBSCRIPTION_MODES = ['exclusive', 'failover', 'shared', 'key_shared'] as const;
export const POSITIONS = ['unspecified', 'earliest', 'latest'] as const;

export const REQUEST_BYTES_MAX = 16 * 1024 * 1024;
export const REQUEST_MESSAGES_MAX = 10_000;
/** Messages, properties, entries and ids together. Two bytes make one, and decoded it takes over a hundred. */
export const REQUEST_PARTS_MAX = 500_000;

export interface MessageId {
  ledgerId: Uint64;
  entryId: Uint64;
  batchIndex?: number | undefined;
  batchSize: number;
  partition?: number | undefined;
}

export interface Message {
  value: Buffer;
  text: string;
  nullValue: boolean;
  key?: string | undefined;
  binaryKey?: Buffer | undefined;
  orderingKey?: Buffer | undefined;
  properties: Record<string, string>;
  eventTimeMs: Uint64;
  sequenceId?: Uint64 | undefined;
  schemaVersion?: Buffer | undefined;
}

export interface ReceivedMessage extends Message {
  id: MessageId;
  producerName: string;
  publishTimeMs: Uint64;
  redeliveryCount: number;
  unreadable?: { error: ErrorDetail; entry: Buffer };
}

export interface PackedEntry {
  ledgerId: Uint64;
  entryId: Uint64;
  entry: Buffer;
  redeliveryCount: number;
  batchMask?: Uint8Array | undefined;
  partition?: number | undefined;
}

export interface ErrorDetail {
  code: string;
  message: string;
}

export interface OpenProducer {
  topic: string;
  producerName: string;
  batching: boolean;
  compression: number;
}

export interface PublishRequest extends OpenProducer {
  messages: Message[];
}

export interface PublishResponse {
  ids: MessageId[];
}

export interface ProduceRequest {
  open?: OpenProducer;
  messages: Message[];
  entries: Buffer[];
}

export interface ProduceResponse {
  opened?: { producerName: string };
  receipts: PublishReceipt[];
}

export interface PublishReceipt {
  id?: MessageId;
  error?: ErrorDetail;
  sequenceId: Uint64;
}

export interface ConsumeRequest {
  subscribe?: Subscribe;
  ack: MessageId[];
  cumulativeAck?: MessageId | undefined;
  negativeAck: MessageId[];
  permits: number;
  unsubscribe?: { force: boolean } | undefined;
  requestId?: Uint64 | undefined;
  paused?: boolean | undefined;
}

export interface Subscribe {
  topic: string;
  subscription: string;
  mode: number;
  initialPosition: number;
  consumerName: string;
  format: number;
}

export interface ReadResponse {
  messages: ReceivedMessage[];
  entries: PackedEntry[];
}

export interface ConsumeResponse extends ReadResponse {
  subscribed?: object;
  active?: boolean;
  receipts: ConsumeReceipt[];
}

export interface ConsumeReceipt {
  requestId: Uint64;
  error?: ErrorDetail | undefined;
}

export interface ReadRequest {
  topic: string;
  position?: number;
  startAt?: MessageId;
  startAfter?: MessageId;
  stopAtEnd: boolean;
  format: number;
}

export interface GetLastMessageIdRequest {
  topic: string;
}

export interface GetLastMessageIdResponse {
  id?: MessageId | undefined;
  partitionIds: MessageId[];
}

export interface LookupRequest {
  topic: string;
}

export interface LookupResponse {
  topic: string;
  partitions: number;
  owner: string;
  brokers: string[];
}
