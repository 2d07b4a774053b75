import type { TablePlace } from '@geminga/lakehouse';
import { hashKey } from '@geminga/protocol';
import type { ClusterView } from '../cluster/view.ts';
import { pieceOf } from './records.ts';

/* Who should do a table's work. Two processes may disagree for a moment, which costs a retry and nothing else. */

/** An offloader if there is any, and otherwise the broker that has the topic, or its first partition. */
export function committerOf(view: ClusterView, table: TablePlace): string | undefined {
  if (view.offloaders.records.size > 0) return favouriteOf(table, view.offloaders.records.keys());
  return view.owners.records.get(view.bundleOf(pieceOf(table, 0)) ?? '')?.value.brokerId;
}

/** Its namespace may be gone too, so it has no owner. */
export function dropperOf({ offloaders, brokers }: ClusterView, table: TablePlace): string | undefined {
  return favouriteOf(table, (offloaders.records.size > 0 ? offloaders : brokers).records.keys());
}

/** Rendezvous hashing: a process that comes or goes moves only its own share. */
function favouriteOf({ id }: TablePlace, candidates: Iterable<string>): string | undefined {
  let [favourite, highest]: [string | undefined, number] = [undefined, -1];
  for (const candidate of candidates) {
    const key = Buffer.from(`${id}/${candidate}`);
    const score = hashKey(key, 0, key.length);
    if (score > highest) [favourite, highest] = [candidate, score];
  }
  return favourite;
}
