import { endOffsetOf } from '../log/chain.ts';
import type { Link } from '../topic-record.ts';

/** How far a run has come, in reads of entries. A pass reads each new entry twice, and each kept one once. */
export class RunProgress {
  readsDone = 0;
  readsTotal = 0;

  /** The total is an estimate until the last pass has surveyed its entries. */
  expect(readsLeft: number): void {
    this.readsTotal = this.readsDone + readsLeft;
  }

  advance(reads: number): void {
    this.readsDone += reads;
  }
}

/** Ledgers can be missing from the middle, so this is not always the difference. */
export function entriesBetween(links: readonly Link[], from: number, end: number): number {
  return links.reduce(
    (sum, link) => sum + Math.max(0, Math.min(end, endOffsetOf(link)) - Math.max(from, link.firstOffset)),
    0,
  );
}
