import type { BatchMask, GemingaError } from '@geminga/protocol';
import { type ByteBudget, invariant } from '@geminga/runtime';
import type { EntryId } from '@geminga/topic';
import type { Parcel, Placed, SeekTarget, Source, Subscriber, SubscriberSink } from './api.ts';

export type OpenSubscriber = (sink: SubscriberSink) => Promise<Subscriber>;

/** Sits between a subscriber and its sink, and passes everything on. A subclass adds one behaviour. */
export abstract class Layer implements Subscriber, SubscriberSink {
  budgets: readonly ByteBudget[] = [];
  private opened: Subscriber | undefined;

  constructor(protected readonly sink: SubscriberSink) {}

  /** Stops its timers and frees what it holds. It can be called again. */
  protected abstract release(): void;

  async open(openInner: OpenSubscriber): Promise<this> {
    this.opened = await openInner(this);
    this.budgets = [...this.budgets, ...this.opened.budgets];
    return this;
  }

  protected get inner(): Subscriber {
    invariant(this.opened, 'nothing is asked or delivered before the opening');
    return this.opened;
  }

  get seekCount(): number | undefined {
    return this.inner.seekCount;
  }

  grant(permits: number): void {
    this.inner.grant(permits);
  }

  resume(): void {
    this.inner.resume();
  }

  check(source: Source): void {
    this.inner.check?.(source);
  }

  ack(id: Placed<EntryId>, unacked?: BatchMask): void {
    this.inner.ack(id, unacked);
  }

  ackThrough(id: Placed<EntryId>, unacked?: BatchMask): void {
    this.inner.ackThrough(id, unacked);
  }

  flushAcks(): Promise<void> {
    return this.inner.flushAcks();
  }

  redeliver(ids: readonly Placed<EntryId>[]): void {
    this.inner.redeliver(ids);
  }

  giveBack(ids: readonly Placed<EntryId>[]): void {
    this.inner.giveBack(ids);
  }

  seek(target: SeekTarget): Promise<void> {
    return this.inner.seek(target);
  }

  unsubscribe(force: boolean): Promise<void> {
    return this.inner.unsubscribe(force);
  }

  close(): Promise<void> {
    this.release();
    // Another broker's deliveries can still arrive meanwhile.
    return this.inner.close().finally(() => this.release());
  }

  abandon(): void {
    this.release();
    this.inner.abandon();
  }

  get writable(): boolean {
    return this.sink.writable;
  }

  deliver(parcel: Parcel): void {
    this.sink.deliver(parcel);
  }

  activeChanged(isActive: boolean): void {
    this.sink.activeChanged(isActive);
  }

  moved(source: Source): void {
    this.sink.moved(source);
  }

  dropped(source: Source): void {
    this.sink.dropped?.(source);
  }

  reachedEnd(): void {
    this.sink.reachedEnd();
  }

  closed(reason: GemingaError): void {
    this.sink.closed(reason);
  }
}
