import { isDeepStrictEqual } from 'node:util';
import { parseTopicName, type Quota, type TopicName } from '@geminga/protocol';
import type { Subscription, Timer } from '@geminga/runtime';
import type { TopicQuota } from '@geminga/topic';
import type { OwnedBundle } from '../ownership/owned-bundle.ts';
import type { QuotaContext } from './context.ts';
import { Holdings } from './holdings.ts';
import { Rates, type TenantBudgets } from './rates.ts';
import { type Direction, scopesOf } from './records.ts';
import { TopicCounts } from './topic-counts.ts';

export const ROUND_MS = 1000;

/** Holds this broker to its part of the tenants' and namespaces' quotas. While none is set, it has no timer. */
export class Quotas {
  readonly topics: TopicCounts;
  private readonly rates: Rates;
  private readonly holdings: Holdings;
  private readonly subscriptions: readonly Subscription[];
  private round: Timer | undefined;

  constructor(private readonly context: QuotaContext) {
    const { quotas, bundleReports } = context.view;
    this.topics = new TopicCounts(context);
    this.rates = new Rates(context);
    this.holdings = new Holdings(context);
    this.subscriptions = [
      quotas.changed.subscribe((scope, now, before) => {
        if (!isDeepStrictEqual(now?.value.limits, before?.value.limits)) this.limitsChanged(scope);
      }),
      bundleReports.changed.subscribe(() => this.planRound()),
    ];
    for (const scope of quotas.records.keys()) this.rates.limitsChanged(scope);
    this.planRound();
  }

  /** As it is now. A loaded topic is told to ask again. */
  of(topic: TopicName, bundle: OwnedBundle): TopicQuota | undefined {
    const { records } = this.context.view.quotas;
    if (records.size === 0 || !scopesOf(topic).some((scope) => records.has(scope))) return undefined;
    const account = this.holdings.accountOf(bundle);
    const storage = topic.isPersistent ? account?.tally : undefined;
    return { ...this.rates.of(topic), storage, connections: account?.desk };
  }

  /** Undefined unless the topic, named as a user wrote it, is under a publish rate. */
  budgetsOf(topic: string): TenantBudgets | undefined {
    return this.rates.areSet ? this.rates.budgetsOf(parseTopicName(topic)) : undefined;
  }

  /** Resolves once this broker has counted and reported its part of the storage and the connections. */
  settle(scope: string): Promise<void> {
    return this.holdings.settle(scope);
  }

  scopeHolding(direction: Direction, topic: TopicName): string {
    return this.rates.scopeHolding(direction, topic);
  }

  usageOf(scope: string): Quota {
    return { ...this.rates.usageOf(scope), ...this.holdings.usageOf(scope) };
  }

  close(): void {
    for (const subscription of this.subscriptions) subscription.cancel();
    this.round?.cancel();
    this.rates.close();
    this.holdings.close();
  }

  private limitsChanged(scope: string): void {
    this.topics.forget(scope);
    this.rates.limitsChanged(scope);
    this.holdings.follow();
    for (const [id, { topics }] of this.context.self.bundles ?? [])
      if (id.startsWith(`${scope}/`)) for (const topic of topics.all()) topic.policiesChanged();
    this.planRound();
  }

  private planRound(): void {
    const { view, clock } = this.context;
    if (view.quotas.records.size === 0 && this.holdings.isIdle) return;
    this.round ??= clock.after(ROUND_MS, () => {
      this.round = undefined;
      this.rates.endRound();
      this.holdings.endRound();
      this.planRound();
    });
  }
}
