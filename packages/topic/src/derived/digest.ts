import { factsOf, type Origin, type OriginLog, originOf } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import { type OriginMark, OriginMarks } from '../geo/origin-marks.ts';
import type { Block } from '../log/block.ts';
import type { Chain } from '../log/chain.ts';
import type { LogReader } from '../log/log-reader.ts';
import type { Delays } from './delays.ts';
import { type SavedMark, SequenceMarks } from './sequence-marks.ts';

/** It is saved after this much of the log, which bounds what a load has to replay. */
const SAVE_EVERY_ENTRIES = 20_000;
const SAVE_EVERY_BYTES = 8 * 1024 * 1024;

export interface DigestRecord {
  /** The log from here on is not in the digest. Undefined says that nothing in it needs to be. */
  readonly replayFrom: number | undefined;
  readonly marks: readonly SavedMark[];
  readonly delays: readonly Uint8Array[];
  /** The last entry that is stored of each of other clusters' logs. */
  readonly origins: readonly Origin[];
}

/**
 * What is derived from a topic's confirmed entries: deduplication marks, due times, and how far other clusters'
 * logs have been copied. It is saved with the offset that it has reached, and a load replays the log from there.
 *
 * A topic that needs none of these does not follow its log, and replays nothing. So before the first entry that
 * matters goes to the bookies, the state ledger must say that the log is being followed.
 */
export class Digest {
  isDeduplicating = false;
  /** Undefined until the topic first deduplicates. */
  marks: SequenceMarks | undefined;
  isReplicated = false;
  /** Undefined until another cluster first sends to the topic. */
  origins: OriginMarks | undefined;
  /** Undefined while the log is not followed. */
  private reached: number | undefined;
  private savedReached: number | undefined;
  private unsavedBytes = 0;
  /** The state ledger is known to say that the log is followed, or is about to. */
  private isAnnounced = false;
  /** What waited for it is about to fail. Entries that come until then fail with those. */
  private hasAnnouncementFailed = false;
  private delayedInFlight = 0;

  constructor(
    private readonly clock: Clock,
    private readonly chain: Chain,
    readonly delays: Delays,
    private readonly owner: { saveDigest(): Promise<void> },
  ) {}

  get isSaved(): boolean {
    return (
      this.reached === this.savedReached && this.marks?.isSaved !== false && this.origins?.isSaved !== false
    );
  }

  /** Those that are confirmed or on their way. */
  get delayedCount(): number {
    return this.delays.size + this.delayedInFlight;
  }

  setDeduplication(isOn: boolean): void {
    this.isDeduplicating = isOn;
    if (isOn) this.marks ??= new SequenceMarks(this.clock);
    if (isOn || !this.marks) return;
    this.marks.clear();
    if (!this.marks.isSaved) this.saveInBackground();
  }

  markOf(log: OriginLog): OriginMark {
    return (this.origins ??= new OriginMarks()).of(log);
  }

  /** Saves as it goes, so that a load which is interrupted need not start over. */
  async restore(records: readonly DigestRecord[], reader: Pick<LogReader, 'fetch'>): Promise<void> {
    if (records.length === 0) return;
    if (this.isDeduplicating) this.marks?.restore(records.flatMap(({ marks }) => marks));
    for (const { origins } of records)
      if (origins.length > 0) (this.origins ??= new OriginMarks()).restore(origins);
    this.delays.restore(records.flatMap(({ delays }) => delays));
    for (const [from, to] of this.chain.gaps()) this.delays.forget(from, to);
    this.reached = this.savedReached = records.at(-1)?.replayFrom;
    if (this.reached === undefined) return;
    this.isAnnounced = true;
    for (let offset; (offset = this.chain.nextHeld(this.reached)) < this.chain.end;) {
      this.absorb(await reader.fetch(offset, this), 'replayed');
      // On a full disk, the topic must load all the same.
      if (this.isSaveDue) await this.owner.saveDigest().catch(() => undefined);
    }
    this.reached = this.chain.end;
  }

