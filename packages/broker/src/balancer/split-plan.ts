import type { BalancingSettings } from './options.ts';
import type { BundleLoad } from './records.ts';
import { namespaceOfBundle } from './rules.ts';
import type { Reason, Step } from './steps.ts';

const SPLITS_MAX = 4;
/** Unbatched messages can fill a core at a modest rate. */
const HOT_LOAD = 0.5;

export interface HotBundle {
  readonly bundleId: string;
  readonly splitAt: number;
  readonly reason: Reason;
}

/** Undefined if the bundle is not hot, or if no cut would help. */
export function asHot(
  bundleId: string,
  report: BundleLoad,
  load: number,
  settings: BalancingSettings,
): HotBundle | undefined {
  const { messagesPerSecond, bytesPerSecond, topics, trafficSplitAt, topicsSplitAt } = report;
  const isBusy =
    messagesPerSecond > settings.splitMessagesPerSecond ||
    bytesPerSecond > settings.splitBytesPerSecond ||
    load > HOT_LOAD;
  if (isBusy && trafficSplitAt !== undefined) return { bundleId, splitAt: trafficSplitAt, reason: 'traffic' };
  if (topics <= settings.splitTopics || topicsSplitAt === undefined) return undefined;
  return { bundleId, splitAt: topicsSplitAt, reason: 'topics' };
}

/** One to a namespace, since every split rewrites its record. The leader places the parts. */
export function planSplits(hot: readonly HotBundle[], handoversUnderWay: number): Step[] {
  const byNamespace = new Map(hot.map((bundle) => [namespaceOfBundle(bundle.bundleId), bundle]));
  return [...byNamespace.values()]
    .slice(0, Math.max(0, SPLITS_MAX - handoversUnderWay))
    .map(({ bundleId, splitAt, reason }) => ({
      kind: 'hand-over',
      bundleId,
      handover: { splitAt: [splitAt] },
      reason,
    }));
}
