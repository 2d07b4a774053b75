import type { HashRange } from '../api.ts';
import type { Receiver } from './dispatcher.ts';

/** Where the waiting entries of a Key_Shared subscription are, at one moment. */
export interface KeySurvey {
  readonly members: ReadonlyMap<Receiver, { readonly queuedEntries: number; readonly isFull: boolean }>;
  readonly holders: ReadonlyMap<Receiver, KeyHolder>;
  readonly unownedEntries: number;
  readonly uncovered: readonly HashRange[];
  /** How many wait, if that is so many that no more are read. */
  readonly fullAtEntries: number | undefined;
}

/** A hash whose entries wait for the consumer that had it before. */
export interface BlockedKey {
  readonly receiver: Receiver;
  readonly waitingEntries: number;
  readonly sinceMs: number;
  readonly heldEntries: number;
  readonly isOfKey: (offset: number) => boolean;
}

/** Its key that has been waited for longest, but with the waiting entries of them all. */
export interface KeyHolder extends BlockedKey {
  readonly keyCount: number;
}

export function byHolder(keys: Iterable<BlockedKey>): Map<Receiver, KeyHolder> {
  const holders = new Map<Receiver, KeyHolder>();
  for (const key of keys) {
    const known = holders.get(key.receiver);
    holders.set(key.receiver, {
      ...(known && known.sinceMs <= key.sinceMs ? known : key),
      keyCount: (known?.keyCount ?? 0) + 1,
      waitingEntries: (known?.waitingEntries ?? 0) + key.waitingEntries,
    });
  }
  return holders;
}
