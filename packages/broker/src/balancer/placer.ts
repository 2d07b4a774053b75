import type { Stored } from '@geminga/metadata';
import { every, oncePerTurn, type Subscription, type Timer } from '@geminga/runtime';
import type { OwnerRecord } from '../ownership/records.ts';
import { Groups } from './holdings.ts';
import { UNPINNED } from './isolation.ts';
import type { Leadership } from './leadership.ts';
import { isMisplaced, type ObservedCluster, planPlacement } from './placement-plan.ts';
import { namespaceOfBundle } from './rules.ts';

/** For a step that failed with no news to explain it. News brings a retry at once. */
const RETRY_MS = 100;
const SWEEP_MS = 1000;
/** So that a new leader's look at everything does not hold up its own clients. */
const NAMESPACES_PER_TURN = 256;

/** Keeps every bundle with a proper owner. An event has it look only at the namespaces concerned. */
export class Placer {
  /** The bundle ids of the owner keys, by namespace id. */
  private readonly owned = new Groups();
  private readonly due = new Set<string>();
  private readonly stranded = new Set<string>();
  private readonly failed = new Set<string>();
  private readonly cluster: ObservedCluster;
  private readonly wake: () => void;
  private readonly subscriptions: Subscription[];
  private retry: Timer | undefined;
  private haveBrokersChanged = false;
  private isClosed = false;

  constructor(private readonly leadership: Leadership) {
    const { view, clock, settings, rules, attempts } = leadership;
    this.cluster = observe(leadership);
    this.wake = oncePerTurn(clock, () => this.place());
    this.subscriptions = [
      view.owners.changed.subscribe((bundleId, now, before) => {
        this.follow(bundleId, now, before);
        if (!now || !this.isInOrder(bundleId, now.value)) this.review(namespaceOfBundle(bundleId));
      }),
      rules.layoutChanged.subscribe((namespaceId) => {
        attempts.noteChange();
        this.review(namespaceId);
      }),
      rules.brokersChanged.subscribe(() => {
        attempts.noteChange();
        this.haveBrokersChanged = true;
        this.wake();
      }),
      attempts.failed.subscribe((bundleId, isOutdated) => {
        if (isOutdated) this.review(namespaceOfBundle(bundleId));
        else this.reviewSoon(namespaceOfBundle(bundleId));
      }),
      attempts.drained.subscribe(this.wake),
      every(clock, Math.min(SWEEP_MS, settings.handoverTimeoutMs), () => this.sweep()),
    ];

    for (const [bundleId, owner] of view.owners.records) this.follow(bundleId, owner, undefined);
    // A leader is often elected because a broker died, so what lacks an owner comes first.
    for (const [namespaceId, { value }] of view.namespaces.records) {
      if (this.owned.of(namespaceId).size < value.boundaries.length - 1) this.due.add(namespaceId);
    }
    for (const namespaceId of this.owned.keys()) this.due.add(namespaceId);
    this.wake();
  }

  /** Places now what would otherwise wait for the end of this turn. */
  catchUp(): void {
    if (this.due.size > 0) this.place();
  }

  close(): void {
    this.isClosed = true;
    this.retry?.cancel();
    for (const subscription of this.subscriptions) subscription.cancel();
  }

  private follow(bundleId: string, now?: Stored<OwnerRecord>, before?: Stored<OwnerRecord>): void {
    const { holdings, departures, attempts } = this.leadership;
    if (now) this.owned.add(namespaceOfBundle(bundleId), bundleId);
    else this.owned.delete(namespaceOfBundle(bundleId), bundleId);
    attempts.settle(bundleId);
    holdings.follow(bundleId, now?.value);
    departures.follow(bundleId, now, before);
  }

  private isInOrder(bundleId: string, owner: OwnerRecord): boolean {
    const rule = this.leadership.rules.ruleOf(bundleId);
    return rule?.cuts.length === 0 && !isMisplaced(owner, rule, this.cluster);
  }

  private review(namespaceId: string): void {
    this.due.add(namespaceId);
    this.wake();
  }

  private reviewSoon(namespaceId: string): void {
    this.failed.add(namespaceId);
    this.retry ??= this.leadership.clock.after(RETRY_MS, () => {
      this.retry = undefined;
      for (const id of this.failed) this.review(id);
    });
  }

  private sweep(): void {
    const { attempts, departures } = this.leadership;
    attempts.expire();
    departures.expire();
    for (const bundleId of departures.overdue()) this.review(namespaceOfBundle(bundleId));
  }

  /** What waited for a broker may have one now, and a broker may have become reserved for pinned bundles. */
  private followBrokers(): void {
    const { view, rules, holdings, attempts } = this.leadership;
    this.haveBrokersChanged = false;
    attempts.expire();
    for (const namespaceId of [...this.failed, ...this.stranded]) this.due.add(namespaceId);
    const unreserved = new Set(rules.brokersFor(UNPINNED));
    for (const [brokerId, { value }] of view.brokers.records) {
      if (value.leaving || unreserved.has(brokerId)) continue;
      for (const bundleId of holdings.of(brokerId)) this.due.add(namespaceOfBundle(bundleId));
    }
  }

  private place(): void {
    if (this.isClosed) return;
    const { view, rules, estimates, attempts } = this.leadership;
    if (this.haveBrokersChanged) this.followBrokers();
    const tallies = estimates.tally(view.brokers.records.keys());
    let reviewed = 0;
    for (const namespaceId of this.due) {
      if (attempts.room <= 0) return;
      if (reviewed++ === NAMESPACES_PER_TURN) return this.wake();
      const namespace = {
        layout: rules.layoutOf(namespaceId),
        isDeleting: view.namespaces.records.get(namespaceId)?.value.deleting ?? false,
        owned: this.owned.of(namespaceId),
      };
      const { steps, isStranded } = planPlacement(namespace, this.cluster, tallies, attempts.room);
      for (const step of steps) attempts.start(step);
      this.noteStranded(namespaceId, isStranded);
      this.failed.delete(namespaceId);
      // A plan that took all the room may have been cut short.
      if (attempts.room > 0) this.due.delete(namespaceId);
    }
  }

  private noteStranded(namespaceId: string, isStranded: boolean): void {
    const { logger, rules } = this.leadership;
    if (isStranded && !this.stranded.has(namespaceId) && rules.brokersFor(UNPINNED).length > 0) {
      logger.warn(
        { namespace: namespaceId },
        'no broker meets an isolation policy, so a bundle has no owner',
      );
    }
    if (isStranded) this.stranded.add(namespaceId);
    else this.stranded.delete(namespaceId);
  }
}

function observe(leadership: Leadership): ObservedCluster {
  const { view, settings, rules, holdings, estimates, departures, attempts } = leadership;
  return {
    brokers: view.brokers.records,
    owners: view.owners.records,
    margin: settings.margin,
    brokersFor: (selector) => rules.brokersFor(selector),
    holderOf: (bundleId) => holdings.holderOf(bundleId),
    loadOf: (bundleId) => estimates.loadOf(bundleId),
    wishFor: (bundleId) => departures.wishFor(bundleId),
    isOverdue: (bundleId) => departures.isOverdue(bundleId),
    isPending: (bundleId) => attempts.has(bundleId),
  };
}
