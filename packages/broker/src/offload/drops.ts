import { type Offloads, upsertPlaceOf } from '@geminga/lakehouse';
import { GemingaError } from '@geminga/protocol';
import { dropperOf } from './assignment.ts';
import type { OffloaderContext } from './context.ts';
import { type DroppedTable, droppedTables, resolvedPlace, tableRegisters } from './records.ts';
import { retryDelayMs } from './schedule.ts';

const AT_ONCE_MAX = 4;
/** A committer that had not heard of the deletion may have been writing during the first pass. */
const SECOND_PASS_AFTER_MS = 2000;

interface Attempts {
  dueAtMs: number;
  failures: number;
  hasEmptied: boolean;
}

/** Deletes the tables of deleted topics. A table's record goes only when its location has twice been emptied. */
export class Drops {
  private readonly attempts = new Map<string, Attempts>();
  private running = 0;

  constructor(
    private readonly context: OffloaderContext,
    private readonly offloads: Offloads,
  ) {}

  /** `isBusy` says that this process still has a round on that table. */
  maintain(isBusy: (tableId: string) => boolean): void {
    const { id: self, view, clock } = this.context;
    for (const id of this.attempts.keys()) if (!view.droppedTables.records.has(id)) this.attempts.delete(id);
    for (const [id, { value }] of view.droppedTables.records) {
      if (this.running >= AT_ONCE_MAX) return;
      const attempts = this.attempts.get(id) ?? { dueAtMs: 0, failures: 0, hasEmptied: false };
      if (attempts.dueAtMs > clock.monotonic() || isBusy(id) || dropperOf(view, value.place) !== self)
        continue;
      this.attempts.set(id, attempts);
      void this.attempt(value, attempts);
    }
  }

  private async attempt(table: DroppedTable, attempts: Attempts): Promise<void> {
    const { metadata, clock, logger } = this.context;
    const { id, topic, location } = table.place;
    attempts.dueAtMs = Infinity;
    this.running++;
    try {
      await this.empty(table);
      if (attempts.hasEmptied) {
        const registers = [id, upsertPlaceOf(table.place).id].map((key) => tableRegisters.delete(key));
        await metadata.transact([], [droppedTables.delete(id), ...registers]);
        logger.info({ topic, location }, 'deleted the table of a deleted topic');
      } else attempts.dueAtMs = clock.monotonic() + SECOND_PASS_AFTER_MS;
      attempts.hasEmptied = true;
    } catch (err) {
      attempts.dueAtMs = clock.monotonic() + retryDelayMs(++attempts.failures);
      logger.warn({ err, topic, location }, 'the table of a deleted topic could not be deleted yet');
    }
    this.running--;
  }

  private async empty(table: DroppedTable): Promise<void> {
    await this.offloads
      .drop(resolvedPlace(table.place, this.context.tiering.dataDirectory))
      .catch((error: unknown) => {
        // A location that never worked has nothing of ours.
        if (table.wasCommitted || GemingaError.from(error).retryable) throw error;
      });
  }
}
