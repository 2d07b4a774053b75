import type { Row, Target } from '../report/row.ts';
import {
  fastestOn,
  medianOf,
  type Standing,
  type Standings,
  titleOf,
  type Turn,
} from '../report/standings.ts';
import { summarize, type Summary } from '../statistics.ts';
import type { Workload } from './workloads.ts';

const DISK_BOUND_SHARE = 0.9;

/** Each of our entrants against the fastest peer that syncs and, where the workload asks, the fastest that does not. */
export function throughputRows(
  table: Standings,
  { lead, equalsUnsynced }: Pick<Workload, 'lead' | 'equalsUnsynced'>,
): Row[] {
  const synced = fastestOn('synced', table.entrants);
  const unsynced = equalsUnsynced && fastestOn('unsynced', table.entrants);
  return ours(table).flatMap((own) => {
    const against = (peer: Standing, limit: number | undefined): Row => ({
      name: `${titleOf(table)}: ${own.name}`,
      unit: 'msg/s',
      figure: rates(own),
      cost: { serverUs: medianOf(own.peak, 'serverUs'), generatorUs: medianOf(own.peak, 'clientUs') },
      baseline: { name: peer.name, figure: rates(peer) },
      ...(limit !== undefined && { target: atLeast(limit) }),
    });
    return [
      ...(synced ? [against(synced, lead && (isCheaperUnderOneBound(own, synced) ? 1 : lead))] : []),
      ...(unsynced ? [against(unsynced, 1)] : []),
    ];
  });
}

/** Each of ours that could keep up, against the lowest p99 of the peers that sync and could. */
export function latencyRows(table: Standings, { lead }: Pick<Workload, 'lead'>): Row[] {
  const timed = table.entrants.filter(({ paced }) => paced.length > 0);
  const [best] = timed
    .filter(({ side }) => side === 'synced')
    .sort((a, b) => receiptP99(a.paced).median - receiptP99(b.paced).median);
  if (!best) return [];
  return ours({ entrants: timed }).map(({ name, paced }) => ({
    name: `${titleOf(table)}, p99 to receipt: ${name}`,
    unit: 'ms',
    figure: receiptP99(paced),
    baseline: { name: best.name, figure: receiptP99(best.paced) },
    ...(lead !== undefined && { target: { bound: 'at most', limit: 1, relative: true } }),
  }));
}

/** When neither server is what sets the pace, a lead cannot be had, and the cost decides. */
function isCheaperUnderOneBound(own: Standing, peer: Standing): boolean {
  const isHeldBack = ({ peak }: Standing): boolean =>
    medianOf(peak, 'diskBusyShare') >= DISK_BOUND_SHARE ||
    medianOf(peak, 'clientUs') > medianOf(peak, 'serverUs');
  return (
    isHeldBack(own) && isHeldBack(peer) && medianOf(own.peak, 'serverUs') < medianOf(peer.peak, 'serverUs')
  );
}

function ours({ entrants }: Pick<Standings, 'entrants'>): Standing[] {
  return entrants.filter(({ side }) => side === 'ours');
}

function rates({ peak }: Standing): Summary {
  return summarize(peak.map(({ rate }) => rate));
}

function receiptP99(turns: readonly Turn[]): Summary {
  return summarize(turns.map(({ receipt }) => receipt?.p99Ms ?? NaN));
}

function atLeast(limit: number): Target {
  return { bound: 'at least', limit, relative: true };
}
