import { CoalescedTask, Pauses, type Service, type Subscription } from '@geminga/runtime';
import { guardedStore } from './guarded-store.ts';
import type { MetadataContext, Mirror } from './mirror.ts';
import { RecordKind } from './record.ts';
import type { MetadataStore } from './store.ts';

const RETRY_MS = 250;

export interface LeaderRecord {
  readonly holder: string;
}

/** By role, on the holder's lease. */
export const leaderRecords = new RecordKind<LeaderRecord>('leaders', 1);

export interface Candidacy extends MetadataContext {
  readonly leaders: Mirror<LeaderRecord>;
  readonly role: string;
  readonly candidate: string;
  readonly leaseId: string;
  /** Starts the role's work. The store that it is given refuses writes once another has taken over. */
  readonly lead: (metadata: MetadataStore) => Service;
}

/** Takes a role whenever it is free. The role is given up with the lease, not by `close`. */
export class Election implements Service {
  private readonly step = new CoalescedTask(() => this.reconcile());
  private readonly pauses: Pauses;
  private readonly subscription: Subscription;
  private term: { readonly createRevision: number; readonly work: Service } | undefined;

  constructor(private readonly candidacy: Candidacy) {
    this.pauses = new Pauses(candidacy.clock);
    this.subscription = candidacy.leaders.changed.subscribe((role) => {
      if (role === candidacy.role) void this.step.run();
    });
    void this.step.run();
  }

  close(): Promise<void> {
    this.pauses.stop();
    this.subscription.cancel();
    return this.step.run();
  }

  private async reconcile(): Promise<void> {
    const { metadata, logger, leaders, role, leaseId, lead } = this.candidacy;
    const leader = leaders.records.get(role);
    const won = leader?.leaseId === leaseId && !this.pauses.isStopped() ? leader.createRevision : undefined;
    if (this.term && this.term.createRevision !== won) {
      const { work } = this.term;
      this.term = undefined;
      await work.close().catch((err: unknown) => logger.warn({ err, role }, 'a role did not end cleanly'));
    }
    if (won !== undefined && !this.term) {
      logger.info({ role }, 'elected');
      const guard = { key: leaderRecords.prefix + role, createRevision: won };
      this.term = { createRevision: won, work: lead(guardedStore(metadata, guard)) };
    }
    if (!leader && !this.pauses.isStopped()) void this.stand();
  }

  /** The mirror tells who won, so an unknown outcome needs no more than another try. */
  private async stand(): Promise<void> {
    const { metadata, logger, role, candidate, leaseId } = this.candidacy;
    try {
      const claim = leaderRecords.put(role, { holder: candidate }, leaseId);
      await metadata.transact([leaderRecords.at(role, 0)], [claim]);
    } catch (err) {
      logger.debug({ err, role }, 'cannot stand for election yet');
    }
    // A rival's whole term can also pass unseen, while the mirror is listing again.
    await this.pauses.wait(RETRY_MS);
    await this.step.run();
  }
}
