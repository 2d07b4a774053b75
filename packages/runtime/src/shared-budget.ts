import { type Clock, oncePerTurn, type Timer } from './clock.ts';

/** A holder of less than this is never made to wait for what it holds itself. */
export const SMALL_SHARE_BYTES = 32 * 1024;
export const STALL_MS = 2000;
/** Stalls are counted in ticks, so that a pause of this process is held against nobody. */
const TICK_MS = 100;

/** A connection or a call. Neither method is called from within a method of its share. */
export interface Holder {
  /** It was refused room, and may ask again. */
  roomMade(): void;
  /** It has lost its share, and must let go of all that it holds. */
  evicted(): void;
  /** We are the cause of its making no progress. */
  isExcused?(): boolean;
  /** Evicting it would free nothing. */
  isPinned?(): boolean;
}

/**
 * Bytes that many connections hold, each of which has a limit of its own that is harmless only by itself.
 *
 * At half of `bytesMax` it is full, and holders wait for room. Those that have then made no progress for a while
 * are evicted, until the others can go on. What is on its way still arrives, so at `bytesMax` holders are evicted at
 * once. Either way the first to go are those that have held the most for the longest.
 */
export class SharedBudget {
  /** Only shares change it. */
  heldBytes = 0;
  /** How many times a holder began to wait, or was evicted. */
  waitCount = 0;
  readonly fullBytes: number;
  readonly shares = new Set<Share>();
  /** In the order that they came. */
  readonly waiting = new Set<Share>();
  /** The one that may finish what it is receiving though the budget is full. Otherwise none might ever. */
  finisher: Share | undefined;
  private timer: Timer | undefined;
  private isShedding = false;
  readonly wakeSoon: () => void;

  constructor(
    readonly bytesMax: number,
    private readonly clock: Clock,
  ) {
    this.fullBytes = bytesMax / 2;
    this.wakeSoon = oncePerTurn(clock, () => this.wake());
  }

  /** Up to here, those that are sent little at a time go on while the others wait. */
  get reserveEnd(): number {
    return this.fullBytes * 1.5;
  }

  open(holder: Holder): Share {
    const share = new Share(this, holder);
    this.shares.add(share);
    return share;
  }

  grewWhileFull(): void {
    this.timer ??= this.clock.after(TICK_MS, () => this.tick());
    if (this.heldBytes < this.bytesMax || this.isShedding) return;
    this.isShedding = true;
    // Before the next socket is read.
    queueMicrotask(() => {
      this.isShedding = false;
      if (this.heldBytes >= this.bytesMax) this.evict([...this.shares], this.bytesMax * 0.875);
    });
  }

  private wake(): void {
    for (const share of [...this.waiting]) {
      if (!share.isDue || !this.waiting.delete(share)) continue;
      share.holder.roomMade();
    }
  }

  private tick(): void {
    this.timer = undefined;
    if (this.heldBytes < this.fullBytes) return;
    this.grewWhileFull();
    const stalled: Share[] = [];
    for (const share of this.shares) {
      if (share.bytes === 0 || share.holder.isExcused?.()) share.standAside();
      else if (++share.idleTicks * TICK_MS >= STALL_MS) stalled.push(share);
    }
    if (this.waiting.size > 0) this.evict(stalled, this.fullBytes * 0.75);
  }

  private evict(candidates: Share[], targetBytes: number): void {
    const weight = ({ bytes, idleTicks }: Share): number => bytes * (1 + idleTicks);
    for (const share of candidates.sort((one, other) => weight(other) - weight(one))) {
      if (this.heldBytes < targetBytes) return;
      if (share.bytes === 0 || share.holder.isPinned?.()) continue;
      this.waitCount++;
      share.close();
      share.holder.evicted();
    }
  }
}

/** One holder's part of a budget. It is for bytes that are being received, or else for bytes that are to be sent. */
export class Share {
  bytes = 0;
  idleTicks = 0;
  isClosed = false;
  private isReceiving = false;
  /** The last entry that it was given was small. Until its first, nobody knows. */
  private isLight = false;

  constructor(
    private readonly budget: SharedBudget,
    readonly holder: Holder,
  ) {}

  /** Whether waiting is over. A receiver that is first in line takes the finisher's place by this. */
  get isDue(): boolean {
    const { budget } = this;
    if (budget.heldBytes < budget.fullBytes) return true;
    if (this.isReceiving) return (budget.finisher ??= this) === this;
    return this.isLight && budget.heldBytes < budget.reserveEnd;
  }

  /** Says how much it holds now. */
  hold(bytes: number): void {
    const growth = bytes - this.bytes;
    if (growth === 0 || this.isClosed) return;
    const { budget } = this;
    this.bytes = bytes;
    budget.heldBytes += growth;
    if (growth > 0) {
      if (budget.heldBytes >= budget.fullBytes) budget.grewWhileFull();
    } else if (budget.waiting.size > 0 && budget.heldBytes < budget.reserveEnd) {
      budget.wakeSoon();
    }
  }

  /** The same, when it has just been given an entry to send. */
  holdWith(entryBytes: number, bytes: number): void {
    this.isLight = entryBytes < SMALL_SHARE_BYTES;
    this.hold(bytes);
  }

  /** A whole frame has come in, or a write has gone out. */
  progressed(): void {
    this.idleTicks = 0;
    this.standAside();
  }

  /** It does not need the finisher's place now. */
  standAside(): void {
    const { budget } = this;
    if (budget.finisher !== this) return;
    budget.finisher = undefined;
    budget.wakeSoon();
  }

  /** Whether `bytes` can be set aside ahead of their arrival. */
  mayReserve(bytes: number): boolean {
    return this.budget.heldBytes + bytes <= this.budget.fullBytes / 2;
  }

  /** Whether to read more of an unfinished frame. After a no, `roomMade` follows. */
  mayReceive(): boolean {
    const { budget } = this;
    if (budget.heldBytes < budget.fullBytes || this.bytes < SMALL_SHARE_BYTES) return true;
    this.isReceiving = true;
    if (budget.finisher === this || (budget.waiting.size === 0 && this.isDue)) return true;
    return this.wait();
  }

  /**
   * Whether to queue more output. The less room is left, the less of it one holder may take. After a no, it is to
   * ask again when some of its own output has left, or at `roomMade`.
   */
  maySend(): boolean {
    const room = this.budget.fullBytes - this.budget.heldBytes;
    if (this.bytes >= SMALL_SHARE_BYTES) return this.bytes < room / 8;
    return room > 0 || this.isDue || this.wait();
  }

  close(): void {
    this.hold(0);
    this.isClosed = true;
    this.standAside();
    this.budget.waiting.delete(this);
    this.budget.shares.delete(this);
  }

  private wait(): false {
    const { budget } = this;
    if (this.isClosed || budget.waiting.has(this)) return false;
    budget.waiting.add(this);
    budget.waitCount++;
    return false;
  }
}
