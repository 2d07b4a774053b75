import { toWireSchema } from '@geminga/protocol/grpc';
import { ENTRIES, SCHEMAS } from './samples.ts';

/* Sound requests for each door. None names an address, so none can make the server reach out. */

const topic = 'public/fuzz/t';
const namespace = 'public/fuzz';
const schema = toWireSchema(SCHEMAS[0]![0].info);
const pairs = [{ key: 'a', value: 'b' }];
const ids = { consumerId: 1, requestId: 7 };
const messageId = { ledgerId: 1, entryId: 0, batchIndex: 1, ackSet: [6] };
const subscribe = {
  ...ids,
  topic,
  subscription: 's',
  initialPosition: 'earliest',
  metadata: pairs,
  consumerEpoch: 0,
};

export const PULSAR_OPENINGS: [any, any][] = [
  [
    'producer',
    { topic, producerId: 1, requestId: 1, producerName: '', metadata: pairs, accessMode: 'shared' },
  ],
  ['subscribe', { ...subscribe, mode: 'shared', priorityLevel: 1, subscriptionProperties: pairs }],
  ['flow', { consumerId: 1, permits: 100 }],
];

export const PULSAR_COMMANDS: [any, any][] = [
  ...PULSAR_OPENINGS,
  ['connect', { clientVersion: 'Pulsar Go v0.20.0', protocolVersion: 21, features: { authRefresh: true } }],
  [
    'producer',
    {
      topic: `${topic}2`,
      producerId: 2,
      requestId: 2,
      accessMode: 'wait_for_exclusive',
      topicEpoch: 0,
      initialSubscriptionName: 'i',
    },
  ],
  [
    'subscribe',
    {
      ...subscribe,
      subscription: 'k',
      consumerId: 2,
      mode: 'key_shared',
      keyShared: { mode: 1, ranges: [{ from: 0, to: 99 }] },
    },
  ],
  [
    'subscribe',
    {
      ...subscribe,
      subscription: 'r',
      mode: 'exclusive',
      durable: false,
      startMessageId: messageId,
      rollbackSeconds: 0,
      readCompacted: true,
    },
  ],
  ['redeliver', { consumerId: 1, messageIds: [messageId], consumerEpoch: 1 }],
  ['seek', { ...ids, messageId }],
  ['seek', { ...ids, publishTimeMs: 5 }],
  ['lastMessageId', ids],
  ['consumerStats', ids],
  ['unsubscribe', { ...ids, force: true }],
  ['closeConsumer', ids],
  ['closeProducer', { producerId: 1, requestId: 3 }],
  ['lookup', { topic, requestId: 4 }],
  ['partitionedMetadata', { topic, requestId: 4, mayCreate: false }],
  ['topicsOfNamespace', { requestId: 5, namespace, pattern: `${topic}.*`, hash: 'h' }],
  ['watchTopicList', { requestId: 5, watcherId: 1, namespace, pattern: `${topic}.*` }],
  ['watchTopicListClose', { requestId: 5, watcherId: 1 }],
  ['getSchema', { requestId: 6, topic, schemaVersion: Buffer.alloc(8) }],
  ['getOrCreateSchema', { requestId: 6, topic: `${topic}3`, schema: { ...schema, properties: pairs } }],
  ['authResponse', { response: { method: 'none', data: Buffer.alloc(0) } }],
  ['newTransaction', { requestId: 8 }],
];

const message = {
  text: 'é',
  key: 'k',
  orderingKey: Buffer.of(1),
  properties: { a: 'b' },
  eventTimeMs: 5,
  sequenceId: 3,
};
const id = { ledgerId: 1, entryId: 0, batchIndex: 1, batchSize: 3 };
const chunked = {
  ledgerId: 1,
  entryId: 2,
  firstChunk: { ledgerId: 1, entryId: 1 },
  earlierChunks: { ids: [{ ledgerId: 1, entryId: 1 }] },
};

