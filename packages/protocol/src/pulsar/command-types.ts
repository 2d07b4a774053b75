import type { Uint64 } from '../proto-reader.ts';

/* The shapes of `proto/pulsar/commands.proto`. A field that was not sent is undefined, whatever its default. */

export type ServerError =
  | 'UnknownError'
  | 'MetadataError'
  | 'PersistenceError'
  | 'AuthorizationError'
  | 'ConsumerBusy'
  | 'ServiceNotReady'
  | 'ChecksumError'
  | 'TopicNotFound'
  | 'ConsumerNotFound'
  | 'ProducerBusy'
  | 'InvalidTopicName'
  | 'NotAllowedError';

export interface MessageId {
  readonly ledgerId: Uint64;
  readonly entryId: Uint64;
  readonly partition?: number | undefined;
  readonly batchIndex?: number;
  readonly ackSet?: readonly Uint64[];
}

export interface Schema {
  readonly type?: number;
}

export interface Fault {
  readonly error: ServerError;
  readonly message: string;
}

export interface Request {
  readonly requestId: Uint64;
}

export interface ConsumerRequest extends Request {
  readonly consumerId: Uint64;
}

export interface ProducerRequest extends Request {
  readonly producerId: Uint64;
}

export interface ProducerCommand extends ProducerRequest {
  readonly topic: string;
  readonly producerName?: string;
  readonly schema?: Schema;
  readonly accessMode?: number;
  readonly initialSubscriptionName?: string;
}

export interface SubscribeCommand extends ConsumerRequest {
  readonly topic: string;
  readonly subscription: string;
  /** A number, or nothing, if it is none that we know. */
  readonly mode?: 'exclusive' | 'shared' | 'failover' | 'key_shared' | number;
  readonly consumerName?: string;
  readonly priorityLevel?: number;
  readonly durable?: boolean;
  readonly startMessageId?: MessageId;
  readonly schema?: Schema;
  readonly initialPosition?: 'latest' | 'earliest';
  readonly replicateSubscriptionState?: boolean;
  readonly forceTopicCreation?: boolean;
  readonly rollbackSeconds?: Uint64;
  readonly keyShared?: { readonly mode?: number };
  readonly subscriptionProperties?: readonly object[];
  readonly consumerEpoch?: Uint64;
}

type Failure = Request & Fault;

/** Every command that is coded by reflection, by its name in `COMMANDS`. */
export interface Commands {
  connect: {
    clientVersion: string;
    protocolVersion?: number;
    proxyToBrokerUrl?: string;
    proxyVersion?: string;
  };
  connected: { serverVersion: string; protocolVersion: number; maxMessageSize: number };
  ping: object;
  pong: object;
  success: Request;
  error: Failure;

  partitionedMetadata: Request & { topic: string };
  partitionedMetadataResponse: Request &
    ({ outcome: 'Success'; partitions: number } | ({ outcome: 'Failed' } & Fault));
  lookup: Request & { topic: string; listenerName?: string };
  lookupResponse: Request &
    (
      | { outcome: 'Connect'; brokerServiceUrl: string; authoritative: true; proxyThroughServiceUrl: boolean }
      | ({ outcome: 'Failed' } & Fault)
    );
  topicsOfNamespace: Request & { namespace: string; mode?: 'persistent' | 'nonPersistent' | 'all' };
  topicsOfNamespaceResponse: Request & { topics: readonly string[] };

  producer: ProducerCommand;
  producerSuccess: Request & { producerName: string; lastSequenceId: number; schemaVersion: Uint8Array };
  sendError: Fault & { producerId: Uint64; sequenceId: Uint64 };
  closeProducer: ProducerRequest;

  subscribe: SubscribeCommand;
  flow: { consumerId: Uint64; permits: number };
  redeliver: { consumerId: Uint64; messageIds?: readonly MessageId[]; consumerEpoch?: Uint64 };
  ackResponse: ConsumerRequest & Partial<Fault>;
  activeConsumerChange: { consumerId: Uint64; isActive: boolean };
  lastMessageId: ConsumerRequest;
  lastMessageIdResponse: Request & { lastMessageId: MessageId; markDeletePosition: MessageId };
  unsubscribe: ConsumerRequest & { force?: boolean };
  closeConsumer: ConsumerRequest;
  seek: ConsumerRequest & { messageId?: MessageId };

  consumerStats: Request;
  consumerStatsResponse: Failure;
  watchTopicList: Request;
  watchTopicListClose: Request;
  getSchema: Request;
  getSchemaResponse: Failure;
  getOrCreateSchema: Request & { schema?: Schema };
  getOrCreateSchemaResponse: Request & ({ schemaVersion: Uint8Array } | Fault);
  coordinatorConnect: Request;
  coordinatorConnectResponse: Failure;
  newTransaction: Request;
  newTransactionResponse: Failure;
}

export type CommandName = keyof Commands;

export type Command = { [Name in CommandName]: { name: Name; body: Commands[Name] } }[CommandName];