  /** An entry that matters is about to be appended. It must not leave before what this returns has resolved. */
  expect(isDelayed: boolean): Promise<void> | undefined {
    if (isDelayed) this.delayedInFlight++;
    if (this.isAnnounced) return undefined;
    this.isAnnounced = true;
    this.reached ??= this.chain.end;
    return this.owner.saveDigest().catch((error: unknown) => {
      this.hasAnnouncementFailed = true;
      throw error;
    });
  }

  /** Takes each block as it is confirmed. */
  confirmed(block: Block): void {
    if (this.reached === undefined) return;
    this.delayedInFlight -= this.absorb(block, 'stored');
    if (this.isSaveDue) this.saveInBackground();
  }

  /** Nothing that was in flight will be confirmed. */
  failed(): void {
    this.marks?.rollBack();
    this.origins?.rollBack();
    this.delayedInFlight = 0;
    if (this.hasAnnouncementFailed) this.isAnnounced = this.hasAnnouncementFailed = false;
  }

  maintain(isConnected: (producerName: string) => boolean): void {
    this.marks?.expire(isConnected);
    const awaitsCopies = this.origins !== undefined && (this.isReplicated || this.origins.hasInFlight);
    if (!this.isDeduplicating && this.delayedCount === 0 && !awaitsCopies) {
      this.reached = undefined;
      this.isAnnounced = false;
    }
    if (!this.isSaved) this.saveInBackground();
  }

  takeUnsaved(): DigestRecord | undefined {
    if (this.isSaved) return undefined;
    return this.record(
      this.marks?.takeUnsaved() ?? [],
      this.delays.takeUnsaved(),
      this.origins?.takeUnsaved() ?? [],
    );
  }

  takeAll(): DigestRecord | undefined {
    const record = this.record(
      this.marks?.takeAll() ?? [],
      this.delays.takeAll(),
      this.origins?.takeAll() ?? [],
    );
    const isEmpty = record.replayFrom === undefined && record.marks.length + record.origins.length === 0;
    return isEmpty ? undefined : record;
  }

  private get isSaveDue(): boolean {
    const unsavedEntries = (this.reached ?? 0) - (this.savedReached ?? this.reached ?? 0);
    return unsavedEntries >= SAVE_EVERY_ENTRIES || this.unsavedBytes >= SAVE_EVERY_BYTES;
  }

  private saveInBackground(): void {
    // A save reports its own failure, and is tried again.
    this.owner.saveDigest().catch(() => undefined);
  }

  private record(
    marks: readonly SavedMark[],
    delays: readonly Uint8Array[],
    origins: readonly Origin[],
  ): DigestRecord {
    this.savedReached = this.reached;
    this.unsavedBytes = 0;
    return { replayFrom: this.reached, marks, delays, origins };
  }

  /** Returns how many of the block's entries are delayed ones. */
  private absorb(block: Block, event: 'stored' | 'replayed'): number {
    const nowMs = this.marks?.nowMs ?? 0;
    let delayedCount = 0;
    for (let offset = block.firstOffset; offset < block.endOffset; offset++) {
      const isDelayed = block.isDelayed(offset);
      const origin = block.isReplicated(offset) ? originOf(block.entryAt(offset).entry) : undefined;
      if (origin) this.markOf(origin).store(origin);
      // Each cluster has producers of its own, whatever their names.
      const isMarked = this.isDeduplicating && !origin;
      if (!isDelayed && !isMarked) continue;
      const facts = factsOf(block.entryAt(offset).entry);
      if (isMarked) this.marks?.[event](facts, nowMs);
      if (!isDelayed) continue;
      this.delays.add({ offset, dueMs: facts.deliverAtMs });
      delayedCount++;
    }
    this.reached = block.endOffset;
    this.unsavedBytes += block.run.bytes.length;
    return delayedCount;
  }
}
