import { factsOf, isLastChunk } from '@geminga/protocol';
import { UNFINISHED_MESSAGES_MAX } from '../dispatch/shared-dispatcher.ts';
import type { StoredEntry } from '../log/block.ts';
import type { DeliveryTimer, Timed } from '../metrics/delivery-timer.ts';
import { deleteOffsets, OffsetSet, offsetsIn } from '../offset-set.ts';

/** At about 50 bytes each. Further batches count as one message. */
const WEIGHTS_MAX = 200_000;

export interface Tally {
  heldMessages: number;
}

/** What one consumer was sent, and has neither acknowledged nor given back. */
export class Holdings {
  messages = 0;
  private offsets = new OffsetSet();
  /** Of the entries that are not one message. Only a message's last chunk counts, or a limit could cut it short. */
  private readonly weights = new Map<number, number>();
  private unfinished: Map<string, number[]> | undefined;
  /** By the offset of its last chunk, the others of each whole message. */
  private earlierChunks: Map<number, number[]> | undefined;

  /** Without `tally`, which is its subscription's, it counts entries instead of messages. */
  constructor(
    private readonly tally: Tally | undefined,
    private readonly owner?: Pick<Timed, 'takenBack'>,
  ) {}

  get isEmpty(): boolean {
    return this.offsets.isEmpty;
  }

  get entries(): number {
    return this.offsets.size;
  }

  get oldest(): number | undefined {
    return this.offsets.first;
  }

  get hasChunkedMessages(): boolean {
    return this.earlierChunks !== undefined && this.earlierChunks.size > 0;
  }

  /** Whether it holds all the offsets from `from` up to `to`. */
  covers(from: number, to: number): boolean {
    return this.offsets.nextAbsent(from) >= to;
  }

  /** Tells `timer` which of the offsets from `from` up to `to` it holds. */
  timeAcks(from: number, to: number, timer: DeliveryTimer): void {
    const { offsets } = this;
    for (let start = offsets.nextPresent(from); start < to;) {
      const end = Math.min(to, offsets.nextAbsent(start));
      timer.acknowledged(start, end);
      start = offsets.nextPresent(end);
    }
  }

  find(matches: (offset: number) => boolean): number | undefined {
    for (const offset of this.offsets) if (matches(offset)) return offset;
    return undefined;
  }

  earlierChunksOf(offset: number): readonly number[] | undefined {
    return this.earlierChunks?.get(offset);
  }

  add(stored: StoredEntry, messageCount: number): void {
    this.offsets.add(stored.offset);
    const weight = stored.isChunk ? this.addChunk(stored) : messageCount;
    if (!this.tally) return;
    const isWeighed = weight !== 1 && this.weights.size < WEIGHTS_MAX;
    if (isWeighed) this.weights.set(stored.offset, weight);
    this.count(this.tally, isWeighed ? weight : 1);
  }

  delete(from: number, to: number): void {
    if (this.tally) this.count(this.tally, -this.takeWeight(from, to));
    this.offsets.delete(from, to);
    if (this.earlierChunks) deleteOffsets(this.earlierChunks, from, to);
  }

  /** Removes those of `offsets` that it holds, or else all, and returns them. */
  take(offsets?: readonly number[]): OffsetSet {
    let taken = new OffsetSet();
    if (offsets) {
      for (const offset of offsets.flatMap((last) => [...(this.earlierChunksOf(last) ?? []), last]))
        if (this.offsets.has(offset)) taken.add(offset);
      for (const [from, to] of taken.ranges()) this.delete(from, to);
    } else {
      [taken, this.offsets] = [this.offsets, taken];
      if (this.tally) this.count(this.tally, -this.messages);
      this.weights.clear();
      this.unfinished = this.earlierChunks = undefined;
    }
    if (this.owner && !taken.isEmpty) (this.owner.takenBack ??= new OffsetSet()).addAll(taken);
    return taken;
  }

  private count(tally: Tally, messages: number): void {
    this.messages += messages;
    tally.heldMessages += messages;
  }

  private takeWeight(from: number, to: number): number {
    let weight = this.offsets.countIn(from, to);
    if (this.weights.size === 0) return weight;
    for (const offset of offsetsIn(this.weights, from, to)) {
      weight += (this.weights.get(offset) ?? 1) - 1;
      this.weights.delete(offset);
    }
    return weight;
  }

  /** Returns the chunk's weight. */
  private addChunk({ entry, offset }: StoredEntry): number {
    const { chunk } = factsOf(entry);
    if (!chunk) return 1;
    const unfinished = (this.unfinished ??= new Map<string, number[]>());
    const earlier = unfinished.get(chunk.uuid) ?? (chunk.index === 0 ? [] : undefined);
    if (isLastChunk(chunk)) {
      unfinished.delete(chunk.uuid);
      if (earlier && earlier.length >= chunk.index) (this.earlierChunks ??= new Map()).set(offset, earlier);
      return 1;
    }
    earlier?.push(offset);
    if (earlier) unfinished.set(chunk.uuid, earlier);
    if (unfinished.size > UNFINISHED_MESSAGES_MAX) unfinished.delete(unfinished.keys().next().value ?? '');
    return 0;
  }
}