/** The first of each opens its call. */
export const PRODUCE: any[] = [
  {
    open: {
      topic,
      batching: true,
      compression: 1,
      chunking: true,
      accessMode: 0,
      epochs: [],
      metadata: { a: 'b' },
    },
  },
  { messages: [message, { value: Buffer.of(1), binaryKey: Buffer.of(2), nullValue: false }] },
  { messages: [{ ...message, deliverAfterMs: 1, replicateTo: ['test'], schemaVersion: Buffer.alloc(8) }] },
  { entries: ENTRIES.slice(0, 2) },
];

export const CONSUME: any[] = [
  {
    subscribe: {
      ...{ topic, subscription: 'g', mode: 2, initialPosition: 1, format: 1, priority: 0, ackTimeoutMs: 100 },
      negativeAckDelay: { minMs: 1, maxMs: 2, multiplier: 2 },
      deadLetter: { maxRedeliveries: 1 },
    },
    permits: 20,
  },
  {
    subscribe: {
      topicPattern: `${topic}\\d`,
      subscription: 'p',
      mode: 3,
      keyRanges: [{ start: 0, end: 9 }],
      format: 2,
    },
  },
  { ack: [id, { ledgerId: 1, entryId: 1, partition: 0, topic }], permits: 5, requestId: 1 },
  { ack: [id, chunked], negativeAck: [id], giveBack: [chunked], paused: false },
  { cumulativeAck: id, requestId: 2 },
  { deadLetter: [{ ...message, id }], requestId: 3 },
  { reconsumeLater: [{ message: { ...message, id }, delayMs: 1, properties: { c: 'd' } }], requestId: 3 },
  { seek: { id }, requestId: 4 },
  { seek: { timeMs: 5 }, requestId: 4 },
  { unsubscribe: { force: true }, requestId: 5 },
];

export const GRPC_CALLS: Record<string, any[]> = {
  produce: PRODUCE,
  consume: CONSUME,
  read: [
    { topic, position: 1, stopAtEnd: true, format: 1 },
    { topic, startAfter: id, stopAtEnd: true, readCompacted: true },
  ],
  publish: [
    { topic, messages: [message], batching: true, compression: 2 },
    { topic: `${topic}3`, messages: [message], schema },
  ],
  getLastMessageId: [{ topic, readCompacted: true }],
  lookup: [{ topic, mayCreate: false, otherTopics: [`${topic}2`] }],
  listTopics: [{ pattern: `${topic}.*` }],
  getSchema: [{ topic: `${topic}3`, schemaVersion: Buffer.alloc(8) }],
};

const T = `/admin/v2/persistent/${topic}`;
const definition = { type: 'AVRO', schema: schema.definition.toString(), properties: { a: 'b' } };

/** A method, the fixed start of a path, and its last part with a body. */
export const REST_CALLS: [string, string, { last: string; body?: unknown }][] = [
  [
    'PUT',
    `${T}/subscription/`,
    { last: 'h?replicated=false', body: { ledgerId: 1, entryId: 0, properties: { a: 'b' } } },
  ],
  ['PUT', `${T}/subscription/h/`, { last: 'properties', body: { a: 'b' } }],
  [
    'POST',
    `${T}/subscription/h/`,
    { last: 'resetcursor', body: { ledgerId: 1, entryId: 0, batchIndex: 1, excluded: true } },
  ],
  ['POST', `${T}/subscription/h/resetcursor/`, { last: '1700000000000' }],
  ['POST', `${T}/subscription/h/skip/`, { last: '2' }],
  ['GET', `${T}/subscription/h/position/`, { last: '2' }],
  ['GET', `${T}/examinemessage?initialPosition=latest&messagePosition=`, { last: '2' }],
  ['GET', `${T}/`, { last: 'stats' }],
  ['POST', `/admin/v2/schemas/${topic}4/`, { last: 'schema', body: definition }],
  ['GET', `/admin/v2/schemas/${topic}4/schema/`, { last: '0' }],
  ['POST', `${T}/`, { last: 'retention', body: { retentionTimeInMinutes: 5, retentionSizeInMB: 9 } }],
  [
    'POST',
    `${T}2/`,
    {
      last: 'dispatchRate',
      body: { dispatchThrottlingRateInMsg: 900, dispatchThrottlingRateInByte: -1, ratePeriodInSecond: 1 },
    },
  ],
];
