import { GemingaError } from '@geminga/protocol';
import { every, type Subscription } from '@geminga/runtime';
import { type BundleRule, type Selector, UNPINNED } from './isolation.ts';
import type { Leadership } from './leadership.ts';
import { overloadedIn, planMoves, type Pool } from './move-plan.ts';
import type { Placer } from './placer.ts';
import { type LoadRecord, loadRecords } from './records.ts';
import { namespaceOfBundle } from './rules.ts';
import { asHot, type HotBundle, planSplits } from './split-plan.ts';

/** A broker must be overloaded, and a bundle hot, in this many rounds on end. */
const SUSTAINED_ROUNDS = 3;
/** The first round after a broker came or went is sat out, in case more follow. */
const CALM_ROUNDS = 2;

/** For how many rounds on end something has been true of each id. */
class Streaks {
  private lengths = new Map<string, number>();

  /** Takes those that it is true of in this round, and returns those for which it has lasted. */
  sustained(ids: readonly string[]): Set<string> {
    this.lengths = new Map(ids.map((id) => [id, (this.lengths.get(id) ?? 0) + 1]));
    return new Set(ids.filter((id) => (this.lengths.get(id) ?? 0) >= SUSTAINED_ROUNDS));
  }
}

/** Once an interval, reads the load reports, and splits and moves a few bundles. */
export class Rounds {
  private readonly hot = new Streaks();
  private readonly overloaded = new Streaks();
  private readonly subscriptions: Subscription[];
  private calmRounds = 0;
  private isReading = false;
  private isClosed = false;

  constructor(
    private readonly leadership: Leadership,
    private readonly placer: Placer,
  ) {
    const { view, clock, settings } = leadership;
    this.subscriptions = [
      view.brokers.changed.subscribe(() => (this.calmRounds = 0)),
      every(clock, settings.intervalMs, () => void this.run()),
    ];
  }

  close(): void {
    this.isClosed = true;
    for (const subscription of this.subscriptions) subscription.cancel();
  }

  private async run(): Promise<void> {
    if (this.isReading) return;
    const { metadata, logger } = this.leadership;
    this.isReading = true;
    const stored = await loadRecords.list(metadata).catch((cause: unknown) => {
      const err = GemingaError.from(cause);
      logger[err.retryable ? 'debug' : 'warn'](
        { err },
        'the load reports cannot be read; nothing is balanced',
      );
    });
    this.isReading = false;
    if (!stored || this.isClosed) return;
    this.balance(new Map([...stored].map(([brokerId, { value }]) => [brokerId, value])));
  }

  private balance(reports: ReadonlyMap<string, LoadRecord>): void {
    const { view, settings, rules, estimates, departures, attempts } = this.leadership;
    // A bundle between owners counts for neither, so more would be sent after it.
    this.placer.catchUp();
    estimates.update(reports);
    // What a leaving broker hands over is about to change every load and count.
    const isSomeLeaving = [...view.brokers.records.values()].some(({ value }) => value.leaving);
    if (isSomeLeaving || ++this.calmRounds < CALM_ROUNDS) return;

    if (settings.autoSplit) {
      const hot = [...reports].flatMap(([brokerId, report]) => this.hotBundles(brokerId, report));
      const lasting = this.hot.sustained(hot.map(({ bundleId }) => bundleId));
      const due = hot.filter(({ bundleId }) => lasting.has(bundleId));
      for (const step of planSplits(due, departures.handoverCount)) attempts.start(step);
    }
    if (settings.autoBalance) {
      const tallies = estimates.tally(view.brokers.records.keys());
      const pools = [...new Set([UNPINNED, ...rules.selectors])].map((selector) => ({
        ...this.poolOf(selector),
        brokers: rules.brokersFor(selector).flatMap((brokerId) => tallies.get(brokerId) ?? []),
      }));
      const overloaded = this.overloaded.sustained(pools.flatMap(overloadedIn));
      for (const pool of pools) for (const step of planMoves(pool, overloaded)) attempts.start(step);
    }
  }

  private hotBundles(brokerId: string, report: LoadRecord): HotBundle[] {
    const { settings, rules, estimates } = this.leadership;
    return Object.entries(report.bundles).flatMap(([bundleId, bundle]) => {
      const hot = asHot(bundleId, bundle, estimates.loadOf(bundleId), settings);
      const rule = hot && this.ruleIfAtRest(bundleId, brokerId);
      if (!hot || !rule || rules.brokersFor(rule.selector).length < 2) return [];
      const hasRoom = rules.layoutOf(namespaceOfBundle(bundleId)).size < settings.splitBundlesMax;
      return hasRoom && rule.range.from < hot.splitAt && hot.splitAt < rule.range.to ? [hot] : [];
    });
  }

  private poolOf(selector: Selector): Omit<Pool, 'brokers'> {
    const { view, settings, holdings, estimates, departures } = this.leadership;
    return {
      margin: settings.margin,
      movesUnderWay: departures.handoverCount,
      joinedAtRevision: (brokerId) => view.brokers.records.get(brokerId)?.createRevision ?? 0,
      movablesOf: (brokerId) =>
        [...holdings.of(brokerId)]
          .filter((bundleId) => this.ruleIfAtRest(bundleId, brokerId)?.selector === selector)
          .map((bundleId) => ({
            bundleId,
            load: estimates.loadOf(bundleId),
            sentAtRevision: departures.sentAtRevision(bundleId),
          })),
    };
  }

  /** Undefined unless this broker owns the bundle, and nothing is about to happen to it. */
  private ruleIfAtRest(bundleId: string, brokerId: string): BundleRule | undefined {
    const { view, rules, attempts } = this.leadership;
    const owner = view.owners.records.get(bundleId)?.value;
    if (owner?.brokerId !== brokerId || owner.handover || attempts.has(bundleId)) return undefined;
    if (view.namespaces.records.get(namespaceOfBundle(bundleId))?.value.deleting) return undefined;
    const rule = rules.ruleOf(bundleId);
    return rule?.cuts.length === 0 ? rule : undefined;
  }
}
