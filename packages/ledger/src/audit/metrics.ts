import { type Collector, counter, gauge, type Report, type Timer } from '@geminga/runtime';
import {
  BookieAdmin,
  type BookieAdminOptions,
  type BookieListing,
  type BookieReport,
} from '../bookie-admin.ts';
import type { Copier } from './copier.ts';
import type { Repairer } from './repairer.ts';

/** After this, a scrape goes without what only the metadata store knows. */
const PATIENCE_MS = 1000;
const STATES = ['writable', 'full', 'away', 'draining', 'decommissioned', 'lost'] as const;

const ACTIVE = gauge('geminga_auditor_active', '1 at the one process that runs the auditor');
const COPIED = counter('geminga_repair_copied_bytes_total', 'Bytes that repair has written to bookies');
const BLOCKED = gauge('geminga_repair_blocked_ledgers', 'Ledgers whose last attempt at repair failed');
const UNDER_REPLICATED = gauge(
  'geminga_under_replicated_ledgers',
  'Ledgers that lack a replica, may lack one, or are on a draining bookie; absent while unknown',
);
const BOOKIES = gauge('geminga_bookies', "The cluster's bookies, by state");
const LEFT = gauge(
  'geminga_repair_ledgers_left',
  'Ledgers that still name a bookie that is draining or away',
);
const MOVED = gauge('geminga_repair_ledgers_moved', 'Ledgers that repair has taken off that bookie');

/** The figures are those of `bookies list`, and only the auditor's process has them, so that sums are right. */
export function auditMetrics(options: BookieAdminOptions, copier: Copier, repairer: Repairer): Collector {
  const admin = new BookieAdmin(options);
  let listing: Promise<BookieListing | undefined> | undefined;
  return async (report) => {
    report.add(ACTIVE, 1);
    report.add(COPIED, copier.copiedBytes);
    report.add(BLOCKED, repairer.stuckCount);
    for (const metric of [UNDER_REPLICATED, BOOKIES, LEFT, MOVED]) report.declare(metric);

    listing ??= admin
      .list()
      .catch(() => undefined)
      .finally(() => (listing = undefined));
    let timer: Timer | undefined;
    const overdue = new Promise<undefined>((resolve) => {
      timer = options.clock.after(PATIENCE_MS, () => resolve(undefined));
    });
    const found = await Promise.race([listing, overdue]);
    timer?.cancel();
    if (found) reportListing(report, found);
  };
}

function reportListing(report: Report, { bookies, underReplicatedLedgers }: BookieListing): void {
  if (underReplicatedLedgers !== undefined) report.add(UNDER_REPLICATED, underReplicatedLedgers);
  for (const state of STATES)
    report.add(BOOKIES, bookies.filter((bookie) => stateOf(bookie) === state).length, { state });

  // An address that was wiped twice has two bookies leaving.
  const byAddress = new Map<string, { left: number; moved: number }>();
  for (const { address, progress } of bookies) {
    if (!progress) continue;
    const { left = 0, moved = 0 } = byAddress.get(address) ?? {};
    byAddress.set(address, { left: left + progress.ledgersLeft, moved: moved + progress.ledgersMoved });
  }
  for (const [bookie, { left, moved }] of byAddress) {
    report.add(LEFT, left, { bookie });
    report.add(MOVED, moved, { bookie });
  }
}

function stateOf({ state, running, writable }: BookieReport): (typeof STATES)[number] {
  if (state !== 'active') return state;
  if (!running) return 'away';
  return writable ? 'writable' : 'full';
}
