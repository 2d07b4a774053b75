import type { HashRange } from '../api.ts';
import type { StoredEntry } from '../log/block.ts';
import type { OffsetSet } from '../offset-set.ts';

/** A consumer, as far as dispatch is concerned. */
export interface Receiver {
  /** Empty if it has none. */
  readonly name: string;
  readonly priority: number;
  readonly keyRanges: readonly HashRange[] | undefined;
  /** It has permits, its connection has room, and it may hold more. */
  readonly ready: boolean;
  readonly held: { readonly isEmpty: boolean; take(): OffsetSet };
  send(entry: StoredEntry): void;
  activeChanged(active: boolean): void;
}

/**
 * A subscription's unacknowledged entries. It gives none while it reads from the bookies, or while a limit
 * holds the subscription back. `dispatch` is called when that is over.
 */
export interface Backlog {
  /** At least this many new entries can be taken one after another, with no limit in the way. */
  readonly stretch: number;
  /** The next entry that is due and has not been taken. */
  peek(): StoredEntry | undefined;
  /** Takes the entry that `peek` has just given. */
  take(offset: number): void;
  /** One that was taken before. */
  entryAt(offset: number): StoredEntry | undefined;
}

/**
 * Decides who gets which entry, and does no I/O. It lives while the subscription has consumers. Only `dispatch`
 * sends, and the subscription calls it after every event, so that no wake-up can be missed.
 */
export interface Dispatcher {
  /** It has yet to send an entry that it has taken from the backlog. */
  readonly hasWaiting: boolean;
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
