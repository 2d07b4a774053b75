import { type Operation, TRANSACTION_OPERATIONS_MAX } from '@geminga/metadata';
import type { Quota, TopicName } from '@geminga/protocol';
import { ByteBudget, CoalescedTask, type Subscription } from '@geminga/runtime';
import type { TopicQuota } from '@geminga/topic';
import { leaseIdOf, limitsOf, type QuotaContext } from './context.ts';
import { DIRECTIONS, RateAccount } from './rate-account.ts';
import { type Direction, type RateReport, rateReports, scopesOf, tenantOf } from './records.ts';
import type { SharedRate } from './shared-rate.ts';

const MiB = 1024 * 1024;

/** What a tenant under a publish rate has in place of the broker's budgets, so that it can fill only its own. */
export class TenantBudgets {
  /** Entries that wait in its topics. */
  readonly paced = new ByteBudget(8 * MiB);
  /** Entries that the gRPC door keeps until their owner has confirmed them. */
  readonly unconfirmed = new ByteBudget(32 * MiB);
  /** `Publish` requests that wait for room. */
  readonly requests = new ByteBudget(16 * MiB);
}

/** The publish and dispatch rates of all scopes at one broker, and its reports on them. */
export class Rates {
  private readonly accounts = new Map<string, RateAccount>();
  private readonly budgets = new Map<string, TenantBudgets>();
  private readonly reporting = new CoalescedTask(() => this.report());
  /** The scopes that may have news. */
  private readonly due = new Set<string>();
  private readonly subscriptions: readonly Subscription[];

  constructor(private readonly context: QuotaContext) {
    const { rateReports: reports, brokers } = context.view;
    this.subscriptions = [
      reports.changed.subscribe((id) => this.divide(id.slice(id.indexOf('/') + 1))),
      brokers.changed.subscribe(() => this.divideAll()),
    ];
  }

  get areSet(): boolean {
    return this.accounts.size > 0;
  }

  of(topic: TopicName): Pick<TopicQuota, 'publish' | 'dispatch'> {
    const throttle = this.narrowest('publish', topic)?.claim();
    return {
      publish: throttle && { throttle, waiting: this.budgetsOfTenant(topic.tenant).paced },
      dispatch: this.narrowest('dispatch', topic)?.claim(topic.isPersistent),
    };
  }

  /** Undefined unless the topic is under a publish rate. */
  budgetsOf(topic: TopicName): TenantBudgets | undefined {
    return this.narrowest('publish', topic) && this.budgetsOfTenant(topic.tenant);
  }

  /** Whose rate the topic waits for, when it does. */
  scopeHolding(direction: Direction, topic: TopicName): string {
    const [tenant, namespace] = scopesOf(topic);
    return this.accounts.get(namespace)?.rates[direction]?.waitsForOuter === false ? namespace : tenant;
  }

  usageOf(scope: string): Quota {
    return this.accounts.get(scope)?.usage ?? {};
  }

  limitsChanged(scope: string): void {
    const { accounts } = this;
    const account = accounts.get(scope) ?? new RateAccount(this.context.clock, () => this.reportOn([scope]));
    accounts.set(scope, account);
    this.divide(scope);
    if (account.isEmpty) {
      account.close();
      accounts.delete(scope);
    }
    const tenant = tenantOf(scope);
    const inner = [...accounts].filter(([id]) => id.startsWith(`${tenant}/`));
    for (const direction of DIRECTIONS)
      for (const [, { rates }] of inner) rates[direction]?.nestIn(accounts.get(tenant)?.rates[direction]);
    if (inner.length === 0 && !accounts.has(tenant)) this.budgets.delete(tenant);
    this.reportOn([scope]);
  }

  endRound(): void {
    for (const account of this.accounts.values()) account.endRound();
    this.reportOn(this.accounts.keys());
  }

  close(): void {
    for (const subscription of this.subscriptions) subscription.cancel();
    for (const account of this.accounts.values()) account.close();
    this.accounts.clear();
  }

  private narrowest(direction: Direction, topic: TopicName): SharedRate | undefined {
    const [tenant, namespace] = scopesOf(topic);
    return this.accounts.get(namespace)?.rates[direction] ?? this.accounts.get(tenant)?.rates[direction];
  }

  private budgetsOfTenant(tenant: string): TenantBudgets {
    const budgets = this.budgets.get(tenant) ?? new TenantBudgets();
    this.budgets.set(tenant, budgets);
    return budgets;
  }

  private divideAll(): void {
    for (const scope of this.accounts.keys()) this.divide(scope);
  }

  /** Its own demand counts only once it is stored, like the others'. So with etcd away, the shares stay as they are. */
  private divide(scope: string): void {
    const { view, self } = this.context;
    const account = this.accounts.get(scope);
    if (!account) return;
    const others = [...view.brokers.records.keys()].filter((id) => id !== self.id);
    const reports = [self.id, ...others].map((id) => this.reportOf(id, scope) ?? {});
    account.configure(limitsOf(this.context, scope), reports);
  }

  private reportOf(brokerId: string | undefined, scope: string): RateReport | undefined {
    return this.context.view.rateReports.records.get(`${brokerId ?? ''}/${scope}`)?.value;
  }

  private reportOn(scopes: Iterable<string>): void {
    for (const scope of scopes) this.due.add(scope);
    if (this.due.size > 0) void this.reporting.run();
  }

  /** What fails is still news in the next round. */
  private async report(): Promise<void> {
    const { metadata, logger, self } = this.context;
    const leaseId = leaseIdOf(this.context);
    const scopes = [...this.due];
    this.due.clear();
    if (leaseId === undefined) return;
    const operations = scopes.flatMap((scope): Operation[] => {
      const id = `${self.id ?? ''}/${scope}`;
      const account = this.accounts.get(scope);
      const news = account ? account.news : this.reportOf(self.id, scope) && {};
      if (!news) return [];
      return [Object.keys(news).length > 0 ? rateReports.put(id, news, leaseId) : rateReports.delete(id)];
    });
    try {
      while (operations.length > 0)
        await metadata.transact([], operations.splice(0, TRANSACTION_OPERATIONS_MAX));
    } catch (err) {
      logger.debug({ err }, 'the use of rate quotas could not be reported');
    }
  }
}
