import { type MetadataStore, TRANSACTION_OPERATIONS_MAX } from '@geminga/metadata';
import { type Clock, CoalescedTask, type Logger, type Timer } from '@geminga/runtime';
import type { BookieDirectory } from './bookies.ts';
import { tombstones } from './records.ts';

const RETRY_MS = 5000;

/** Carries tombstones to the bookies, and removes each once all of its bookies have obeyed it. */
export class Collector {
  private readonly pass = new CoalescedTask(() => this.collect());
  private retry: Timer | undefined;
  private closed = false;

  constructor(
    private readonly metadata: MetadataStore,
    private readonly bookies: BookieDirectory,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  wake(): void {
    if (this.closed) return;
    this.pass.run().catch((error: unknown) => {
      this.logger.warn({ err: error }, 'deleted ledgers could not be removed from their bookies; will retry');
      this.retry?.cancel();
      if (!this.closed) this.retry = this.clock.after(RETRY_MS, () => this.wake());
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    this.retry?.cancel();
    await this.pass.idle();
  }

  private async collect(): Promise<void> {
    const graves = [...(await tombstones.list(this.metadata))].map(([key, { value }]) => ({ key, ...value }));
    const obeyed = new Set<string>();
    const outcomes = await Promise.allSettled(
      [...new Set(graves.flatMap((grave) => grave.bookies))].map(async (bookieId) => {
        const own = graves.filter((grave) => grave.bookies.includes(bookieId));
        await this.bookies.connect(bookieId).deleteLedgers(own.map((grave) => Number(grave.key)));
        obeyed.add(bookieId);
      }),
    );

    const removals = graves
      .filter((grave) => grave.bookies.every((bookieId) => obeyed.has(bookieId)))
      .map((grave) => tombstones.delete(grave.key));
    while (removals.length > 0)
      await this.metadata.transact([], removals.splice(0, TRANSACTION_OPERATIONS_MAX));
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure) throw failure.reason;
  }
}
