import type { OffsetSet } from '../offset-set.ts';
import type { Backlog, Dispatcher, Receiver } from './dispatcher.ts';
import { SendQueue } from './send-queue.ts';

/**
 * Exclusive and Failover: everything goes to one consumer of the best priority. That is the one that has been
 * there longest, or on a partition, as in Pulsar, the one whose turn it is in the order of their names.
 */
export class SingleActiveDispatcher implements Dispatcher {
  private readonly receivers = new Set<Receiver>();
  private readonly queue: SendQueue;
  private active: Receiver | undefined;

  constructor(
    backlog: Backlog,
    private readonly partition: number | undefined,
  ) {
    this.queue = new SendQueue(backlog);
  }

  get hasWaiting(): boolean {
    return this.queue.givenBack.first !== undefined;
  }

  join(receiver: Receiver): void {
    this.receivers.add(receiver);
    this.elect();
    if (this.active !== receiver) receiver.activeChanged(false);
  }

  leave(receiver: Receiver): void {
    this.receivers.delete(receiver);
    if (this.active === receiver) this.active = undefined;
    this.elect();
  }

  offer(): void {
    // The active consumer is asked afresh for each entry.
  }

  giveBack(offsets: OffsetSet): void {
    this.queue.givenBack.addAll(offsets);
  }

  settle(from: number, to: number): void {
    this.queue.givenBack.delete(from, to);
  }

  dispatch(): void {
    for (let entry; this.active?.ready && (entry = this.queue.shift());) this.active.send(entry);
  }

  private elect(): void {
    const best = [...this.receivers].reduce((lowest, { priority }) => Math.min(lowest, priority), Infinity);
    const line = [...this.receivers].filter(({ priority }) => priority === best);
    if (this.partition !== undefined)
      line.sort((one, other) => Number(one.name > other.name) - Number(one.name < other.name));
    const chosen = line[(this.partition ?? 0) % line.length];
    if (chosen === this.active) return;
    this.active?.activeChanged(false);
    if (this.active) this.giveBack(this.active.held.take());
    this.active = chosen;
    chosen?.activeChanged(true);
  }
}
