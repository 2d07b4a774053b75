import { progressing, stalled } from '../../reporter.ts';
import { isReady, poolsOf, type Seat, type SeenCluster, type SeenPool, stayingSeats } from '../seen.ts';
import { replicationDoubt, takeoverDoubt } from './health.ts';
import { counted, doing, type Task } from './step.ts';

/*
 * A bookie leaves in this order: it is drained, its pod goes, and then its volumes do. Each step follows from what
 * the last one left behind, so the operator can die between any two.
 */

export function resizeBookies(pool: SeenPool, cluster: SeenCluster): (Task | undefined)[] {
  const shortfall = pool.size > pool.wanted ? shortfallOf(cluster) : undefined;
  const refusal =
    shortfall === undefined ? undefined : stalled('TooFewBookies', `the scale-down is refused: ${shortfall}`);
  const target = refusal ? pool.size : pool.wanted;
  return [
    refusal,
    recommission(pool.seats.slice(0, Math.min(pool.size, target))),
    resize(pool, target, cluster),
  ];
}

export function growVolumes(pool: SeenPool): Task | undefined {
  for (const { name, state, growTo } of stayingSeats(pool).flatMap(({ volumes }) => volumes)) {
    if (growTo !== undefined && state === 'bound')
      return doing(
        { kind: 'growVolume', volume: name, size: growTo },
        'GrowingVolume',
        `growing ${name} to ${growTo}`,
      );
  }
  return undefined;
}

/** Claims outlive their pool, and one of the same name takes them as they are. */
export function checkClasses(pool: SeenPool): Task | undefined {
  const volume = stayingSeats(pool)
    .flatMap(({ volumes }) => volumes)
    .find(({ missedClass }) => missedClass !== undefined);
  const advice = 'a claim cannot change its class, so move to a pool of another name';
  return (
    volume &&
    stalled('WrongStorageClass', `${volume.name} is not of the class ${volume.missedClass ?? ''}: ${advice}`)
  );
}

/** How many bookies there will be beyond those that the largest ensemble needs. */
export function spareBookies(cluster: SeenCluster): number | undefined {
  if (!cluster.replication) return undefined;
  const { outsiders, largestEnsemble } = cluster.replication;
  return (
    poolsOf(cluster, 'bookie').reduce((sum, { wanted }) => sum + wanted, outsiders) - largestEnsemble.bookies
  );
}

/** Undefined if the bookies that there will be are enough. */
export function shortfallOf(cluster: SeenCluster): string | undefined {
  const spare = spareBookies(cluster) ?? 0;
  if (!cluster.replication || spare >= 0) return undefined;
  const { bookies, owner } = cluster.replication.largestEnsemble;
  return `${owner} needs ${counted(bookies, 'bookie')}, and the pools would have ${bookies + spare}`;
}

/** A scale-down was called off. */
function recommission(seats: readonly Seat[]): Task | undefined {
  for (const { name, bookies, volumes } of seats) {
    const bookie = bookies.find(
      ({ running, state }) => running && ['draining', 'decommissioned'].includes(state),
    );
    if (bookie && volumes.every(({ state }) => state !== 'terminating'))
      return doing(
        { kind: 'recommission', bookie: bookie.id },
        'Recommissioning',
        `${name} takes ledgers again`,
      );
  }
  return undefined;
}

function resize(pool: SeenPool, target: number, cluster: SeenCluster): Task | undefined {
  const { size, seats } = pool;
  const beyond = seats.slice(size);
  const stopping = beyond.find(({ pod }) => pod);
  if (stopping) return progressing('ScalingDown', `${stopping.name} is stopping`);
  const vanishing = beyond.flatMap(({ volumes }) => volumes).find(({ state }) => state === 'terminating');
  if (vanishing) return progressing('ScalingDown', `the volume ${vanishing.name} is being deleted`);

  // Its pod was taken away without a drain, as by an uninstall, or it registered at the last moment.
  const needed = seats.findLastIndex((seat) => seat.volumes.length > 0 && mayHoldLedgers(seat)) + 1;
  const unknown = cluster.replication ? undefined : beyond.find(({ volumes }) => volumes.length > 0);
  const doubt = replicationDoubt(cluster.replication);
  const spent = beyond.filter(isSpent).flatMap(({ volumes }) => volumes)[0];
  if (spent && doubt === undefined)
    return doing(
      { kind: 'deleteVolume', volume: spent.name },
      'DeletingVolume',
      `deleting the drained volume ${spent.name}`,
    );
  // Growing never waits: the new bookie may be what replication needs.
  if (size < target)
    return doing({ kind: 'resize', size: target }, 'ScalingUp', `going to ${counted(target, 'bookie')}`);
  if (size < needed) {
    const message = `starting ${pool.name}-${needed - 1} again, because it has not been drained`;
    return doing({ kind: 'resize', size: needed }, 'ScalingUp', message);
  }
  if (size > target) return shrink(pool, target, cluster);
  if (spent ?? unknown) return progressing('ScalingDown', `spare volumes stay for now: ${doubt ?? ''}`);
  return undefined;
}

/** All that are to leave drain together, or one's ledgers would be copied to the next. */
function shrink({ size, seats }: SeenPool, target: number, cluster: SeenCluster): Task | undefined {
  const leaving = seats.slice(target, size).toReversed();
  const [last] = leaving;
  if (!last) return undefined;
  const wait = (why: string): Task => progressing('ScalingDown', `${last.name} stays for now: ${why}`);
  const doubt = replicationDoubt(cluster.replication);
  if (!cluster.replication) return wait(doubt ?? '');
  const remove = doing({ kind: 'resize', size: size - 1 }, 'ScalingDown', `stopping ${last.name}`);
  // It never joined. If it does so at this very moment, it is found by its volumes.
  if (last.bookies.length === 0)
    return isReady(last) ? wait('it runs, yet the brokers do not know it') : remove;

  for (const { name, bookies } of leaving) {
    const bookie = bookies.find(({ state }) => state === 'active');
    if (!bookie) continue;
    const hold = takeoverDoubt(poolsOf(cluster, 'bookie'));
    if (hold !== undefined) return wait(hold);
    return doing({ kind: 'decommission', bookie: bookie.id }, 'Draining', `moving the ledgers off ${name}`);
  }
  if (mayHoldLedgers(last)) return progressing('Draining', drainOf(last));
  return doubt === undefined ? remove : wait(doubt);
}

function mayHoldLedgers({ bookies }: Seat): boolean {
  return bookies.some(({ state }) => state === 'active' || state === 'draining');
}

/** Volumes that no bookie is known for are kept, unless they were never provided: etcd may be the wrong one. */
function isSpent(seat: Seat): boolean {
  if (seat.bookies.length > 0) return !mayHoldLedgers(seat);
  return seat.volumes.every(({ state }) => state === 'pending');
}

function drainOf({ name, bookies }: Seat): string {
  const progress = bookies.find(({ state }) => state === 'draining')?.progress;
  if (!progress) return `moving the ledgers off ${name}`;
  const [blocker] = progress.blockers;
  const blocked = blocker
    ? `; ledger ${blocker.ledgerId} of ${blocker.topic} cannot leave yet: ${blocker.reason}`
    : '';
  return `${name} still holds ${counted(progress.ledgersLeft, 'ledger')}${blocked}`;
}
