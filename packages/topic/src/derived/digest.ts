import { factsOf } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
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
}

/**
 * What is derived from a topic's confirmed entries: deduplication marks and due times. It is saved with the
 * offset that it has reached, and a load replays the log from there.
 *
 * A topic that needs neither does not follow its log, and replays nothing. So before the first entry that
 * matters goes to the bookies, the state ledger must say that the log is being followed.
 */
export class Digest {
  isDeduplicating = false;
  /** Undefined until the topic first deduplicates. */
  marks: SequenceMarks | undefined;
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
    return this.reached === this.savedReached && this.marks?.isSaved !== false;
  }

  /** Those that are confirmed or on their way. */
  get delayedCount(): number {
    return this.delays.size + this.delayedInFlight;
  }

  setDeduplication(isOn: boolean): void {
    this.isDeduplicating = isOn;
    if (isOn) this.marks ??= new SequenceMarks();
    if (isOn || !this.marks) return;
    this.marks.clear();
    if (!this.marks.isSaved) this.saveInBackground();
  }

  /** Saves as it goes, so that a load which is interrupted need not start over. */
  async restore(records: readonly DigestRecord[], reader: Pick<LogReader, 'fetch'>): Promise<void> {
    if (records.length === 0) return;
    if (this.isDeduplicating) for (const { marks } of records) this.marks?.restore(marks);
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
    this.delayedInFlight = 0;
    if (this.hasAnnouncementFailed) this.isAnnounced = this.hasAnnouncementFailed = false;
  }

  maintain(isConnected: (producerName: string) => boolean): void {
    this.marks?.expire(this.clock.now(), isConnected);
    if (!this.isDeduplicating && this.delayedCount === 0) {
      this.reached = undefined;
      this.isAnnounced = false;
    }
    if (!this.isSaved) this.saveInBackground();
  }

  takeUnsaved(): DigestRecord | undefined {
    if (this.isSaved) return undefined;
    return this.record(this.marks?.takeUnsaved() ?? [], this.delays.takeUnsaved());
  }

  takeAll(): DigestRecord | undefined {
    const record = this.record(this.marks?.takeAll() ?? [], this.delays.takeAll());
    return record.replayFrom === undefined && record.marks.length === 0 ? undefined : record;
  }

  private get isSaveDue(): boolean {
    const unsavedEntries = (this.reached ?? 0) - (this.savedReached ?? this.reached ?? 0);
    return unsavedEntries >= SAVE_EVERY_ENTRIES || this.unsavedBytes >= SAVE_EVERY_BYTES;
  }

  private saveInBackground(): void {
    // A save reports its own failure, and is tried again.
    this.owner.saveDigest().catch(() => undefined);
  }

  private record(marks: readonly SavedMark[], delays: readonly Uint8Array[]): DigestRecord {
    this.savedReached = this.reached;
    this.unsavedBytes = 0;
    return { replayFrom: this.reached, marks, delays };
  }

  /** Returns how many of the block's entries are delayed ones. */
  private absorb(block: Block, event: 'stored' | 'replayed'): number {
    const nowMs = this.clock.now();
    let delayedCount = 0;
    for (let offset = block.firstOffset; offset < block.endOffset; offset++) {
      const isDelayed = block.isDelayed(offset);
      if (!isDelayed && !this.isDeduplicating) continue;
      const facts = factsOf(block.entryAt(offset).entry);
      if (this.isDeduplicating) this.marks?.[event](facts, nowMs);
      if (!isDelayed) continue;
      this.delays.add({ offset, dueMs: facts.deliverAtMs });
      delayedCount++;
    }
    this.reached = block.endOffset;
    this.unsavedBytes += block.run.bytes.length;
    return delayedCount;
  }
}
