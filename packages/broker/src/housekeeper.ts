import type { BookieDirectory } from '@geminga/ledger';
import { every, type Timer } from '@geminga/runtime';
import { listTopics, type TopicContext } from '@geminga/topic';
import type { ClusterView } from './cluster/view.ts';
import { DormantTopics } from './housekeeping/dormant-topics.ts';
import { Retirements, type RetirePartitioned } from './housekeeping/retirements.ts';
import type { Locator, Self } from './ownership/locator.ts';
import type { OwnedBundle } from './ownership/owned-bundle.ts';

const INTERVAL_MS = 5000;
/** Topics without clients take turns. That bounds an idle broker's work, and how many ledgers it closes at once. */
const RESTING_VISITS_MAX = 2000;

export interface HousekeeperOptions {
  readonly context: TopicContext;
  readonly bookies: BookieDirectory;
  readonly view: ClusterView;
  readonly self: Self;
  readonly locator: Locator;
  readonly retirePartitioned: RetirePartitioned;
  readonly intervalMs: number | undefined;
}

/** The one timer for all of a broker's topics. */
export class Housekeeper {
  private readonly timer: Timer;
  private readonly dormant: DormantTopics;
  private readonly retirements: Retirements;
  /** The bundles whose topics have all been loaded once. */
  private readonly swept = new WeakSet<OwnedBundle>();

  constructor(private readonly options: HousekeeperOptions) {
    const { context, view, self, locator, retirePartitioned, intervalMs = INTERVAL_MS } = options;
    this.dormant = new DormantTopics(context, view, self, locator);
    this.retirements = new Retirements(context, view, locator, retirePartitioned);
    this.timer = every(context.clock, intervalMs, () => this.maintain());
  }

  close(): void {
    this.timer.cancel();
    this.dormant.close();
    this.retirements.close();
  }

  private maintain(): void {
    const { context, bookies, view, self } = this.options;
    if (view.restoreState === 'found') return;
    const running = [...bookies.all().values()].flatMap(({ live }) => live ?? []);
    const writable = running.filter((bookie) => bookie.writable).length;
    const isSomeFull = writable < running.length;
    const bundles = [...(self.bundles?.values() ?? [])];
    const restingCount = bundles.reduce((sum, { topics }) => sum + topics.roster.restingCount, 0);
    // Any of them may hold the space that is needed.
    const restingShare = isSomeFull ? 1 : Math.min(1, RESTING_VISITS_MAX / restingCount);
    for (const bundle of bundles) {
      const { roster } = bundle.topics;
      roster.visit(Math.ceil(restingShare * roster.restingCount), (topic) => {
        topic.maintain(isSomeFull && writable < context.quorumsOf(topic.name).ack);
        if (!view.isDeletionHeld && topic.isInactive) this.retirements.consider(topic.name, bundle);
      });
    }
    context.cache.sweep();
    this.dormant.maintain();
    if (!view.isDeletionHeld) this.retirements.finishInterrupted();
    if (isSomeFull) void this.loadAll();
  }

  /** Only a loaded topic is trimmed, and one that nobody has used since a crash may hold the space that is needed. */
  private async loadAll(): Promise<void> {
    const { context, self, locator } = this.options;
    const due = new Set([...(self.bundles?.values() ?? [])].filter((bundle) => !this.swept.has(bundle)));
    if (due.size === 0) return;
    for (const bundle of due) this.swept.add(bundle);
    const names = await listTopics(context.metadata).catch(() => {
      for (const bundle of due) this.swept.delete(bundle);
      return [];
    });
    for (const name of names) {
      const bundle = locator.find(name)?.local;
      if (bundle && due.has(bundle))
        await bundle.topics.get(name, false).catch(() => this.swept.delete(bundle));
    }
  }
}
