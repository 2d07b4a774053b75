import { type EntryFacts, isLastChunk, type Uint64 } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import { BRIEF_PRODUCER_PREFIX } from '../api.ts';

/** How long a producer that has left is remembered. The first is Pulsar's default. */
const MEMORY_MS = 6 * 60 * 60 * 1000;
const BRIEF_MEMORY_MS = 60_000;
/** Of producers that have left. Each costs about 200 bytes. */
const MARKS_MAX = 100_000;
/** Saved as a name's time, it cancels what earlier records say of that name. */
const FORGOTTEN = 0;

export interface SavedMark {
  readonly producerName: string;
  readonly sequenceId: Uint64;
  /** When the producer was last known to be there. */
  readonly timeMs: number;
}

/** -1 where there is none. */
interface Mark {
  /** The highest sequence id that went to the log, and the highest of those that is durable. */
  accepted: Uint64;
  stored: Uint64;
  timeMs: number;
}

/**
 * Deduplication's memory: how far each producer name has got.
 *
 * It keeps a time of its own, which runs while the topic is loaded and goes on from the latest that was saved. By the
 * wall clock, a jump or a long outage would forget the very producers that are waiting to resend.
 */
export class SequenceMarks {
  private readonly marks = new Map<string, Mark>();
  private readonly unsaved = new Set<string>();
  /** Its time, less the monotonic clock's. */
  private originMs: number;

  constructor(private readonly clock: Clock) {
    this.originMs = clock.now() - clock.monotonic();
  }

  get nowMs(): number {
    return Math.round(this.originMs + this.clock.monotonic());
  }

  get isSaved(): boolean {
    return this.unsaved.size === 0;
  }

  lastStoredBy(producerName: string): Uint64 | undefined {
    const stored = this.marks.get(producerName)?.stored ?? -1;
    return stored < 0 ? undefined : stored;
  }

  hasInFlight(producerName: string): boolean {
    const mark = this.marks.get(producerName);
    return mark !== undefined && mark.accepted > mark.stored;
  }

  /**
   * False for a duplicate, whose original may still be in flight. A batch that is only partly old is taken, since
   * dropping it would lose the rest. All chunks of a message have one id, so only the last moves the mark.
   */
  accept({ producerName, lastSequenceId, chunk }: EntryFacts): boolean {
    const mark = this.markOf(producerName, this.nowMs);
    if (lastSequenceId <= mark.accepted) return false;
    if (!chunk || isLastChunk(chunk)) mark.accepted = lastSequenceId;
    return true;
  }

  stored({ producerName, lastSequenceId, chunk }: EntryFacts, nowMs: number): void {
    const mark = this.markOf(producerName, nowMs);
    if (lastSequenceId <= mark.stored || (chunk && !isLastChunk(chunk))) return;
    mark.stored = lastSequenceId;
    if (mark.accepted < lastSequenceId) mark.accepted = lastSequenceId;
    this.unsaved.add(producerName);
  }

  /** The same at a load. An id below the mark was stored because the name had been forgotten, so it counts. */
  replayed(facts: EntryFacts, nowMs: number): void {
    const mark = this.marks.get(facts.producerName);
    if (mark && facts.lastSequenceId <= mark.stored) this.forget(facts.producerName);
    this.stored(facts, nowMs);
  }

  /** What was in flight has failed, so its resending is no duplicate. */
  rollBack(): void {
    for (const mark of this.marks.values()) mark.accepted = mark.stored;
  }

  /** Forgets the producers that have been away for long, or for longest if there are too many. */
  expire(isConnected: (producerName: string) => boolean): void {
    const { nowMs } = this;
    const away: [string, Mark][] = [];
    for (const [name, mark] of this.marks) {
      const memoryMs = name.startsWith(BRIEF_PRODUCER_PREFIX) ? BRIEF_MEMORY_MS : MEMORY_MS;
      const idleMs = nowMs - mark.timeMs;
      if (isConnected(name) || mark.accepted > mark.stored) {
        // A quiet producer's time is saved now and then, or the next owner would take it for long gone.
        if (idleMs < memoryMs / 6) continue;
        mark.timeMs = nowMs;
        this.unsaved.add(name);
      } else if (idleMs >= memoryMs) this.forget(name);
      else if (memoryMs === MEMORY_MS) away.push([name, mark]);
    }
    if (away.length <= MARKS_MAX) return;
    away.sort(([, one], [, other]) => other.timeMs - one.timeMs);
    for (const [name] of away.slice(MARKS_MAX)) this.forget(name);
  }

  clear(): void {
    for (const name of this.marks.keys()) this.forget(name);
  }

  restore(saved: readonly SavedMark[]): void {
    for (const { producerName, sequenceId, timeMs } of saved) {
      if (timeMs === FORGOTTEN) this.marks.delete(producerName);
      else this.marks.set(producerName, { accepted: sequenceId, stored: sequenceId, timeMs });
    }
    const latestMs = saved.reduce((latest, { timeMs }) => Math.max(latest, timeMs), FORGOTTEN);
    if (latestMs !== FORGOTTEN) this.originMs = latestMs - this.clock.monotonic();
  }

  takeUnsaved(names: Iterable<string> = this.unsaved): SavedMark[] {
    const saved = [...names].map((producerName) => {
      const mark = this.marks.get(producerName);
      return mark && mark.stored >= 0
        ? { producerName, sequenceId: mark.stored, timeMs: mark.timeMs }
        : { producerName, sequenceId: 0, timeMs: FORGOTTEN };
    });
    this.unsaved.clear();
    return saved;
  }

  takeAll(): SavedMark[] {
    return this.takeUnsaved(this.marks.keys()).filter(({ timeMs }) => timeMs !== FORGOTTEN);
  }

  private forget(producerName: string): void {
    this.marks.delete(producerName);
    this.unsaved.add(producerName);
  }

  private markOf(producerName: string, nowMs: number): Mark {
    let mark = this.marks.get(producerName);
    if (!mark) this.marks.set(producerName, (mark = { accepted: -1, stored: -1, timeMs: nowMs }));
    mark.timeMs = nowMs;
    return mark;
  }
}
