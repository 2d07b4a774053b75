import { Signal, type Subscription } from '@geminga/runtime';
import type { TopicSpec } from '../cluster/records.ts';
import type { ClusterView } from '../cluster/view.ts';
import {
  brokersFor,
  type BundleRule,
  type Layout,
  layoutOf,
  type Selector,
  selectorOf,
} from './isolation.ts';

/** Which bundles exist and who may take them. It follows the view, and works out only what is asked for. */
export class Rules {
  readonly layoutChanged = new Signal<[namespaceId: string]>();
  readonly brokersChanged = new Signal();
  private readonly layouts = new Map<string, Layout>();
  /** The topics that have an isolation policy, by namespace id and topic id. */
  private readonly isolated = new Map<string, Map<string, TopicSpec>>();
  /** How many policies name each selector. */
  private readonly uses = new Map<Selector, number>();
  private readonly pools = new Map<Selector, readonly string[]>();
  private readonly subscriptions: Subscription[];

  constructor(private readonly view: ClusterView) {
    for (const { value } of view.namespaces.records.values()) this.countUse(selectorOf(value.policies), 1);
    for (const [topicId, { value }] of view.topicSpecs.records) this.followTopic(topicId, value, undefined);
    this.subscriptions = [
      view.namespaces.changed.subscribe((namespaceId, now, before) => {
        this.countUse(selectorOf(now?.value.policies), 1);
        this.countUse(selectorOf(before?.value.policies), -1);
        this.forgetLayout(namespaceId);
      }),
      view.topicSpecs.changed.subscribe((id, now, before) => this.followTopic(id, now?.value, before?.value)),
      view.brokers.changed.subscribe(() => this.forgetPools()),
    ];
  }

  /** Those that policies name. */
  get selectors(): Selector[] {
    return [...this.uses.keys()];
  }

  layoutOf(namespaceId: string): Layout {
    const namespace = this.view.namespaces.records.get(namespaceId);
    if (!namespace) return new Map();
    const layout =
      this.layouts.get(namespaceId) ??
      layoutOf(namespaceId, namespace.value, this.isolated.get(namespaceId) ?? []);
    this.layouts.set(namespaceId, layout);
    return layout;
  }

  ruleOf(bundleId: string): BundleRule | undefined {
    return this.layoutOf(namespaceOfBundle(bundleId)).get(bundleId);
  }

  brokersFor(selector: Selector): readonly string[] {
    const pool = this.pools.get(selector) ?? brokersFor(selector, this.view.brokers.records, this.selectors);
    this.pools.set(selector, pool);
    return pool;
  }

  close(): void {
    for (const subscription of this.subscriptions) subscription.cancel();
  }

  private followTopic(topicId: string, now: TopicSpec | undefined, before: TopicSpec | undefined): void {
    if (!now?.policies.isolation && !before?.policies.isolation) return;
    const namespaceId = topicId.split('/', 2).join('/');
    const specs = this.isolated.get(namespaceId) ?? new Map<string, TopicSpec>();
    if (now?.policies.isolation) specs.set(topicId, now);
    else specs.delete(topicId);
    if (specs.size > 0) this.isolated.set(namespaceId, specs);
    else this.isolated.delete(namespaceId);
    this.countUse(selectorOf(now?.policies), 1);
    this.countUse(selectorOf(before?.policies), -1);
    this.forgetLayout(namespaceId);
  }

  private countUse(selector: Selector | undefined, change: 1 | -1): void {
    if (selector === undefined) return;
    const before = this.uses.get(selector) ?? 0;
    if (before + change > 0) this.uses.set(selector, before + change);
    else this.uses.delete(selector);
    if (before === 0 || before + change === 0) this.forgetPools();
  }

  private forgetLayout(namespaceId: string): void {
    this.layouts.delete(namespaceId);
    this.layoutChanged.emit(namespaceId);
  }

  private forgetPools(): void {
    this.pools.clear();
    this.brokersChanged.emit();
  }
}

/** Cheaper than parsing the whole id. */
export function namespaceOfBundle(bundleId: string): string {
  return bundleId.slice(0, bundleId.lastIndexOf('/'));
}
