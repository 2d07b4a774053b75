import { admitEntry, type GemingaError } from '@geminga/protocol';
import type { Producer, ProducerListener } from './api.ts';
import { HolderProbe } from './holder-probe.ts';
import type { Author, LogWriter } from './log/log-writer.ts';
import type { Meter } from './stats.ts';

/** One producer: it admits entries to the log, and passes on their fate. */
export class TopicProducer implements Producer, Author {
  private state: 'open' | 'draining' | 'ended' = 'open';
  private unconfirmedCount = 0;
  private readonly drainWaiters: (() => void)[] = [];
  private readonly liveness: HolderProbe;

  constructor(
    readonly name: string,
    private readonly listener: ProducerListener,
    private readonly log: Pick<LogWriter, 'append'>,
    readonly meter: Meter,
    private readonly freeName: () => void,
  ) {
    this.liveness = new HolderProbe(listener);
  }

  publish(entry: Buffer): void {
    // The client was or will be told that this producer has ended, and then sends the entry again.
    if (this.state !== 'open') return;
    const messageCount = admitEntry(entry);
    this.log.append(entry, messageCount, this);
    this.meter.add(messageCount, entry.length);
    this.unconfirmedCount++;
  }

  confirmed(ledgerId: number, firstEntryId: number, count: number): void {
    // An aborted topic ends its producers while their entries are still on the way.
    if (this.state === 'ended') return;
    this.unconfirmedCount -= count;
    this.listener.confirmed(ledgerId, firstEntryId, count);
    if (this.unconfirmedCount === 0) this.drained();
  }

  failed(reason: GemingaError): void {
    if (this.state === 'ended') return;
    this.stopTaking();
    this.state = 'ended';
    this.unconfirmedCount = 0;
    this.listener.closed(reason);
    this.drained();
  }

  probe(): Promise<void> {
    return this.liveness.ask();
  }

  stopTaking(): void {
    if (this.state !== 'open') return;
    this.state = 'draining';
    this.freeName();
    this.liveness.holderLeft();
  }

  async close(): Promise<void> {
    this.stopTaking();
    if (this.unconfirmedCount > 0) await new Promise<void>((resolve) => this.drainWaiters.push(resolve));
    this.state = 'ended';
  }

  private drained(): void {
    while (this.drainWaiters.length > 0) this.drainWaiters.pop()?.();
  }
}
