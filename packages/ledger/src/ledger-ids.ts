import { type MetadataStore, RecordKind } from '@geminga/metadata';
import { SerialQueue } from '@geminga/runtime';
import type { BookieDirectory } from './bookies.ts';

const counters = new RecordKind<{ readonly next: number }>('counters', 1);
const COUNTER = 'ledger-id';
/** Not 0, which protobuf's JSON form would leave out of a message id. */
const FIRST_ID = 1;
const BLOCK_IDS = 256;

/** Hands out ledger ids that were never used, claiming them from the metadata store a block at a time. */
export class LedgerIds {
  private readonly turns = new SerialQueue();
  private next = 0;
  private end = 0;

  constructor(
    private readonly metadata: MetadataStore,
    private readonly bookies: BookieDirectory,
  ) {}

  /** An id greater than `above`, which may have come from another broker's later block. */
  take(above: number): Promise<number> {
    return this.turns.run(async () => {
      while (this.next >= this.end || this.next <= above) await this.claimBlock(above);
      return this.next++;
    });
  }

  private async claimBlock(above: number): Promise<void> {
    const counter = await counters.get(this.metadata, COUNTER);
    // The counter goes back when metadata is restored from a backup. What the bookies have seen does not.
    const seen = [...this.bookies.all().values()].map(({ live }) => live?.highestLedgerId ?? -1);
    const first = Math.max(counter?.value.next ?? FIRST_ID, Math.max(above, ...seen) + 1);
    const { applied } = await this.metadata.transact(
      [counters.at(COUNTER, counter?.revision ?? 0)],
      [counters.put(COUNTER, { next: first + BLOCK_IDS })],
    );
    if (!applied) return;
    this.next = first;
    this.end = first + BLOCK_IDS;
  }
}
