import { type Clock, gauge, type Report, visitInTurns } from '@geminga/runtime';
import type { Demanding, Uncommitted } from '@geminga/topic';
import { namespaceIdOf } from '../cluster/records.ts';

export const LAGGING_NAMESPACES_MAX = 100;
/** No namespace has this name, since it lacks a slash. */
const OTHER = 'other';
const NO_LAG: Uncommitted = { entries: 0, bytes: 0, ageMs: 0 };

const ENTRIES = gauge('geminga_offload_lag_entries', 'Entries that are not in their tables yet');
const BYTES = gauge('geminga_offload_lag_bytes', 'Bytes that are not in their tables yet');
const AGE = gauge('geminga_offload_lag_age_seconds', 'How long the oldest of them has been stored');

/** From the topics' owner and not from their committer, so that the lag shows when nobody commits. */
export async function reportLag(report: Report, waiting: Iterable<Demanding>, clock: Clock): Promise<void> {
  const byNamespace = new Map<string, Uncommitted>();
  await visitInTurns(clock, [...waiting], (partition) => {
    const lag = partition.uncommitted();
    if (!lag) return;
    const namespace = namespaceIdOf(partition.name);
    byNamespace.set(namespace, joined(byNamespace.get(namespace) ?? NO_LAG, lag));
  });

  const listed = [...byNamespace].sort(([, one], [, other]) => other.ageMs - one.ageMs);
  const rest = listed.splice(LAGGING_NAMESPACES_MAX).map(([, lag]) => lag);
  listed.push([OTHER, rest.reduce(joined, NO_LAG)]);
  for (const [namespace, { entries, bytes, ageMs }] of listed) {
    report.add(ENTRIES, entries, { namespace });
    report.add(BYTES, bytes, { namespace });
    report.add(AGE, ageMs / 1000, { namespace });
  }
}

function joined(one: Uncommitted, other: Uncommitted): Uncommitted {
  return {
    entries: one.entries + other.entries,
    bytes: one.bytes + other.bytes,
    ageMs: Math.max(one.ageMs, other.ageMs),
  };
}
