import type { BundleLoad } from '@geminga/protocol/admin';
import { type LoadRecord, loadRecords } from '../balancer/index.ts';
import type { AdminCall } from './call.ts';

/** Undefined if the owner's report does not tell. */
export type LoadOf = (bundleId: string, brokerId: string) => BundleLoad | undefined;

/** From the reports that the balancer goes by. They list only a broker's busiest and fullest bundles. */
export async function readBundleLoads({ metadata, broker }: AdminCall): Promise<LoadOf> {
  const records = await loadRecords.list(metadata);
  const reports = new Map([...records].map(([id, { value }]) => [id, { ...value, rest: unlistedIn(value) }]));
  return (bundleId, brokerId) => {
    const report = reports.get(brokerId);
    if (!report) return undefined;
    const { bundles, rest } = report;
    const listed = bundles[bundleId];
    const rates = listed ?? (rest.isIdle ? { messagesPerSecond: 0, bytesPerSecond: 0 } : undefined);
    const topics =
      broker.bundles?.get(bundleId)?.topics.size ?? listed?.topics ?? (rest.isEmpty ? 0 : undefined);
    if (!rates || topics === undefined) return undefined;
    return { messagesPerSecond: rates.messagesPerSecond, bytesPerSecond: rates.bytesPerSecond, topics };
  };
}

function unlistedIn({ bundles, topics, messagesPerSecond }: LoadRecord): {
  isEmpty: boolean;
  isIdle: boolean;
} {
  const listed = Object.values(bundles);
  return {
    isEmpty: listed.reduce((sum, load) => sum + load.topics, 0) >= topics,
    isIdle: listed.reduce((sum, load) => sum + load.messagesPerSecond, 0) >= messagesPerSecond,
  };
}
