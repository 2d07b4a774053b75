import { type Clock, oncePerTurn } from '@geminga/runtime';
import Denque from 'denque';

const DELIVERY_WRITES_PER_TURN = 32;
/** What has waited this long is written, however many writes that makes. */
const WAIT_MS_MAX = 100;

export interface Flushable {
  flush(): void;
}

/**
 * Says when a door's connections write. Answers leave at the end of their turn, since clients wait for them.
 *
 * Deliveries do too, unless they are for very many connections. Those then take turns, and input is read in
 * between. A write costs as much as dozens of messages, so a busy broker makes fewer and fuller ones that way.
 * No timer is involved: a broker with nothing else to do works through the line at once.
 */
export class FlushQueue {
  private urgent: Flushable[] = [];
  private readonly line = new Denque<{ readonly link: Flushable; readonly sinceMs: number }>();
  private readonly runSoon: () => void;

  constructor(private readonly clock: Clock) {
    this.runSoon = oncePerTurn(clock, () => this.run());
  }

  thisTurn(link: Flushable): void {
    this.urgent.push(link);
    this.runSoon();
  }

  inTurn(link: Flushable): void {
    this.line.push({ link, sinceMs: this.clock.monotonic() });
    this.runSoon();
  }

  private run(): void {
    const { urgent, line } = this;
    // Those that join the line meanwhile are for a later turn, or a backlog could keep this one going.
    const waitingCount = line.length;
    this.urgent = [];
    for (const link of urgent) link.flush();
    const overdueMs = this.clock.monotonic() - WAIT_MS_MAX;
    for (let count = 0, next; count < waitingCount && (next = line.peekFront()); count++) {
      if (count >= DELIVERY_WRITES_PER_TURN && next.sinceMs > overdueMs) break;
      line.shift();
      next.link.flush();
    }
    if (!line.isEmpty()) this.runSoon();
  }
}
