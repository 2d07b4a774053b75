import type { Clock } from './clock.ts';

export interface TurnTaker {
  takeTurn(): void;
}

/**
 * Like `Clock.defer`, but only so many are served at the end of one turn of the event loop. The rest keep their
 * places while more input is read, so each finds more to do at once.
 */
export class TurnQueue {
  private waiting: TurnTaker[] = [];
  private isDue = false;

  constructor(
    private readonly clock: Clock,
    private readonly perTurnMax: number,
  ) {}

  add(taker: TurnTaker): void {
    this.waiting.push(taker);
    this.serveSoon();
  }

  private serveSoon(): void {
    if (!this.isDue) this.clock.defer(this.serve);
    this.isDue = true;
  }

  private readonly serve = (): void => {
    const served = this.waiting;
    this.waiting = served.splice(this.perTurnMax);
    this.isDue = false;
    if (this.waiting.length > 0) this.serveSoon();
    for (const taker of served) taker.takeTurn();
  };
}
