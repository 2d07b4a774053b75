import Denque from 'denque';
import { OffsetSet } from '../offset-set.ts';
import type { Backlog, Dispatcher, Receiver } from './dispatcher.ts';

/** Sends entries lowest offset first, so what was given back comes before anything new. */
abstract class QueueDispatcher implements Dispatcher {
  private readonly givenBack = new OffsetSet();
  private firstUnsent = 0;

  constructor(private readonly backlog: Backlog) {}

  abstract join(receiver: Receiver): void;
  abstract leave(receiver: Receiver): void;
  abstract offer(receiver: Receiver): void;
  /** Who gets the next entry, if anyone is ready. */
  protected abstract nextReceiver(): Receiver | undefined;
  protected abstract turnTaken(): void;

  giveBack(offsets: OffsetSet): void {
    for (const [from, to] of offsets.ranges()) this.givenBack.add(from, to);
  }

  settle(from: number, to: number): void {
    this.givenBack.delete(from, to);
  }

  dispatch(): void {
    for (let receiver = this.nextReceiver(); receiver; receiver = this.nextReceiver()) {
      const offset = this.givenBack.first ?? this.backlog.next(this.firstUnsent);
      const entry = offset === undefined ? undefined : this.backlog.entryAt(offset);
      if (!entry) return;
      if (entry.offset < this.firstUnsent) this.givenBack.delete(entry.offset);
      else this.firstUnsent = entry.offset + 1;
      receiver.send(entry);
      this.turnTaken();
    }
  }
}

/** Exclusive and Failover: everything goes to the consumer that has been there longest. */
export class SingleActiveDispatcher extends QueueDispatcher {
  private readonly line: Receiver[] = [];

  join(receiver: Receiver): void {
    this.line.push(receiver);
    receiver.activeChanged(this.line.length === 1);
  }

  leave(receiver: Receiver): void {
    const position = this.line.indexOf(receiver);
    this.line.splice(position, 1);
    if (position === 0) this.line[0]?.activeChanged(true);
  }

  offer(): void {
    // The active consumer is asked afresh for each entry.
  }

  protected nextReceiver(): Receiver | undefined {
    return this.line[0]?.ready ? this.line[0] : undefined;
  }

  protected turnTaken(): void {
    // It keeps its turn.
  }
}

/** Shared: consumers take turns. One that is not ready drops out of the line until it is offered again. */
export class RoundRobinDispatcher extends QueueDispatcher {
  private readonly line = new Denque<Receiver>();
  private readonly inLine = new Set<Receiver>();

  join(receiver: Receiver): void {
    this.offer(receiver);
  }

  leave(receiver: Receiver): void {
    if (this.inLine.delete(receiver)) this.line.removeOne(this.line.toArray().indexOf(receiver));
  }

  offer(receiver: Receiver): void {
    if (this.inLine.has(receiver)) return;
    this.inLine.add(receiver);
    this.line.push(receiver);
  }

  protected nextReceiver(): Receiver | undefined {
    let receiver = this.line.peekFront();
    for (; receiver && !receiver.ready; receiver = this.line.peekFront()) {
      this.line.shift();
      this.inLine.delete(receiver);
    }
    return receiver;
  }

  protected turnTaken(): void {
    const receiver = this.line.shift();
    if (receiver) this.line.push(receiver);
  }
}
