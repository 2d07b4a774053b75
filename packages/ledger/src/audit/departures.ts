import { type BookieRecord, bookieRecords, liveBookieRecords } from '@geminga/bookie';
import type { Change, Versioned, Watch } from '@geminga/metadata';
import { isSuperseded } from '../bookies.ts';
import { bookiesOf } from '../layout.ts';
import { ledgerRecords } from '../records.ts';
import type { AuditContext } from './context.ts';

/** How long the record of a bookie that is gone for good is kept. */
const MEMORY_MS = 7 * 24 * 3600_000;

interface Candidate {
  readonly record: Versioned<BookieRecord>;
  readonly wasRunning: boolean;
}

/**
 * Lets go of the bookies that a survey finds no ledger to name. That proves something only if the bookie had
 * stopped taking entries before the survey began, so the candidates are chosen first.
 */
export class Departures {
  private readonly candidates = new Map<string, Candidate>();
  private watch: Watch | undefined;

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
    if (this.candidates.size === 0) return;
    // One that is not registered may still be running, and be given a ledger behind the survey's back.
    const { revision } = await metadata.list(ledgerRecords.prefix, { limit: 1 });
    this.watch = metadata.watch(ledgerRecords.prefix, revision, {
      changed: (changes) => changes.forEach((change) => this.notice(change)),
      compacted: () => this.keepAll(),
    });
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
    for (const [bookieId, { record, wasRunning }] of this.candidates) {
      const state = record.value.state === 'draining' ? 'decommissioned' : 'lost';
      const { applied } = await metadata.transact(
        [
          bookieRecords.at(bookieId, record.revision),
          ...(wasRunning ? [] : [liveBookieRecords.at(bookieId, 0)]),
        ],
        [bookieRecords.put(bookieId, { ...record.value, state })],
      );
      if (applied)
        logger.info(
          { bookieId, address: record.value.address },
          `no ledger names a bookie any more; it is ${state}`,
        );
    }
    await this.forgetOld();
  }

  end(): void {
    this.watch?.cancel();
  }

  private notice(change: Change): void {
    try {
      if (change.kind === 'put') this.keep(bookiesOf(ledgerRecords.decode(change.item).value));
    } catch {
      this.keepAll();
    }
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
