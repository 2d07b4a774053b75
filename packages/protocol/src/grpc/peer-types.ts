import type { Uint64 } from '../proto-reader.ts';
import type { ErrorDetail } from './messaging-types.ts';

/* The messages of geminga/v1/peer.proto as they are decoded. Only a sequence id can be too large to be exact. */

export interface WatchResponse {
  incarnation: string;
}

export interface Target {
  topic: string;
  readCompacted?: boolean;
}

export interface Client {
  address?: string | undefined;
  version?: string | undefined;
  metadata: Record<string, string>;
}

export interface EntryId {
  ledgerId: number;
  entryId: number;
}

export interface ProduceRequest {
  open?: OpenProducer;
  entries: Buffer[];
  alive: boolean;
}

export interface OpenProducer {
  target?: Target;
  name: string;
  initialSubscription?: string | undefined;
  accessMode: number;
  epoch?: number | undefined;
  client?: Client | undefined;
}

export interface ProduceResponse {
  opened: boolean;
  name: string;
  lastSequenceId?: Uint64 | undefined;
  epoch?: number | undefined;
  queued: boolean;
  paced?: boolean | undefined;
  confirmations: Confirmation[];
  probe: boolean;
}

export interface Confirmation {
  ledgerId: number;
  firstEntryId: number;
  count: number;
  duplicate: boolean;
  refusal?: ErrorDetail;
}

export interface ConsumeRequest {
  subscribe?: Subscribe;
  acks: Ack[];
  redeliver: EntryId[];
  giveBack: EntryId[];
  permits: number;
  creditBytes: number;
  tasks: Task[];
  alive: boolean;
  vanished: boolean;
  arrivedBytes: number;
  suspended?: boolean | undefined;
}

export interface Start {
  latest?: boolean;
  startAt?: EntryId;
  timeMs?: number;
}

export interface Subscribe extends Start {
  target?: Target;
  subscription: string;
  consumerName?: string | undefined;
  mode: number;
  durable: boolean;
  priority: number;
  keyRanges: { from: number; to: number }[];
  readCompacted: boolean;
  properties: Record<string, string>;
  client?: Client | undefined;
  topicMustExist: boolean;
  replicated: boolean;
}

export interface Ack extends EntryId {
  unacked: Uint8Array | undefined;
  cumulative: boolean;
}

export interface Task {
  id: number;
  unsubscribe: boolean;
  force: boolean;
  seek?: Start & { unacked?: Uint8Array | undefined };
}

export interface ConsumeResponse {
  subscribed?: { ackedThrough?: EntryId | undefined; seekCount: number } | undefined;
  active?: boolean | undefined;
  deliveries: Delivery[];
  outcomes: Outcome[];
  reachedEnd: boolean;
  transitBytes: number;
  probe: boolean;
}

export interface Delivery extends EntryId {
  entry: Buffer;
  messageCount: number;
  redeliveryCount: number;
  unacked: Uint8Array | undefined;
}

export interface Outcome {
  taskId: number;
  error?: ErrorDetail;
}

export interface GetLastMessageResponse {
  last?: (EntryId & { batchSize: number | undefined; batchIndex?: number | undefined }) | undefined;
}

export interface OffloadDemandsRequest {
  committer: string;
}

export interface OffloadDemands {
  demands: readonly OffloadDemand[];
}

export interface OffloadDemand {
  tableId: string;
  partition: number;
  position: number;
  end: number;
  floor: number;
  pendingBytes: number;
  hurriedAtMs: number;
}
