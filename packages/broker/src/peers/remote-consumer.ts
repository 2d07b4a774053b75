import type { BatchMask, GemingaError } from '@geminga/protocol';
import { fromErrorDetail, type Init, type peer, peerService } from '@geminga/protocol/grpc';
import type { Share } from '@geminga/runtime';
import type { AckedRun, ConsumerSink, EntryId, StartPosition } from '@geminga/topic';
import type { OwnerConsumer } from '../routing/owner.ts';
import { RemoteCall, type Way } from './remote-call.ts';
import { ITEM_OVERHEAD_BYTES, toWireStart } from './wire.ts';

/** A window starts at this, and doubles while the sink keeps up. What is on its way cannot be made to wait. */
const WINDOW_BYTES_MIN = 64 * 1024;

type Draft = Omit<peer.ConsumeRequest, 'alive' | 'vanished' | 'arrivedBytes'> & {
  vanished?: boolean;
  arrivedBytes?: number;
};

export class RemoteConsumer
  extends RemoteCall<peer.ConsumeRequest, peer.ConsumeResponse>
  implements OwnerConsumer
{
  seekCount = 0;
  private draft: Draft | undefined;
  private readonly tasks = new Map<number, (failure: GemingaError | undefined) => void>();
  private taskCount = 0;
  /** Delivered, and not yet credited to the owner again. */
  private usedBytes = 0;
  /** What the owner has been credited and has not used, plus `usedBytes`. */
  windowBytes: number;
  private hasBackedUp = false;
  private isSuspended = false;
  /** What the owner still takes to be in transit. */
  private arrivedBytes = 0;
  /** It holds nothing, and only waits for room. */
  private readonly share: Share;
  private startedAfter: EntryId = { ledgerId: -1, entryId: -1 };

  constructor(
    way: Way,
    private readonly sink: ConsumerSink,
    private readonly windowBytesMax: number,
  ) {
    super(way, peerService.consume);
    this.windowBytes = Math.min(WINDOW_BYTES_MIN, windowBytesMax);
    this.share = way.output.open({ roomMade: () => this.reportArrivals(), evicted: () => undefined });
  }

  grant(permits: number): void {
    this.next.permits += permits;
    this.sendSoon();
  }

  suspend(): void {
    this.setSuspended(true);
  }

  /** It decides now: by the end of the turn, a partition at this broker may have filled the sink again. */
  resume(): void {
    const { usedBytes, windowBytes, hasBackedUp } = this;
    if (this.isSuspended && this.sink.writable) this.setSuspended(false);
    if (usedBytes < windowBytes / 4) return;
    this.hasBackedUp = !this.sink.writable;
    if (this.hasBackedUp) return;
    const wanted = hasBackedUp ? Math.max(WINDOW_BYTES_MIN, Math.ceil(windowBytes * 0.8)) : windowBytes * 2;
    this.windowBytes = Math.min(wanted, this.windowBytesMax);
    this.next.creditBytes += usedBytes + this.windowBytes - windowBytes;
    this.usedBytes = 0;
    this.sendSoon();
  }

  ack({ ledgerId, entryId }: EntryId, unacked?: BatchMask, cumulative = false): void {
    this.next.acks.push({ ledgerId, entryId, unacked, cumulative });
    this.queued(ITEM_OVERHEAD_BYTES + (unacked?.length ?? 0));
  }

  ackRuns(runs: readonly AckedRun[]): void {
    for (const { ledgerId, entryId, count, unacked } of runs) {
      for (let index = 0; index < count; index++)
        this.ack({ ledgerId, entryId: entryId + index }, index === count - 1 ? unacked : undefined);
    }
  }

  ackThrough(id: EntryId, unacked?: BatchMask): void {
    this.ack(id, unacked, true);
  }

  /** As it was when the consumer opened. */
  ackedThrough(): EntryId {
    return this.startedAfter;
  }

  redeliver(ids: readonly EntryId[]): void {
    this.list('redeliver', ids);
  }

  giveBack(ids: readonly EntryId[]): void {
    this.list('giveBack', ids);
  }

  flushAcks(): Promise<void> {
    return this.perform({ unsubscribe: false, force: false });
  }

  unsubscribe(force = false): Promise<void> {
    return this.perform({ unsubscribe: true, force });
  }

  seek(position: StartPosition, unacked?: BatchMask): Promise<void> {
    return this.perform({ unsubscribe: false, force: false, seek: { ...toWireStart(position), unacked } });
  }

  override close(hasVanished = false): Promise<void> {
    if (hasVanished) this.next.vanished = true;
    return super.close();
  }

  protected isGreeting({ subscribed }: peer.ConsumeResponse): boolean {
    return subscribed !== undefined;
  }

  protected receive(response: peer.ConsumeResponse): void {
    const { subscribed, active, deliveries, outcomes, reachedEnd, transitBytes } = response;
    this.startedAfter = subscribed?.ackedThrough ?? this.startedAfter;
    this.seekCount = subscribed?.seekCount ?? this.seekCount;
    for (const { taskId, error } of outcomes) {
      this.tasks.get(taskId)?.(error && fromErrorDetail(error));
      this.tasks.delete(taskId);
    }
    if (this.endReason) return;
    if (active !== undefined) this.sink.activeChanged(active);
    // A decoded message inherits its absent fields, which a copy of it would lack.
    for (const { ledgerId, entryId, entry, messageCount, redeliveryCount, unacked } of deliveries) {
      this.usedBytes += entry.length + ITEM_OVERHEAD_BYTES;
      this.sink.deliver({ ledgerId, entryId, entry, messageCount, redeliveryCount, unacked });
    }
    if (reachedEnd) this.sink.reachedEnd?.();
    this.arrivedBytes += transitBytes;
    this.reportArrivals();
    this.resume();
  }

  protected takeRequest(): Init<peer.ConsumeRequest> | undefined {
    const { draft } = this;
    this.draft = undefined;
    return draft;
  }

  protected finished(reason: GemingaError, wasRequested: boolean): void {
    for (const settle of this.tasks.values()) settle(reason);
    this.tasks.clear();
    this.share.close();
    if (!wasRequested) this.sink.closed(reason);
  }

  private get next(): Draft {
    return (this.draft ??= { acks: [], redeliver: [], giveBack: [], permits: 0, creditBytes: 0, tasks: [] });
  }

  private setSuspended(isSuspended: boolean): void {
    if (isSuspended === this.isSuspended) return;
    this.next.suspended = this.isSuspended = isSuspended;
    this.sendSoon();
  }

  /** It goes by the broker's room and not the sink's, or one deaf client would hold up all. */
  private reportArrivals(): void {
    if (this.arrivedBytes === 0 || !this.share.maySend()) return;
    this.next.arrivedBytes = (this.next.arrivedBytes ?? 0) + this.arrivedBytes;
    this.arrivedBytes = 0;
    this.sendSoon();
  }

  private list(field: 'redeliver' | 'giveBack', ids: readonly EntryId[]): void {
    for (const { ledgerId, entryId } of ids) {
      this.next[field].push({ ledgerId, entryId });
      this.queued(ITEM_OVERHEAD_BYTES);
    }
  }

  private perform(task: Omit<peer.Task, 'id'>): Promise<void> {
    if (this.endReason) return Promise.reject(this.endReason);
    return new Promise((resolve, reject) => {
      const id = this.taskCount++;
      this.tasks.set(id, (failure) => (failure ? reject(failure) : resolve()));
      this.next.tasks.push({ id, ...task });
      this.queued(ITEM_OVERHEAD_BYTES);
    });
  }
}
