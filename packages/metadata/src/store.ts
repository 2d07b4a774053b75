/**
 * The metadata store, with etcd's semantics. Every operation is linearizable, and a write is durable
 * before it resolves. Keys are compared as UTF-8 bytes.
 *
 * Failures are `GemingaError`s. A transaction that throws may still have been applied: read before retrying.
 */
export interface MetadataStore {
  get(key: string): Promise<Item | undefined>;
  /** The keys that start with `prefix`, in order. */
  list(prefix: string, page?: Page): Promise<Listing>;
  /** Writes `value` only if the key is at `revision`, which is 0 for a key that must not exist. */
  compareAndSwap(key: string, revision: number, value: Uint8Array): Promise<Outcome>;
  /** Applies all of `operations` under one revision if all of `conditions` hold, and otherwise none. */
  transact(conditions: readonly Condition[], operations: readonly Operation[]): Promise<Outcome>;
  /** Reports, in order, every change under `prefix` that has a revision above `afterRevision`. */
  watch(prefix: string, afterRevision: number, watcher: Watcher): Watch;
  /** Starts a lease that is renewed until it is revoked, or the store is closed or cannot be reached. */
  grantLease(ttlSeconds: number): Promise<Lease>;
  /** Ends a lease, whoever holds it, and deletes its keys. One that has ended already is no error. */
  revokeLease(id: string): Promise<void>;
  close(): Promise<void>;
}

/** etcd's default limit on the conditions, and on the operations, of one transaction. */
export const TRANSACTION_OPERATIONS_MAX = 128;

export interface Item {
  readonly key: string;
  readonly value: Uint8Array;
  readonly createRevision: number;
  /** The revision of the last write to this key. */
  readonly revision: number;
  readonly leaseId: string | undefined;
}

export interface Page {
  readonly afterKey?: string;
  readonly limit?: number;
}

export interface Listing {
  readonly items: readonly Item[];
  /** The store's revision when it was listed: watch from here to miss nothing. */
  readonly revision: number;
}

/** A missing key has both revisions at 0. */
export type Condition =
  | { readonly key: string; readonly revision: number }
  | { readonly key: string; readonly createRevision: number };

/** A transaction may write each key only once. */
export type Operation =
  | { readonly kind: 'put'; readonly key: string; readonly value: Uint8Array; readonly leaseId?: string }
  | { readonly kind: 'delete'; readonly key: string };

export interface Outcome {
  readonly applied: boolean;
  /**
   * The store's revision afterwards, which is the revision of every key that was written. Transactions on
   * different keys can share one.
   */
  readonly revision: number;
}

export type Change =
  | { readonly kind: 'put'; readonly item: Item }
  | { readonly kind: 'delete'; readonly key: string; readonly revision: number };

export interface Watcher {
  changed(changes: readonly Change[]): void;
  /** The store no longer has the history asked for, and the watch has ended. List again. */
  compacted(): void;
}

export interface Watch {
  cancel(): void;
}

export interface Lease {
  readonly id: string;
  /** Resolves as soon as the lease's keys can no longer be counted on. */
  readonly lost: Promise<void>;
}
