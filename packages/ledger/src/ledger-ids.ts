import { type MetadataStore, RecordKind } from '@geminga/metadata';
import { SerialQueue } from '@geminga/runtime';
import type { BookieDirectory } from './bookies.ts';

const counters = new RecordKind<{ readonly next: number }>('counters', 1);
const COUNTER = 'ledger-id';
/** Not 0, which protobuf's JSON form would leave out of a message id. */
const FIRST_ID = 1;
const BLOCK_IDS = 256;
/** With this many waiting, as in a failover, brokers would otherwise spend their time racing for the counter. */
const CROWD = 16;

/**
 * Hands out ledger ids that were never used, claiming them from the metadata store a block at a time.
 *
 * Ids that are claimed and not used are never deleted, and each gap that they leave is in every bookie's manifest
 * for good. So once a block has been overtaken by another broker's, only as many are claimed as are waited for.
 */
export class LedgerIds {
  private readonly turns = new SerialQueue();
  private next = 0;
  private end = 0;
  private waitingCount = 0;
  private wasOvertaken = false;
  /** By bookie, when the block was claimed. */
  private damageCounts = new Map<string, number>();

  constructor(
    private readonly metadata: MetadataStore,
    private readonly bookies: BookieDirectory,
  ) {}

  /** An id greater than `above`, which may have come from another broker's later block. */
  take(above: number): Promise<number> {
    this.waitingCount++;
    return this.turns.run(async () => {
      try {
        if (this.hasNewDamage()) this.end = 0;
        if (this.next < this.end && this.next <= above) this.wasOvertaken = true;
        while (this.next >= this.end || this.next <= above) await this.claimBlock(above);
        return this.next++;
      } finally {
        this.waitingCount--;
      }
    });
  }

  /** Gives up what is left of the block. */
  forget(): Promise<void> {
    return this.turns.run(() => Promise.resolve(void (this.end = 0)));
  }

  /** A bookie that may have lost a fence refuses every id that it could have seen, which can cover the block. */
  private hasNewDamage(): boolean {
    for (const [id, { live }] of this.bookies.all()) {
      if (live && live.damageCount !== (this.damageCounts.get(id) ?? 0)) return true;
    }
    return false;
  }

  private async claimBlock(above: number): Promise<void> {
    // Those who come later may have to lie above what another broker claims meanwhile.
    const count = this.wasOvertaken && this.waitingCount < CROWD ? this.waitingCount : BLOCK_IDS;
    const counter = await counters.get(this.metadata, COUNTER);
    // The counter goes back when metadata is restored from a backup. What the bookies have seen does not.
    const running = [...this.bookies.all()].flatMap(([id, { live }]) => (live ? [{ id, ...live }] : []));
    const seen = running.map((bookie) => bookie.highestLedgerId);
    const first = Math.max(counter?.value.next ?? FIRST_ID, Math.max(above, ...seen) + 1);
    const { applied } = await this.metadata.transact(
      [counters.at(COUNTER, counter?.revision ?? 0)],
      [counters.put(COUNTER, { next: first + count })],
    );
    if (!applied) return;
    this.damageCounts = new Map(running.map(({ id, damageCount }) => [id, damageCount]));
    this.next = first;
    this.end = first + count;
  }
}

/** Moves the counter past `above`, and then on by `count`. Returns the next id that it will give. */
export async function raiseLedgerIds(metadata: MetadataStore, above: number, count: number): Promise<number> {
  for (;;) {
    const counter = await counters.get(metadata, COUNTER);
    const next = Math.max(counter?.value.next ?? FIRST_ID, above + 1) + count;
    const { applied } = await metadata.transact(
      [counters.at(COUNTER, counter?.revision ?? 0)],
      [counters.put(COUNTER, { next })],
    );
    if (applied) return next;
  }
}
