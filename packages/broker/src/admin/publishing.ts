import {
  encodeSchemaVersion,
  GemingaError,
  partitionName,
  partitionOfKey,
  type TopicName,
} from '@geminga/protocol';
import type { AdminRequest, PublishedMessage } from '@geminga/protocol/admin';
import { checkMessage, EntryDraft, type Message } from '@geminga/protocol/messages';
import { randomName } from '@geminga/runtime';
import { BRIEF_PRODUCER_PREFIX, type EntryId } from '@geminga/topic';
import type { Encoded } from '../payloads/api.ts';
import { payloadDeskOf } from '../payloads/desk.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { countExisting } from './partitions.ts';

/** As much as the HTTP door takes. A producer is the way to send more. */
const VALUE_BYTES_MAX = 256 * 1024;

type Request = AdminRequest<'publishMessage'>;

export const publishMessage: Handler<'publishMessage'> = async (call, request) => {
  const { broker } = call;
  const topic = call.topic('produce', request.topic);
  const valueBytes = Buffer.byteLength(request.value);
  if (valueBytes > VALUE_BYTES_MAX) {
    throw new GemingaError(
      'MessageTooLarge',
      `the value has ${valueBytes} bytes, and this call takes ${VALUE_BYTES_MAX}: use a producer`,
    );
  }
  const partitions = await countExisting(call.metadata, topic);
  // Also where it is then forwarded, since a pair's key, which chooses the partition, is in its value.
  const message = await messageOf(call, topic, request);
  const producerName = BRIEF_PRODUCER_PREFIX + randomName(broker.options.random);
  const origin = { producerName, publishTimeMs: call.clock.now(), codec: undefined };
  const entry = new EntryDraft(message, checkMessage(message)).seal(origin);
  const piece = partitions === 0 ? topic : partitionName(topic, partitionOf(call, message, partitions));

  return call.onceAtOwnerWith(piece, 'publishMessage', request, async (_, unrepeatable) => {
    const { publishing } = await payloadDeskOf(broker);
    return publishing.run(topic.tenant, () => publish(call, piece, producerName, entry, unrepeatable));
  });
};

async function messageOf(call: AdminCall, topic: TopicName, request: Request): Promise<Message> {
  const { broker, principal } = call;
  const { value: text, key, properties = {} } = request;
  const latest = await broker.schemas.get(topic);
  const schema = latest?.type === 'NONE' ? undefined : latest;
  let encoded: Encoded = { value: Buffer.from(text) };
  if (!schema) await broker.admitProducerSchema(principal, topic.full, undefined);
  else if (schema.type !== 'STRING') {
    const { jobs, opening } = await payloadDeskOf(broker);
    encoded = await opening.run(topic.tenant, () => jobs.encode({ schema, text })).catch(asRefusal);
  }
  const { value, binaryKey } = encoded;
  if (binaryKey && key !== undefined) {
    throw new GemingaError(
      'InvalidArgument',
      "the schema takes the message's key from the value, so give no other",
    );
  }
  return {
    value: value ?? Buffer.alloc(0),
    nullValue: value === null,
    key,
    binaryKey: binaryKey && Buffer.from(binaryKey),
    orderingKey: undefined,
    properties,
    eventTimeMs: 0,
    sequenceId: 0,
    schemaVersion: schema && encodeSchemaVersion(schema.version),
  };
}

/** To the caller, `Timeout` would mean that the message may have been stored. */
function asRefusal(error: unknown): never {
  const { code, message } = GemingaError.from(error);
  throw code === 'Timeout'
    ? new GemingaError('InvalidArgument', `the value cannot be encoded: ${message}`)
    : error;
}

/** As the doors choose by default. */
function partitionOf({ broker }: AdminCall, { key, binaryKey }: Message, partitions: number): number {
  const text = binaryKey ? Buffer.from(binaryKey).toString('base64') : key;
  return text === undefined
    ? Math.floor(broker.options.random.next() * partitions)
    : partitionOfKey(text, partitions);
}

async function publish(
  { broker, principal }: AdminCall,
  piece: TopicName,
  name: string,
  entry: Buffer,
  unrepeatable: <T>(step: Promise<T>) => Promise<T>,
): Promise<PublishedMessage> {
  if (broker.publishBudget.exhausted) {
    throw new GemingaError('QueueFull', 'too many messages are waiting to be stored; try again shortly');
  }
  let settle: (fate: EntryId | GemingaError) => void = () => undefined;
  const fate = new Promise<EntryId>((resolve, reject) => {
    settle = (outcome) => (outcome instanceof GemingaError ? reject(outcome) : resolve(outcome));
  });
  // It can be ended while it opens, before anybody waits for this.
  fate.catch(() => undefined);
  const listener = {
    confirmed: (ledgerId: number, entryId: number) => settle({ ledgerId, entryId }),
    duplicated: () => settle(new GemingaError('Internal', `another producer was called ${name}`)),
    closed: (reason: GemingaError) => settle(reason),
  };
  const client = { address: principal.address };
  const producer = await broker.openProducer(principal, piece.full, { name, client }, listener, false);
  try {
    producer.publish(entry);
    const position = await unrepeatable(fate);
    return { topic: piece.full, position: piece.isPersistent ? position : undefined };
  } finally {
    await producer.close().catch(() => undefined);
  }
}
