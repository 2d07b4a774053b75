import protobuf from 'protobufjs';
import { GemingaError } from '../errors.ts';
import { protoPath } from '../proto-files.ts';
import { LENGTH_DELIMITED, tag, VARINT } from '../proto-reader.ts';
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
  consumerStats: [25, 'AnyRequest'],
  consumerStatsResponse: [26, 'Failure'],
  seek: [28, 'Seek'],
  lastMessageId: [29, 'ConsumerRequest'],
  lastMessageIdResponse: [30, 'LastMessageIdResponse'],
  activeConsumerChange: [31, 'ActiveConsumerChange'],
  topicsOfNamespace: [32, 'TopicsOfNamespace'],
  topicsOfNamespaceResponse: [33, 'TopicsOfNamespaceResponse'],
  getSchema: [34, 'AnyRequest'],
  getSchemaResponse: [35, 'Failure'],
  ackResponse: [38, 'AckResponse'],
  getOrCreateSchema: [39, 'GetOrCreateSchema'],
  getOrCreateSchemaResponse: [40, 'GetOrCreateSchemaResponse'],
  newTransaction: [50, 'AnyRequest'],
  newTransactionResponse: [51, 'TransactionFailure'],
  coordinatorConnect: [62, 'AnyRequest'],
  coordinatorConnectResponse: [63, 'Failure'],
  watchTopicList: [64, 'AnyRequest'],
  watchTopicListClose: [67, 'AnyRequest'],
};

const NAMES = new Map(Object.entries(COMMANDS).map(([name, [type]]) => [type, name as CommandName]));
const root = protobuf.loadSync(protoPath('pulsar/commands.proto'));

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

/** Turns 64-bit values into numbers wherever that is exact, as the hand-written decoders do. */
function narrowed(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (Array.isArray(value)) return value.map(narrowed);
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, narrowed(field)]));
}
