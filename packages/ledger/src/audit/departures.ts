import { type BookieRecord, bookieRecords, isDeletionHeld, liveBookieRecords } from '@geminga/bookie';
import type { Versioned } from '@geminga/metadata';
import { isSuperseded } from '../bookies.ts';

import type { AuditContext } from './context.ts';

/** How long the record of a bookie that is gone for good is kept. */
const MEMORY_MS = 7 * 24 * 3600_000;

interface Candidate {
  readonly record: Versioned<BookieRecord>;
  readonly wasRunning: boolean;
}

/**
 * Lets go of the bookies that a survey finds no ledger to name. That proves something only if, before the survey
 * began, the bookie had stopped taking entries and its record had stopped ledgers from coming to name it.
 */
export class Departures {
  private readonly candidates = new Map<string, Candidate>();

  constructor(private readonly context: AuditContext) {}

  async begin(): Promise<void> {
    const { metadata, bookies, roll } = this.context;
    for (const [id, { state }] of [...bookies.all()]) {
      if (state !== 'draining' && !(state === 'active' && roll.isLeaving(id))) continue;
      const record = await bookieRecords.get(metadata, id);
      const live = await liveBookieRecords.get(metadata, id);
      if (record?.value.state !== state) continue;
      if (!live || (state === 'draining' && live.value.refusesAppends)) {
        this.candidates.set(id, { record, wasRunning: live !== undefined });
      }
    }
  }

  keep(bookieIds: readonly string[]): void {
    for (const id of bookieIds) this.candidates.delete(id);
  }

  keepAll(): void {
    this.candidates.clear();
  }

  /** For when every ledger has been seen. */
  async conclude(): Promise<void> {
    const { metadata, logger } = this.context;
    // After a restore, a bookie can have ledgers that no record names.
    if (this.candidates.size > 0 && (await isDeletionHeld(metadata))) return;
    for (const [bookieId, { record, wasRunning }] of this.candidates) {
      const next = nextStep(record.value);
      const { applied } = await metadata.transact(
        [
          bookieRecords.at(bookieId, record.revision),
          ...(wasRunning ? [] : [liveBookieRecords.at(bookieId, 0)]),
        ],
        [bookieRecords.put(bookieId, next)],
      );
      if (applied && next.state !== 'active') {
        logger.info(
          { bookieId, address: next.address },
          `no ledger names a bookie any more; it is ${next.state}`,
        );
      }
    }
    await this.forgetOld();
  }

  /** A decommissioned bookie's record is what keeps it out, so that stays unless another has its address. */
  private async forgetOld(): Promise<void> {
    const { metadata, bookies, clock, roll } = this.context;
    const all = bookies.all();
    for (const [id, { state, revision = 0 }] of [...all]) {
      const isGone = state === 'lost' || (state === 'decommissioned' && isSuperseded(all, id));
      if (!isGone || clock.now() - (roll.awaySince(id) ?? Infinity) < MEMORY_MS) continue;
      await metadata.transact(
        [bookieRecords.at(id, revision), liveBookieRecords.at(id, 0)],
        [bookieRecords.delete(id)],
      );
    }
  }
}

/** New ledgers can name an active bookie that is away, so it takes a second survey to be sure of that one. */
function nextStep({ writtenOff, ...record }: BookieRecord): BookieRecord {
  if (record.state === 'draining') return { ...record, state: 'decommissioned' };
  return writtenOff ? { ...record, state: 'lost' } : { ...record, writtenOff: true };
}
