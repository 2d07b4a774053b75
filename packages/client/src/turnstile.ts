import Denque from 'denque';

interface Visitor {
  readonly begin: () => void;
  state: 'waiting' | 'inside' | 'gone';
}

/** Lets only so many in at a time, in the order in which they came. */
export class Turnstile {
  private readonly waiting = new Denque<Visitor>();
  private insideCount = 0;

  constructor(private readonly insideCountMax: number) {}

  /** Calls `begin` once there is room, but never at once. Returns what gives up the place, in the queue too. */
  enter(begin: () => void): () => void {
    const visitor: Visitor = { begin, state: 'waiting' };
    this.waiting.push(visitor);
    queueMicrotask(() => this.admit());
    return () => {
      if (visitor.state === 'inside') {
        this.insideCount--;
        queueMicrotask(() => this.admit());
      }
      visitor.state = 'gone';
    };
  }

  private admit(): void {
    while (this.insideCount < this.insideCountMax) {
      const visitor = this.waiting.shift();
      if (visitor === undefined) return;
      if (visitor.state === 'gone') continue;
      visitor.state = 'inside';
      this.insideCount++;
      visitor.begin();
    }
  }
}
