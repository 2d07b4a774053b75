import { type BatchMask, countUnacked, intersectMasks, MASK_BYTES_MAX } from '@geminga/protocol';
import { deleteOffsets, OffsetSet } from '../offset-set.ts';

/** Redeliveries are counted for this many entries at a time, at about 50 bytes each. */
const REDELIVERY_COUNTS_MAX = 500_000;
/** That of a batch of Pulsar's default size. It costs no more than the place that holds it. */
const SMALL_MASK_BYTES_MAX = 128;

/** What a subscription has besides its position. */
export interface CursorDetails {
  readonly properties: Readonly<Record<string, string>>;
  /** Since when it has had no consumer. 0 unless policy makes that matter. */
  readonly idleSinceMs: number;
  readonly seekCount: number;
  /** Undefined unless it is replicated. */
  readonly replica?: ReplicaDetails | undefined;
}

export interface ReplicaDetails {
  /** Random, and not 0. It is another each time that the subscription is created, or made a replicated one. */
  readonly life: number;
  /** The life of the subscription in another cluster that had this one created, or 0. */
  readonly copyOf: number;
  /** False for a copy that no consumer or administrator has asked for yet. */
  readonly isUsed: boolean;
}

export const NO_DETAILS: CursorDetails = { properties: {}, idleSinceMs: 0, seekCount: 0 };

/** Changes to a cursor. Applying them again changes nothing. */
export interface Acks {
  readonly whole: OffsetSet;
  readonly partial: ReadonlyMap<number, BatchMask>;
  readonly redeliveryCounts: ReadonlyMap<number, number>;
  /** Undefined if they are as before. */
  readonly details: CursorDetails | undefined;
}

const NONE: ReadonlyMap<number, never> = new Map<number, never>();

/** Most cursors never need the maps, and a broker may have 100,000 cursors. */
class AckState implements Acks {
  readonly whole = new OffsetSet();
  details: CursorDetails | undefined;
  private masks: Map<number, BatchMask> | undefined;
  private counts: Map<number, number> | undefined;

  get partial(): ReadonlyMap<number, BatchMask> {
    return this.masks ?? NONE;
  }

  get redeliveryCounts(): ReadonlyMap<number, number> {
    return this.counts ?? NONE;
  }

  unackedOf(offset: number): BatchMask | undefined {
    return this.masks?.get(offset);
  }

  redeliveryCountOf(offset: number): number {
    return this.counts?.get(offset) ?? 0;
  }

  ack(from: number, to: number): void {
    this.whole.add(from, to);
    this.masks &&= without(this.masks, from, to);
    this.counts &&= without(this.counts, from, to);
  }

  setUnacked(offset: number, unacked: BatchMask): void {
    (this.masks ??= new Map()).set(offset, unacked);
  }

  setRedeliveryCount(offset: number, count: number): void {
    (this.counts ??= new Map()).set(offset, count);
  }
}

/** Undefined once it is empty. */
function without<Value>(map: Map<number, Value>, from: number, to: number): Map<number, Value> | undefined {
  deleteOffsets(map, from, to);
  return map.size > 0 ? map : undefined;
}

/** What one subscription has acknowledged, with no limit on the gaps. */
export class Cursor {
  private readonly state = new AckState();
  private changes: AckState | undefined;
  /** At least what the masks that are not small take. */
  private largeMaskBytes = 0;

  get details(): CursorDetails {
    return this.state.details ?? NO_DETAILS;
  }

  set details(details: CursorDetails) {
    this.state.details = this.unsaved.details = details;
  }

  /** Every offset below this one is acknowledged. */
  get floor(): number {
    return this.nextUnacked(0);
  }

  nextUnacked(from: number): number {
    return this.state.whole.nextAbsent(from);
  }

  /** Infinity if there is none. */
  nextAcked(from: number): number {
    return this.state.whole.nextPresent(from);
  }

  countUnacked(from: number, to: number): number {
    return to - from - this.state.whole.countIn(from, to);
  }

  covers(from: number, to: number): boolean {
    return this.nextUnacked(from) >= to;
  }

  /** What is left of a batch that is partly acknowledged. */
  unackedOf(offset: number): BatchMask | undefined {
    return this.state.unackedOf(offset);
  }

  /** Acknowledges the offsets from `from` up to `to`. */
  ack(from: number, to: number): void {
    this.state.ack(from, to);
    this.unsaved.ack(from, to);
  }

  redeliveryCountOf(offset: number): number {
    return this.state.redeliveryCountOf(offset);
  }

  countRedeliveries(offsets: Iterable<number>): void {
    for (const offset of offsets) {
      const count = this.redeliveryCountOf(offset) + 1;
      if (count === 1 && this.state.redeliveryCounts.size >= REDELIVERY_COUNTS_MAX) return;
      this.state.setRedeliveryCount(offset, count);
      this.unsaved.setRedeliveryCount(offset, count);
    }
  }

  /** Whether its masks stay within their budget after `ackPart`. */
  hasRoomFor(offset: number, unacked: BatchMask): boolean {
    const { length } = unacked;
    if (length <= SMALL_MASK_BYTES_MAX || this.largeMaskBytes + length <= MASK_BYTES_MAX) return true;
    // These add no mask, and are how room is made.
    if (this.unackedOf(offset) || this.isFinishedBy(offset, unacked)) return true;
    this.largeMaskBytes = 0;
    for (const mask of this.state.partial.values()) this.countMask(mask);
    return this.largeMaskBytes + length <= MASK_BYTES_MAX;
  }

  /** Whether `ackPart` would leave nothing of the entry. */
  isFinishedBy(offset: number, unacked: BatchMask): boolean {
    return this.state.whole.has(offset) || countUnacked(this.leftBy(offset, unacked)) === 0;
  }

  /** Acknowledges the messages that are clear in `unacked`, and with the last of them the entry. */
  ackPart(offset: number, unacked: BatchMask): void {
    if (this.state.whole.has(offset)) return;
    const left = this.leftBy(offset, unacked);
    if (countUnacked(left) === 0) {
      this.ack(offset, offset + 1);
    } else {
      if (!this.unackedOf(offset)) this.countMask(left);
      this.state.setUnacked(offset, left);
      this.unsaved.setUnacked(offset, left);
    }
  }

  /** Takes in changes that have been saved already. */
  apply(acks: Acks): void {
    const { state } = this;
    acks.whole.forEachRange((from, to) => state.ack(from, to));
    for (const [offset, unacked] of acks.partial) this.ackPart(offset, unacked);
    for (const [offset, count] of acks.redeliveryCounts) state.setRedeliveryCount(offset, count);
    if (acks.details) state.details = acks.details;
  }

  /** What has changed since this was last called. */
  takeUnsaved(): Acks {
    const { unsaved } = this;
    this.changes = undefined;
    return unsaved;
  }

  /** A live view of everything. */
  all(): Acks {
    return this.state;
  }

  private countMask({ length }: BatchMask): void {
    if (length > SMALL_MASK_BYTES_MAX) this.largeMaskBytes += length;
  }

  private leftBy(offset: number, unacked: BatchMask): BatchMask {
    return intersectMasks(unacked, this.unackedOf(offset) ?? unacked);
  }

  private get unsaved(): AckState {
    return (this.changes ??= new AckState());
  }
}
