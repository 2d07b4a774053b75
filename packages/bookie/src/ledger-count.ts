import { type Clock, visitInTurns } from '@geminga/runtime';
import type { Catalog } from './catalog.ts';
import type { Holding } from './file-index.ts';
import type { StoredFile } from './stored-file.ts';

/** Counts the ledgers that a bookie has entries of. It keeps nothing until it is first asked. */
export class LedgerCount {
  private readonly held = new Set<number>();
  /** A sealed file gains no ledger, so its index is gone through once. */
  private readonly finished = new WeakSet<StoredFile>();

  constructor(
    private readonly catalog: Catalog,
    private readonly clock: Clock,
  ) {}

  async take(): Promise<number> {
    const { held, catalog, clock } = this;
    await visitInTurns(clock, this.newHoldings(), ({ ledgerId }) => {
      if (!catalog.deleted.has(ledgerId)) held.add(ledgerId);
    });
    await visitInTurns(clock, held, (ledgerId) => {
      if (catalog.deleted.has(ledgerId)) held.delete(ledgerId);
    });
    return held.size;
  }

  private *newHoldings(): Generator<Holding> {
    for (const file of [...this.catalog.files]) {
      if (this.finished.has(file)) continue;
      const isSealed = file.seal !== undefined;
      yield* file.index.holdings();
      if (isSealed) this.finished.add(file);
    }
  }
}
