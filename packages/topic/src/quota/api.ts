import type { GemingaError, TopicName } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';

/** A topic's part in the quotas of its tenant and its namespace. What they do not limit is undefined. */
export interface TopicQuota {
  readonly publish: PublishQuota | undefined;
  readonly dispatch: Throttle | undefined;
  readonly storage: StorageQuota | undefined;
  /** The same object for as long as its seats are valid. */
  readonly connections: ConnectionQuota | undefined;
}

/** A rate. An entry passes whole while it allows, and what that overdraws is made up for by waiting. */
export interface Throttle {
  readonly allows: boolean;
  spend(messages: number, bytes: number): void;
  /** Calls `wake` once, in a later step. */
  whenAllowed(wake: () => void): void;
  forget(wake: () => void): void;
  /** It does not allow, or has yet to call `wake`. */
  holdsBack(wake: () => void): boolean;
}

export interface PublishQuota {
  readonly throttle: Throttle;
  /** The entries that wait for a rate, in all the tenant's topics. */
  readonly waiting: ByteBudget;
}

export interface StorageQuota {
  /** Why producers are to be kept out. Topics hear of a change as they do of one of policy. */
  readonly refusal: GemingaError | undefined;
  /** The same for the entries of other clusters, in a topic that spans so many. */
  refusalOfPeers(clusterCount: number): GemingaError | undefined;
  holds(topic: TopicName, bytes: number): void;
}

/** `identity` is what a client would come back as after a move. It is undefined for one that lives for one call. */
export interface ConnectionQuota {
  /** Rejects with `QuotaExceeded` if there is no room. */
  admit(topic: TopicName, identity: string | undefined): Promise<Seat>;
  /** For a client that is there already. */
  adopt(topic: TopicName, identity: string | undefined): Seat;
}

export interface Seat {
  /** The seat of a client that is expected back is kept for it for a while. */
  leave(isExpectedBack: boolean): void;
  /** The opening has failed. If the seat had been kept for this client, it still is. */
  giveBack(): void;
}
