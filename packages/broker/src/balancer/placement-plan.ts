import type { Stored } from '@geminga/metadata';
import { type BrokerRecord, type OwnerRecord, parseBundleId } from '../ownership/records.ts';
import type { Wish } from './departures.ts';
import type { Tally } from './estimates.ts';
import type { BundleRule, Layout, Selector } from './isolation.ts';
import { lowest } from './lowest.ts';
import type { Step } from './steps.ts';

/** A bundle with this share of a core is placed by load alone. */
const BUSY_LOAD = 0.01;

export interface ObservedCluster {
  readonly brokers: ReadonlyMap<string, Stored<BrokerRecord>>;
  readonly owners: ReadonlyMap<string, Stored<OwnerRecord>>;
  readonly margin: number;
  brokersFor(selector: Selector): readonly string[];
  holderOf(bundleId: string): string | undefined;
  loadOf(bundleId: string): number;
  wishFor(bundleId: string): Wish | undefined;
  isOverdue(bundleId: string): boolean;
  /** A step for it has been sent. */
  isPending(bundleId: string): boolean;
}

export interface ObservedNamespace {
  /** Empty if the namespace does not exist. */
  readonly layout: Layout;
  readonly isDeleting: boolean;
  /** The bundle ids of its owner keys. */
  readonly owned: ReadonlySet<string>;
}

export interface PlacementPlan {
  readonly steps: readonly Step[];
  /** Some bundle has no broker that may take it. */
  readonly isStranded: boolean;
}

/** What one namespace needs for each bundle to have a proper owner. Adds what it places to `tallies`. */
export function planPlacement(
  { layout, isDeleting, owned }: ObservedNamespace,
  cluster: ObservedCluster,
  tallies: ReadonlyMap<string, Tally>,
  stepsMax: number,
): PlacementPlan {
  const steps: Step[] = [];
  const strays = [...owned].filter((bundleId) => !layout.has(bundleId));
  for (const bundleId of owned) {
    if (cluster.isPending(bundleId)) continue;
    if (!layout.has(bundleId)) steps.push({ kind: 'discard', bundleId });
    else if (cluster.isOverdue(bundleId)) steps.push({ kind: 'force', bundleId });
  }

  const strayRanges = strays.map((bundleId) => parseBundleId(bundleId).range);
  const unowned: [string, BundleRule][] = [];
  const uncarved: [string, BundleRule][] = [];
  for (const [bundleId, rule] of isDeleting ? [] : layout) {
    const { from, to } = rule.range;
    // The key of a bundle that was split says where its parts should go, once it is seen to have gone.
    if (strayRanges.some((stray) => stray.from < to && from < stray.to)) continue;
    const owner = cluster.owners.get(bundleId)?.value;
    if (rule.cuts.length > 0) uncarved.push([bundleId, rule]);
    else if (cluster.isPending(bundleId)) continue;
    else if (!owner) unowned.push([bundleId, rule]);
    else if (isMisplaced(owner, rule, cluster)) {
      steps.push({ kind: 'hand-over', bundleId, handover: {}, reason: 'isolation' });
    }
  }
  steps.push(...planCarving(uncarved, cluster));

  const placeable = unowned.filter(([, { selector }]) => cluster.brokersFor(selector).length > 0);
  const heaviestFirst = placeable.sort(([one], [other]) => cluster.loadOf(other) - cluster.loadOf(one));
  const assignments = assign(heaviestFirst.slice(0, stepsMax), layout, cluster, tallies);
  return {
    steps: [...assignments, ...steps].slice(0, stepsMax),
    isStranded: placeable.length < unowned.length,
  };
}

export function isMisplaced(
  { brokerId, handover }: OwnerRecord,
  { selector }: BundleRule,
  cluster: ObservedCluster,
): boolean {
  const isStaying = !handover && cluster.brokers.get(brokerId)?.value.leaving === false;
  return isStaying && !cluster.brokersFor(selector).includes(brokerId);
}

/** One at a time, since every split rewrites the namespace's record. A bundle that nobody serves goes first. */
function planCarving(uncarved: readonly [string, BundleRule][], cluster: ObservedCluster): Step[] {
  if (uncarved.some(([bundleId]) => cluster.isPending(bundleId))) return [];
  const [next] = uncarved.some(([bundleId]) => cluster.owners.get(bundleId)?.value.handover) ? [] : uncarved;
  const [bundleId, rule] = uncarved.find(([id]) => !cluster.owners.has(id)) ?? next ?? [];
  if (bundleId === undefined || !rule) return [];
  return cluster.owners.has(bundleId)
    ? [{ kind: 'hand-over', bundleId, handover: { splitAt: rule.cuts }, reason: 'isolation' }]
    : [{ kind: 'split-unowned', bundleId, cuts: rule.cuts }];
}

function assign(
  bundles: readonly [string, BundleRule][],
  layout: Layout,
  cluster: ObservedCluster,
  tallies: ReadonlyMap<string, Tally>,
): Step[] {
  if (bundles.length === 0) return [];
  const siblings = new Map<string | undefined, number>();
  const countSibling = (holder: string | undefined): unknown =>
    siblings.set(holder, (siblings.get(holder) ?? 0) + 1);
  for (const bundleId of layout.keys()) countSibling(cluster.holderOf(bundleId));
  const usualLoad = meanBundleLoad([...tallies.values()]);

  return bundles.flatMap(([bundleId, { selector }]): Step[] => {
    const pool = cluster.brokersFor(selector).flatMap((brokerId) => tallies.get(brokerId) ?? []);
    const wish = cluster.wishFor(bundleId);
    const load = cluster.loadOf(bundleId);
    const evenLoad = Math.min(...pool.map((tally) => tally.load)) + (load < BUSY_LOAD ? cluster.margin : 0);
    const chosen = lowest(pool, (tally) => [
      Number(tally.brokerId !== wish?.to),
      Number(wish !== undefined && cluster.brokers.get(tally.brokerId)?.leaseId === wish.notOnLease),
      Number(tally.isShortOfMemory),
      Math.max(tally.load, evenLoad),
      siblings.get(tally.brokerId) ?? 0,
      tally.bundles,
    ]);
    if (!chosen) return [];
    // Or the least loaded broker would get all of a new namespace.
    chosen.load += load || usualLoad;
    chosen.bundles++;
    countSibling(chosen.brokerId);
    return [{ kind: 'assign', bundleId, to: chosen.brokerId }];
  });
}

function meanBundleLoad(tallies: readonly Tally[]): number {
  const bundles = tallies.reduce((sum, tally) => sum + tally.bundles, 0);
  return tallies.reduce((sum, tally) => sum + tally.bundleLoad, 0) / Math.max(1, bundles);
}
