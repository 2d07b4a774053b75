import { progressing, stalled, type Verdict } from '../../reporter.ts';
import { isReady, type PodSeat, type Replication, type SeenPool, stayingSeats } from '../seen.ts';
import { counted } from './step.ts';

/** What keeps these seats from all being ready. A pod that fails comes before one that is only starting. */
export function unreadiness(seats: readonly PodSeat[]): Verdict | undefined {
  const seat = seats.find(({ pod }) => pod?.isFailing) ?? seats.find((each) => !isReady(each));
  if (!seat) return undefined;
  const { name, pod } = seat;
  if (!pod) return progressing('PodNotReady', `${name} has not been created yet`);
  const message = `${name} is not ready${pod.trouble === undefined ? '' : `: ${pod.trouble}`}`;
  return pod.isFailing ? stalled('PodFailing', message) : progressing('PodNotReady', message);
}

/** Why the pods that stay in these pools cannot yet take over from one that leaves. */
export function takeoverDoubt(pools: readonly SeenPool[]): string | undefined {
  const coming = pools.find(({ size, wanted }) => size < wanted);
  return coming ? `${coming.name} is growing` : unreadiness(pools.flatMap(stayingSeats))?.message;
}

/** Why it cannot be said that every ledger has all its replicas. */
export function replicationDoubt(replication: Replication | undefined): string | undefined {
  if (!replication) return 'no broker can say how replication stands';
  const { underReplicatedLedgers: ledgers } = replication;
  if (ledgers === undefined) return 'the auditor is catching up';
  return ledgers === 0 ? undefined : `${counted(ledgers, 'ledger')} still to be replicated`;
}
