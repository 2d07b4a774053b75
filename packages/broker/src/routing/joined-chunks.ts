import { type BatchMask, GemingaError } from '@geminga/protocol';
import { type Clock, oncePerTurn, type SharedBudget } from '@geminga/runtime';
import type { EntryId } from '@geminga/topic';
import { ackAll, type EntryAck, type Parcel, type Placed, type Source, type SubscriberSink } from './api.ts';
import { ChunkGuard } from './chunk-guard.ts';
import { ChunkJoiner, isChunk } from './chunk-joiner.ts';
import { isSameSource } from './ids.ts';
import { Layer } from './layer.ts';

/**
 * Makes a chunked message look like any other: it comes whole, costs one permit, and has one id. That id lists
 * the other chunks, so it can be acknowledged on any call and at any owner.
 */
export class JoinedChunks extends Layer {
  private readonly joiner: ChunkJoiner;
  /** The shared modes take no cumulative acknowledgement. */
  private readonly guard: ChunkGuard | undefined;
  private permitsOwed = 0;
  private useless: Placed<EntryId>[] = [];
  /** It waits a moment, since the topic is calling us. */
  private readonly settleSoon: () => void;

  constructor(sink: SubscriberSink, isInOrder: boolean, input: SharedBudget, clock: Clock) {
    super(sink);
    this.joiner = new ChunkJoiner(isInOrder, input, (reason) => sink.closed(reason));
    this.guard = isInOrder ? new ChunkGuard() : undefined;
    this.settleSoon = oncePerTurn(clock, () => this.settle());
  }

  override deliver(parcel: Parcel): void {
    if (!isChunk(parcel)) return this.pass(parcel);
    const joined = this.joiner.add(parcel);
    if (joined.kind === 'message') return this.pass(joined.parcel);
    if (joined.kind === 'useless') this.useless.push(...joined.ids);
    this.permitsOwed++;
    this.settleSoon();
  }

  override moved(source: Source): void {
    this.forget(source);
    super.moved(source);
  }

  override dropped(source: Source): void {
    this.forget(source);
    super.dropped(source);
  }

  override ack(id: Placed<EntryId>, unacked?: BatchMask): void {
    if (id.earlierChunks) for (const chunk of chunksOf(id)) super.ack(chunk);
    else super.ack(id, unacked);
  }

  ackAll(acks: readonly EntryAck[]): void {
    if (acks.some(({ id }) => id.earlierChunks)) for (const { id, unacked } of acks) this.ack(id, unacked);
    else ackAll(this.inner, acks);
  }

  override ackThrough(id: Placed<EntryId>, unacked?: BatchMask): void {
    const safe = this.guard?.split(id, this.joiner.earliestIn(id));
    if (!safe) return super.ackThrough(id, unacked);
    if (safe.through) super.ackThrough(safe.through);
    for (const earlier of safe.each) this.ack(earlier);
    this.ack(id, unacked);
  }

  override redeliver(ids: readonly Placed<EntryId>[]): void {
    super.redeliver(ids.flatMap(chunksOf));
  }

  override giveBack(ids: readonly Placed<EntryId>[]): void {
    super.giveBack(ids.flatMap(chunksOf));
  }

  protected release(): void {
    this.joiner.close();
    this.guard?.clear();
    this.useless = [];
    this.permitsOwed = 0;
  }

  private forget(source: Source): void {
    this.joiner.forget(source);
    this.guard?.forget(source);
    this.useless = this.useless.filter((id) => !isSameSource(id, source));
  }

  private pass(parcel: Parcel): void {
    this.guard?.delivered(parcel, this.joiner.earliestIn(parcel));
    this.sink.deliver(parcel);
  }

  private settle(): void {
    const { useless, permitsOwed } = this;
    this.useless = [];
    this.permitsOwed = 0;
    try {
      for (const id of useless) super.ack(id);
      if (permitsOwed > 0) this.grant(permitsOwed);
    } catch (error) {
      this.sink.closed(GemingaError.from(error));
    }
  }
}

function chunksOf(id: Placed<EntryId>): Placed<EntryId>[] {
  const { earlierChunks = [], topic, partition } = id;
  return [...earlierChunks.map((chunk) => ({ ...chunk, topic, partition })), id];
}
