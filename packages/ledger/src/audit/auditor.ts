import { GemingaError } from '@geminga/protocol';
import { every, type Metrics, Pauses, type Service } from '@geminga/runtime';
import { ledgerContext, type LedgersOptions } from '../ledgers.ts';
import { repairMarks, tombstones } from '../records.ts';
import { Chore } from './chore.ts';
import { Collector } from './collector.ts';
import { Copier } from './copier.ts';
import { Flood } from './flood.ts';
import { auditMetrics } from './metrics.ts';
import { Repairer } from './repairer.ts';
import { Roll } from './roll.ts';
import { Surveyor } from './surveyor.ts';

const FULL_PASS_INTERVAL_MS = 24 * 3600_000;

export interface AuditorOptions extends LedgersOptions {
  /** How long a bookie may be away before its replicas are restored elsewhere. */
  readonly graceMs: number;
  /** For all copying together. */
  readonly bytesPerSecondMax: number;
  readonly metrics?: Metrics | undefined;
}

/**
 * Keeps ledgers replicated, drains bookies and carries out deletions. A cluster runs one at a time. All that it
 * needs is in metadata or on the bookies, so the next can take over at any point.
 */
export function startAuditor(options: AuditorOptions): Service {
  const { bookies, clock, graceMs, bytesPerSecondMax } = options;
  if (!(graceMs >= 0 && bytesPerSecondMax > 0)) {
    throw new GemingaError(
      'InvalidArgument',
      `repair needs a grace of 0 ms or more and a rate above 0, not ${graceMs} and ${bytesPerSecondMax}`,
    );
  }
  const context = {
    ...ledgerContext(options),
    roll: new Roll(bookies, clock, graceMs),
    pauses: new Pauses(clock),
  };
  const collector = new Collector(context);
  const flood = new Flood(clock, context.pauses);
  const copier = new Copier(context, bytesPerSecondMax);
  const repairer = new Repairer(context, copier, flood, () => surveying.wake());
  const surveyor = new Surveyor(context, (ledgerId) => repairer.reasonFor(ledgerId));

  const surveying = new Chore(context, {
    purpose: 'survey the ledgers',
    restMsMax: 120_000,
    run: () => surveyor.run(),
  });
  const chores = [
    surveying,
    new Chore(context, {
      purpose: 'repair ledgers',
      restMsMax: 1000,
      watchedPrefix: repairMarks.prefix,
      written: (count) => flood.marked(count),
      run: () => repairer.run(),
    }),
    new Chore(context, {
      purpose: 'remove deleted ledgers from the bookies',
      restMsMax: 0,
      watchedPrefix: tombstones.prefix,
      run: () => collector.run(),
    }),
  ];
  const subscription = bookies.changed.subscribe(() => {
    if (!surveyor.observe()) return;
    repairer.hurry();
    for (const chore of chores) chore.wake();
  });
  const fullPasses = every(clock, FULL_PASS_INTERVAL_MS, () => {
    surveyor.doubtAll();
    surveying.wake();
  });
  for (const chore of chores) chore.wake();
  const reporting = options.metrics?.register(auditMetrics(options, copier, repairer));

  return {
    async close() {
      reporting?.close();
      subscription.cancel();
      fullPasses.cancel();
      context.pauses.stop();
      await Promise.all(chores.map((chore) => chore.close()));
    },
  };
}
