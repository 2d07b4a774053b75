import type { EntryId, PublishTime, StartPosition } from '../api.ts';
import type { CompactedView } from '../compaction/api.ts';
import type { TopicScope } from '../scope.ts';

/** Translates between public ids and offsets. `Chain` says what each method means. */
export interface Addresses {
  offsetOf(id: EntryId): number | undefined;
  offsetFrom(id: EntryId): number;
  idBefore(offset: number): EntryId | undefined;
}

export const BEFORE_EVERYTHING: EntryId = { ledgerId: -1, entryId: -1 };

/** The compacted view also knows ids from ledgers that have been trimmed. */
export function addressesIn({ chain }: TopicScope, compacted: CompactedView | undefined): Addresses {
  if (!compacted) return chain;
  return {
    offsetOf: (id) => chain.offsetOf(id) ?? compacted.offsetOf(id),
    offsetFrom(id) {
      const inView = compacted.offsetFrom(id);
      return (
        chain.offsetOf(id) ?? Math.min(chain.offsetFrom(id), inView < compacted.horizon ? inView : Infinity)
      );
    },
    idBefore(offset) {
      const [held, kept] = [chain.idBefore(offset), compacted.idBefore(offset)];
      return kept && kept.ledgerId > (held?.ledgerId ?? -1) ? kept : held;
    },
  };
}

/** A position whose time, if it was one, has been looked up. */
export type Located = Exclude<StartPosition, PublishTime> | { readonly offset: number };

export function isTime(position: StartPosition): position is PublishTime {
  return typeof position === 'object' && 'timeMs' in position;
}

export async function locate(
  scope: TopicScope,
  position: StartPosition,
  compacted: CompactedView | undefined,
): Promise<Located> {
  if (!isTime(position)) {
    if (typeof position === 'object') await compacted?.learn?.(position);
    return position;
  }
  const offset = await scope.search.firstPublishedFrom(position.timeMs);
  const isBeforeLog = compacted && offset <= scope.chain.nextHeld(0);
  return {
    offset: isBeforeLog ? await scope.search.firstKeptFrom(compacted, position.timeMs, offset) : offset,
  };
}

export function offsetAt(position: Located, addresses: Addresses, end: number): number {
  if (typeof position === 'string') return position === 'earliest' ? 0 : end;
  return 'offset' in position ? position.offset : addresses.offsetFrom(position);
}
