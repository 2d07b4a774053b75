import { entryKeyOf, entryOf, MessageId } from './message-id.ts';

/** A delivered batch that is not fully acknowledged. */
interface Batch {
  readonly entry: MessageId;
  readonly size: number;
  readonly unacked: Uint8Array;
  unackedCount: number;
  /** Indexes that were acknowledged since the last request. */
  fresh: number[];
}

export interface AckFields {
  readonly ack: readonly MessageId[];
  readonly cumulativeAck: MessageId | undefined;
}

/** The acknowledgements that a receipt vouches for. */
export interface AckMark {
  readonly loggedCount: number;
  readonly cumulative: MessageId | undefined;
}

/**
 * One partition's acknowledgements, kept until a receipt says that they are durable so that a new call can repeat
 * them. The messages of a batch that is finished within one turn cost a single id.
 */
export class AckLog {
  private readonly batches = new Map<string, Batch>();
  private readonly touched = new Set<Batch>();
  /** Messages are mostly acknowledged in order, and this spares each a look-up. */
  private latest: Batch | undefined;
  private readonly log: MessageId[] = [];
  private sentCount = 0;
  private confirmedCount = 0;
  private cumulative: MessageId | undefined;
  private sentCumulative: MessageId | undefined;
  private confirmedCumulative: MessageId | undefined;

  get unconfirmedCount(): number {
    return this.log.length + this.touched.size + (this.cumulative === this.confirmedCumulative ? 0 : 1);
  }

  /** Takes the ids that one entry delivered. */
  delivered(messages: readonly { readonly id: MessageId }[]): void {
    const first = messages[0]?.id;
    if (first?.batchSize === undefined) return;
    const unacked = new Uint8Array(first.batchSize);
    for (const { id } of messages) unacked[id.batchIndex ?? 0] = 1;
    this.latest = {
      entry: entryOf(first),
      size: first.batchSize,
      unacked,
      unackedCount: messages.length,
      fresh: [],
    };
    this.batches.set(entryKeyOf(first), this.latest);
  }

  /** Undefined unless the id is in a batch that is being followed. */
  unackedCountIn(id: MessageId): number | undefined {
    return this.batchOf(id)?.unackedCount;
  }

  isKnownAcked(id: MessageId): boolean {
    if (this.cumulative !== undefined && MessageId.compare(id, this.cumulative) <= 0) return true;
    return this.batchOf(id)?.unacked[id.batchIndex ?? 0] === 0;
  }

  /** Stops following a batch that has gone back to the broker. */
  forget(id: MessageId): void {
    this.batches.delete(entryKeyOf(id));
    this.latest = undefined;
  }

  ack(id: MessageId): void {
    const batch = this.batchOf(id);
    if (batch === undefined || id.batchIndex === undefined) {
      this.log.push(id);
    } else if (batch.unacked[id.batchIndex] === 1) {
      batch.unacked[id.batchIndex] = 0;
      batch.fresh.push(id.batchIndex);
      this.touched.add(batch);
      if (--batch.unackedCount === 0) this.forget(id);
    }
  }

  ackThrough(id: MessageId): void {
    if (this.cumulative === undefined || MessageId.compare(id, this.cumulative) > 0) this.cumulative = id;
  }

  /** What the current call has not been told, and from now on counts as told. */
  takeUnsent(countMax: number): AckFields {
    for (const batch of this.touched) {
      const { entry, size, fresh } = batch;
      if (batch.unackedCount === 0) this.log.push(entry);
      else
        for (const index of fresh)
          this.log.push(new MessageId(entry.ledgerId, entry.entryId, index, size, entry.partition));
      batch.fresh = [];
    }
    this.touched.clear();
    const ack = this.log.slice(this.sentCount, this.sentCount + countMax);
    this.sentCount += ack.length;

    const cumulativeAck = this.cumulative === this.sentCumulative ? undefined : this.cumulative;
    this.sentCumulative = this.cumulative;
    if (cumulativeAck !== undefined) this.applyCumulative(cumulativeAck);
    return { ack, cumulativeAck };
  }

  /** All that has been taken so far. */
  mark(): AckMark {
    return { loggedCount: this.confirmedCount + this.sentCount, cumulative: this.sentCumulative };
  }

  confirm({ loggedCount, cumulative }: AckMark): void {
    const count = Math.max(0, loggedCount - this.confirmedCount);
    this.log.splice(0, count);
    this.sentCount -= count;
    this.confirmedCount += count;
    this.confirmedCumulative = cumulative;
  }

  /** Starts over for a new call, on which the broker delivers again whatever is unacknowledged. */
  rewind(): void {
    this.sentCount = 0;
    this.sentCumulative = this.confirmedCumulative;
    this.batches.clear();
    this.latest = undefined;
  }

  private applyCumulative(through: MessageId): void {
    for (const batch of this.batches.values()) {
      const order = MessageId.compare(batch.entry, entryOf(through));
      if (order > 0) continue;
      batch.unacked.fill(0, 0, order < 0 ? batch.size : (through.batchIndex ?? batch.size) + 1);
      batch.unackedCount = batch.unacked.reduce((sum, flag) => sum + flag, 0);
      if (batch.unackedCount === 0) this.forget(batch.entry);
    }
  }

  private batchOf(id: MessageId): Batch | undefined {
    if (id.batchIndex === undefined) return undefined;
    const entry = this.latest?.entry;
    if (entry?.entryId !== id.entryId || entry.ledgerId !== id.ledgerId) {
      this.latest = this.batches.get(entryKeyOf(id));
    }
    return this.latest;
  }
}
