import protobuf from 'protobufjs';
import { GemingaError } from '../errors.ts';
import { COMMAND_PARTS_MAX } from '../limits.ts';
import { protoPath } from '../proto-files.ts';
import { LENGTH_DELIMITED, tag, VARINT } from '../proto-reader.ts';
import { checkPartCount } from '../request-parts.ts';
import type { Command, CommandName, Commands } from './command-types.ts';

export const PROTOCOL_VERSION = 21;

/** The type number of each command, and its message in the `.proto` file. */
const COMMANDS: Record<CommandName, readonly [type: number, message: string]> = {
  connect: [2, 'Connect'],
  connected: [3, 'Connected'],
  subscribe: [4, 'Subscribe'],
  producer: [5, 'Producer'],
  sendError: [8, 'SendError'],
  flow: [11, 'Flow'],
  unsubscribe: [12, 'Unsubscribe'],
  success: [13, 'Success'],
  error: [14, 'Failure'],
  closeProducer: [15, 'CloseProducer'],
  closeConsumer: [16, 'ConsumerRequest'],
  producerSuccess: [17, 'ProducerSuccess'],
  ping: [18, 'Empty'],
  pong: [19, 'Empty'],
  redeliver: [20, 'Redeliver'],
  partitionedMetadata: [21, 'PartitionedMetadata'],
  partitionedMetadataResponse: [22, 'PartitionedMetadataResponse'],
  lookup: [23, 'Lookup'],
  lookupResponse: [24, 'LookupResponse'],
  consumerStats: [25, 'ConsumerStats'],
  consumerStatsResponse: [26, 'ConsumerStatsResponse'],
  reachedEndOfTopic: [27, 'ReachedEndOfTopic'],
  seek: [28, 'Seek'],
  lastMessageId: [29, 'ConsumerRequest'],
  lastMessageIdResponse: [30, 'LastMessageIdResponse'],
  activeConsumerChange: [31, 'ActiveConsumerChange'],
  topicsOfNamespace: [32, 'TopicsOfNamespace'],
  topicsOfNamespaceResponse: [33, 'TopicsOfNamespaceResponse'],
  getSchema: [34, 'GetSchema'],
  getSchemaResponse: [35, 'GetSchemaResponse'],
  authChallenge: [36, 'AuthChallenge'],
  authResponse: [37, 'AuthResponse'],
  ackResponse: [38, 'AckResponse'],
  getOrCreateSchema: [39, 'GetOrCreateSchema'],
  getOrCreateSchemaResponse: [40, 'GetOrCreateSchemaResponse'],
  newTransaction: [50, 'CoordinatorRequest'],
  newTransactionResponse: [51, 'TransactionFailure'],
  addPartition: [52, 'TransactionRequest'],
  addPartitionResponse: [53, 'TransactionFailure'],
  addSubscription: [54, 'TransactionRequest'],
  addSubscriptionResponse: [55, 'TransactionFailure'],
  endTransaction: [56, 'TransactionRequest'],
  endTransactionResponse: [57, 'TransactionFailure'],
  endOnPartition: [58, 'TransactionRequest'],
  endOnPartitionResponse: [59, 'TransactionFailure'],
  endOnSubscription: [60, 'TransactionRequest'],
  endOnSubscriptionResponse: [61, 'TransactionFailure'],
  coordinatorConnect: [62, 'CoordinatorRequest'],
  coordinatorConnectResponse: [63, 'Failure'],
  watchTopicList: [64, 'WatchTopicList'],
  watchTopicListSuccess: [65, 'WatchTopicListSuccess'],
  watchTopicUpdate: [66, 'WatchTopicUpdate'],
  watchTopicListClose: [67, 'WatchTopicListClose'],
};

const NAMES = new Map(Object.entries(COMMANDS).map(([name, [type]]) => [type, name as CommandName]));
const root = protobuf.loadSync(protoPath('pulsar/commands.proto')).resolveAll();

/** A whole frame. */
export function encodeCommand<Name extends CommandName>(name: Name, body: Commands[Name]): Buffer {
  const [type] = COMMANDS[name];
  const message = messageOf(name);
  const writer = protobuf.Writer.create().fixed32(0).fixed32(0);
  writer.uint32(tag(1, VARINT)).uint32(type).uint32(tag(type, LENGTH_DELIMITED)).fork();
  const frame = Buffer.from(message.encode(message.fromObject(body), writer).ldelim().finish());
  frame.writeUInt32BE(frame.length - 4, 0);
  frame.writeUInt32BE(frame.length - 8, 4);
  return frame;
}

export function decodeCommand(type: number, bytes: Uint8Array): Command {
  const name = NAMES.get(type);
  if (name === undefined) throw new GemingaError('Malformed', `command type ${type} is unknown`);
  const message = messageOf(name);
  try {
    checkPartCount(message, bytes, COMMAND_PARTS_MAX);
    const body = narrowed(message.toObject(message.decode(bytes), { longs: BigInt, enums: String }));
    return { name, body } as Command;
  } catch (cause) {
    throw new GemingaError('Malformed', `malformed ${name} command: ${GemingaError.from(cause).message}`, {
      cause,
    });
  }
}

function messageOf(name: CommandName): protobuf.Type {
  return root.lookupType(`pulsar.${COMMANDS[name][1]}`);
}

/** Turns 64-bit values into numbers wherever that is exact, and copies bytes out of the frame, which is reused. */
function narrowed(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (Array.isArray(value)) return value.map(narrowed);
  if (ArrayBuffer.isView(value)) return Buffer.from(value as Uint8Array);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, narrowed(field)]));
}
