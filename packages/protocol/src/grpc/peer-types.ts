import type { ErrorDetail } from './messaging-types.ts';

/* The messages of geminga/v1/peer.proto as they are decoded. Brokers send only numbers that are exact. */

export interface WatchResponse {
  incarnation: string;
}

export interface Target {
  topic: string;
  role: string;
}

export interface EntryId {
  ledgerId: number;
  entryId: number;
}

export interface ProduceRequest {
  open?: { target?: Target; name: string };
  entries: Buffer[];
  alive: boolean;
}

export interface ProduceResponse {
  opened: boolean;
  confirmations: Confirmation[];
  probe: boolean;
}

export interface Confirmation {
  ledgerId: number;
  firstEntryId: number;
  count: number;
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
}

export interface Subscribe {
  target?: Target;
  subscription: string;
  consumerName?: string | undefined;
  mode: number;
  durable: boolean;
  latest?: boolean;
  startAt?: EntryId;
}

export interface Ack extends EntryId {
  unacked: Uint8Array | undefined;
  cumulative: boolean;
}

export interface Task {
  id: number;
  unsubscribe: boolean;
  force: boolean;
}

export interface ConsumeResponse {
  subscribed?: { ackedThrough?: EntryId | undefined } | undefined;
  active?: boolean | undefined;
  deliveries: Delivery[];
  outcomes: Outcome[];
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
  last?: (EntryId & { batchSize: number | undefined }) | undefined;
}
