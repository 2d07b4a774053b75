import type { Uint64 } from '../proto-reader.ts';

/*
 * The messages of geminga/v1/messaging.proto as they are decoded. That file says what they mean.
 * To encode one, any of its fields can be left out.
 */

/** Enums, in the order of their numbers. */
export const FORMATS = ['bytes', 'text', 'packed'] as const;
export const SUBSCRIPTION_MODES = ['exclusive', 'failover', 'shared', 'key_shared'] as const;
export const POSITIONS = ['unspecified', 'earliest', 'latest'] as const;
export const ROUTINGS = ['round_robin', 'single_partition'] as const;
export const KEY_HASHES = ['java_string', 'murmur3'] as const;
export const ACCESS_MODES = ['shared', 'exclusive', 'wait_for_exclusive', 'exclusive_with_fencing'] as const;

export const REQUEST_BYTES_MAX = 16 * 1024 * 1024;
export const REQUEST_MESSAGES_MAX = 10_000;
export { REQUEST_PARTS_MAX } from '../limits.ts';

export interface MessageId {
  ledgerId: Uint64;
  entryId: Uint64;
  batchIndex?: number | undefined;
  batchSize: number;
  partition?: number | undefined;
  topic?: string | undefined;
  firstChunk?: ChunkId | undefined;
  earlierChunks?: { ids: readonly ChunkId[] } | undefined;
}

export interface ChunkId {
  ledgerId: Uint64;
  entryId: Uint64;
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
  deliverAtMs?: Uint64 | undefined;
  deliverAfterMs?: Uint64 | undefined;
  replicateTo?: readonly string[] | undefined;
}

export interface ReceivedMessage extends Omit<Message, 'deliverAfterMs'> {
  id: MessageId;
  producerName: string;
  publishTimeMs: Uint64;
  redeliveryCount: number;
  replicatedFrom?: string | undefined;
  unreadable?: { error: ErrorDetail; entry: Buffer };
}

export interface PackedEntry {
  ledgerId: Uint64;
  entryId: Uint64;
  entry: Buffer;
  redeliveryCount: number;
  batchMask?: Uint8Array | undefined;
  partition?: number | undefined;
  topic?: string | undefined;
  earlierChunks?: MessageId['earlierChunks'];
}

export interface ErrorDetail {
  code: string;
  message: string;
}

export interface TopicSchema {
  type: number;
  definition: Uint8Array;
  properties: Record<string, string>;
}

/** What `OpenProducer` and `PublishRequest` share. */
export interface ProducerFields {
  topic: string;
  producerName: string;
  batching: boolean;
  compression: number;
  routing: number;
  keyHash: number;
  chunking: boolean;
  schema?: TopicSchema | undefined;
}

export interface OpenProducer extends ProducerFields {
  accessMode: number;
  epochs: Uint64[];
  metadata: Record<string, string>;
  initialSubscription: string;
}

export interface PublishRequest extends ProducerFields {
  messages: Message[];
}

export interface PublishResponse {
  ids: MessageId[];
  duplicates: number[];
}

export interface ProduceRequest {
  open?: OpenProducer;
  messages: Message[];
  entries: Buffer[];
}

export interface ProduceResponse {
  opened?: ProducerOpened;
  receipts: PublishReceipt[];
  waiting: boolean;
  entryBytesMax: number;
}

export interface ProducerOpened {
  producerName: string;
  lastSequenceId?: Uint64 | undefined;
  epochs: Uint64[];
  schemaVersion?: Buffer | undefined;
  entryBytesMax: number;
}

export interface PublishReceipt {
  id?: MessageId | undefined;
  error?: ErrorDetail;
  sequenceId: Uint64;
  duplicate: boolean;
}

export interface ConsumeRequest {
  subscribe?: Subscribe;
  ack: MessageId[];
  cumulativeAck?: MessageId | undefined;
  negativeAck: MessageId[];
  reconsumeLater: Reconsume[];
  deadLetter: ReceivedMessage[];
  giveBack: MessageId[];
  permits: number;
  seek?: Seek | undefined;
  unsubscribe?: { force: boolean } | undefined;
  requestId?: Uint64 | undefined;
  paused?: boolean | undefined;
}

export interface Reconsume {
  message?: ReceivedMessage;
  delayMs: Uint64;
  properties: Record<string, string>;
}

export interface Seek {
  position?: number;
  id?: MessageId;
  timeMs?: Uint64;
}

export interface Subscribe {
  topic: string;
  topics: string[];
  topicPattern: string;
  subscription: string;
  mode: number;
  initialPosition: number;
  startAt?: MessageId | undefined;
  startAtTimeMs?: Uint64 | undefined;
  consumerName: string;
  format: number;
  priority: number;
  keyRanges: { start: number; end: number }[];
  readCompacted: boolean;
  subscriptionProperties: Record<string, string>;
  metadata: Record<string, string>;
  schema?: TopicSchema | undefined;
  negativeAckDelay?: Backoff | undefined;
  ackTimeoutMs: number;
  deadLetter?: DeadLetterPolicy | undefined;
  topicMustExist: boolean;
  replicated: boolean;
}

export interface Backoff {
  minMs: number;
  maxMs: number;
  multiplier: number;
}

export interface DeadLetterPolicy {
  maxRedeliveries: number;
  deadLetterTopic: string;
  initialSubscription: string;
  retry: boolean;
  retryTopic: string;
  skipRetryTopic: boolean;
}

export interface ReadResponse {
  messages: ReceivedMessage[];
  entries: PackedEntry[];
  endOfTopic: boolean;
}

export interface ConsumeResponse extends ReadResponse {
  subscribed?: { seekCount?: Uint64 | undefined };
  active?: boolean;
  receipts: ConsumeReceipt[];
  moved: Source[];
}

export interface Source {
  topic?: string | undefined;
  partition?: number | undefined;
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
  startAtTimeMs?: Uint64;
  stopAtEnd: boolean;
  format: number;
  readCompacted: boolean;
  schema?: TopicSchema | undefined;
}

export interface GetLastMessageIdRequest {
  topic: string;
  readCompacted: boolean;
}

export interface GetLastMessageIdResponse {
  id?: MessageId | undefined;
  partitionIds: MessageId[];
}

export interface LookupRequest {
  topic: string;
  mayCreate: boolean;
  otherTopics: string[];
}

export interface LookupResponse {
  topic: string;
  partitions: number;
  owner: string;
  brokers: string[];
  otherOwners: string[];
}

export interface TopicPattern {
  pattern: string;
}

export interface MatchingTopics {
  topics: { topic: string; partitions: number }[];
}

export interface TopicSchemaRequest {
  topic: string;
  schemaVersion?: Buffer | undefined;
}

export interface TopicSchemaResponse {
  schema?: TopicSchema;
  schemaVersion: Buffer;
}
