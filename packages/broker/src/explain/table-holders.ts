import { type LakehouseSettings, lakehouseSettingsOf } from '@geminga/protocol';
import type { Finding, Remedy } from '@geminga/protocol/admin';
import { NO_OFFLOADER } from '../offload/trouble.ts';
import { onTopic, reachOf, setOwnPolicy, setPolicy, whereSet } from './commands.ts';
import { discarding, finding, present, remedy } from './findings.ts';
import type { Setting } from './setting.ts';
import { capital, count, period, reason, size } from './words.ts';

/* Storage that is held for a topic's table, or in it. */

const FLAGS: Readonly<Record<keyof LakehouseSettings, string>> = {
  format: 'format',
  location: 'location',
  catalog: 'catalog',
  commitIntervalMs: 'commit-interval',
  commitBytes: 'commit-size',
  bookieSeconds: 'bookie-time',
  bookieBytes: 'bookie-size',
  retentionSeconds: 'retention-time',
  retentionBytes: 'retention-size',
  snapshotSeconds: 'snapshot-time',
  upsert: 'upsert',
};

export function heldByOffload(setting: Setting, bytes: number): Finding {
  const { piece, offload, mayRead } = setting;
  const holds = `Offloading holds ${size(bytes)}, until all of that is in the topic's table.`;
  const commitNow = onTopic('offload', piece);
  if (!offload?.isUnattended && !offload?.failure) {
    const { commitIntervalMs } = lakehouseSettingsOf(setting.policies.lakehouse);
    const pace = `No commit has failed. One is due every ${period(Math.ceil(commitIntervalMs / 1000))}.`;
    return finding('offload_lagging', [holds, pace], [remedy('Commit it now.', commitNow)], { bytes });
  }
  const { failure, isUnattended } = offload;
  const cause = isUnattended
    ? `${capital(NO_OFFLOADER)}.`
    : `It has failed ${count(failure?.count ?? 1, 'time')}${mayRead && failure ? `: ${reason(failure.message)}` : '.'}`;
  const remedies = [
    remedy(`${isUnattended ? 'Start geminga offloader' : 'Put that right'}, and then commit:`, commitNow),
    discarding(
      'Stop offloading this topic. What is not in the table by now may never get there.',
      setOwnPolicy(setting, 'lakehouse', { format: 'none' }),
    ),
  ];
  return finding('offload_failing', [holds, cause], remedies, { bytes });
}

export function heldAsCopy(setting: Setting, bytes: number): Finding {
  const { format, bookieSeconds, bookieBytes } = lakehouseSettingsOf(setting.policies.lakehouse);
  const copied = `${size(bytes)} is in the topic's table, and also on the bookies.`;
  if (format === 'none') {
    const text =
      'Offloading has been turned off, so that copy stays for as long as the table keeps the messages.';
    return finding('table_copy', [copied, text], [truncate(setting)], { bytes });
  }
  const text = `The policy lakehouse, ${whereSet(setting, 'lakehouse')}, keeps that copy ${limitsOf(bookieSeconds, bookieBytes)}.`;
  const free =
    bookieSeconds === 0
      ? remedy('Close the open ledger, and delete the copy now.', onTopic('trim-topic', setting.piece))
      : remedy(
          `Keep no copy${reachOf(setting, 'lakehouse')}. Consumers that are behind then read the table, which is slower.`,
          setLakehouse(setPolicy, setting, { bookieSeconds: 0 }),
        );
  return finding('table_copy', [copied, text], [free], { bytes });
}

export function heldInTable(setting: Setting, bytes: number): Finding {
  const { retentionSeconds, retentionBytes } = lakehouseSettingsOf(setting.policies.lakehouse);
  const sentences = [
    `${size(bytes)} is only in the topic's table, and takes no room on the bookies.`,
    `The table keeps messages ${limitsOf(retentionSeconds, retentionBytes)}.`,
  ];
  const half = Math.ceil(bytes / 2);
  const line =
    setting.policies.lakehouse.format !== 'none' &&
    setLakehouse(setOwnPolicy, setting, { retentionBytes: half });
  const text = `Keep only about ${size(half)} of each partition, on this topic alone.`;
  return finding('table', sentences, [line ? discarding(text, line) : truncate(setting)], { bytes });
}

/** As in `for 4 h, up to 1.0 GiB`. -1 is no limit. */
export function limitsOf(seconds: number, bytes: number): string {
  const limits = present([seconds >= 0 && `for ${period(seconds)}`, bytes >= 0 && `up to ${size(bytes)}`]);
  return limits.join(', ') || 'for ever';
}

export function truncate({ piece }: Setting): Remedy {
  return discarding(
    "Delete all of the topic's messages now, with every backlog.",
    onTopic('truncate', piece),
  );
}

/** A policy is replaced as a whole, so this repeats the rest. Undefined if that would tell the caller too much. */
function setLakehouse(
  set: typeof setPolicy,
  setting: Setting,
  change: Partial<LakehouseSettings>,
): string | undefined {
  const policy = { ...setting.policies.lakehouse, ...change };
  if (!setting.mayRead && (policy.location || policy.catalog)) return undefined;
  const flags = (Object.keys(FLAGS) as (keyof LakehouseSettings)[]).flatMap((field) => {
    const value = policy[field];
    if (value === undefined || value === '') return [];
    return [[FLAGS[field], field === 'commitIntervalMs' ? `${String(value)}ms` : value] as const];
  });
  return set(setting, 'lakehouse', Object.fromEntries(flags));
}
