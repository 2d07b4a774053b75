import { GemingaError } from '@geminga/protocol';
import { type Share, type SharedBudget, SMALL_SHARE_BYTES } from '@geminga/runtime';

/** Counts the entries that a call keeps outside its queue against a budget of all calls, while there are any. */
export class Stash {
  isClosed = false;
  private share: Share | undefined;

  /** @param evict Must let go of the entries, and end the call. */
  constructor(
    private readonly budget: SharedBudget,
    private readonly evict: (reason: GemingaError) => void,
  ) {}

  get bytes(): number {
    return this.share?.bytes ?? 0;
  }

  hold(bytes: number): void {
    if (bytes > 0 && !this.isClosed) return (this.share ??= this.budget.open(this)).hold(bytes);
    this.share?.close();
    this.share = undefined;
  }

  /** For what may be copied. Eviction would come too late when many calls get the same entry in one go. */
  makeRoomFor(bytes: number): boolean {
    const { heldBytes, bytesMax } = this.budget;
    if (!this.isClosed && heldBytes + bytes >= bytesMax) this.evicted();
    return !this.isClosed;
  }

  /** It is not stalled. */
  progressed(): void {
    this.share?.progressed();
  }

  close(): void {
    this.isClosed = true;
    this.hold(0);
  }

  roomMade(): void {
    // It never waits: what it counts is in memory already.
  }

  /** A little may wait for as long as it likes, since dropping it would help nobody. */
  isExcused(): boolean {
    return this.bytes < SMALL_SHARE_BYTES;
  }

  evicted(): void {
    this.close();
    const reason = 'the broker has no room for the messages that it keeps for this call; try again';
    this.evict(new GemingaError('Unavailable', reason));
  }
}
