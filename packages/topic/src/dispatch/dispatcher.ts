import type { StoredEntry } from '../log/block.ts';
import type { OffsetSet } from '../offset-set.ts';

/** A consumer, as far as dispatch is concerned. */
export interface Receiver {
  /** It has permits, and its connection has room. */
  readonly ready: boolean;
  send(entry: StoredEntry): void;
  activeChanged(active: boolean): void;
}

/** A subscription's unacknowledged entries. */
export interface Backlog {
  /** The first at or after `from`, if the topic has one yet. */
  next(from: number): number | undefined;
  /** Undefined while the entry is being read from the bookies. `dispatch` is called when it has come. */
  entryAt(offset: number): StoredEntry | undefined;
}

/**
 * Decides who gets which entry, and does no I/O. It lives while the subscription has consumers. Only `dispatch`
 * sends, and the subscription calls it after every event, so that no wake-up can be missed.
 */
export interface Dispatcher {
  join(receiver: Receiver): void;
  /** The receiver has given back all that it held. */
  leave(receiver: Receiver): void;
  /** The receiver may have become ready. */
  offer(receiver: Receiver): void;
  /** Entries that were sent must be sent again. */
  giveBack(offsets: OffsetSet): void;
  /** The offsets from `from` up to `to` were acknowledged, whether or not they had been sent. */
  settle(from: number, to: number): void;
  dispatch(): void;
}
