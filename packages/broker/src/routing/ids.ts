import type { AckedRun, EntryId, StartPosition } from '@geminga/topic';
import type { EntryAck, Placed, Source } from './api.ts';

export function compareEntryIds(a: EntryId, b: EntryId): number {
  return a.ledgerId - b.ledgerId || a.entryId - b.entryId;
}

export function isEntryId(position: StartPosition): position is EntryId {
  return typeof position !== 'string' && 'ledgerId' in position;
}

export function isSameSource(a: Source, b: Source): boolean {
  return a.partition === b.partition && a.topic === b.topic;
}

export function sourceKeyOf({ topic, partition }: Source): string {
  return `${partition ?? ''}:${topic ?? ''}`;
}

/** Unique within a call. */
export function entryKeyOf(id: Placed<EntryId>): string {
  return `${id.ledgerId}:${id.entryId}:${sourceKeyOf(id)}`;
}

/** For the acknowledgements of one source. */
export function runsOf(acks: readonly EntryAck[]): AckedRun[] {
  const runs: { -readonly [Field in keyof AckedRun]: AckedRun[Field] }[] = [];
  let run: (typeof runs)[number] | undefined;
  for (const { id, unacked } of acks) {
    const { ledgerId, entryId } = id;
    // Where adding one changes nothing, nobody could count to the end of a run.
    const isExact = Number.isSafeInteger(entryId + 1);
    if (isExact && run?.ledgerId === ledgerId && run.entryId + run.count === entryId && !run.unacked) {
      run.count++;
      run.unacked = unacked;
    } else runs.push((run = { ledgerId, entryId, count: 1, unacked }));
  }
  return runs;
}

/** An id to keep. A delivery would keep its block of the cache alive. */
export function idOf({
  ledgerId,
  entryId,
  topic,
  partition,
  earlierChunks,
}: Placed<EntryId>): Placed<EntryId> {
  return { ledgerId, entryId, topic, partition, earlierChunks };
}
