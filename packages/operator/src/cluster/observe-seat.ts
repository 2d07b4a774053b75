import type { Bookie } from '@geminga/protocol/admin';
import { formatAddress } from '@geminga/runtime';
import { isDeleted, type Pod, type StatefulSet, type VolumeClaim } from '../kube/objects.ts';
import type { BookiePool, Pool } from '../resources/index.ts';
import { BOOKIE_PORTS, bookieHostOf, BROKER_PORTS, VOLUME_NAMES, type VolumeName } from './names.ts';
import { observePod } from './observe-pod.ts';
import type { Sources } from './observe.ts';
import type { Seat, SeenVolume } from './seen.ts';
import { bytesIn } from './server.ts';
import type { Survey } from './survey.ts';

export function observeSeat(
  name: string,
  pool: Pool | undefined,
  set: StatefulSet | undefined,
  sources: Sources,
): Seat {
  const { cluster, inventory, survey, nowMs } = sources;
  const pod = inventory.pods.find(({ metadata }) => metadata.name === name);
  const address = formatAddress({ host: bookieHostOf(cluster, name), port: BOOKIE_PORTS.ledgers });
  const bookies = survey?.bookies.filter((bookie) => bookie.address === address) ?? [];
  const bookie = bookies.find(({ running }) => running);
  const storage = pool?.kind === 'BookiePool' ? pool.spec.storage : undefined;
  const claims = VOLUME_NAMES.flatMap((kind) =>
    inventory.claims
      .filter(({ metadata }) => metadata.name === `${kind}-${name}`)
      .map((claim) => ({ kind, claim })),
  );
  const claimedBytes = claims.reduce((sum, { claim }) => sum + requestedBytes(claim), 0);
  return {
    name,
    pod: pod && observePod(pod, set, nowMs),
    volumes: claims.map(({ kind, claim }) => observeVolume(claim, storage?.[kind])),
    bookies,
    handicap: bookie && handicapOf(bookie, survey),
    usage: bookie ? fullness(bookie, claimedBytes) : loadOf(pod, survey),
  };
}

function observeVolume(
  claim: VolumeClaim,
  wanted: BookiePool['spec']['storage'][VolumeName] | undefined,
): SeenVolume {
  return {
    name: claim.metadata.name,
    state: isDeleted(claim) ? 'terminating' : claim.status?.phase === 'Pending' ? 'pending' : 'bound',
    growTo: wanted && requestedBytes(claim) < bytesIn(wanted.size) ? wanted.size : undefined,
    missedClass:
      wanted?.storageClassName === claim.spec?.storageClassName ? undefined : wanted?.storageClassName,
  };
}

/** One that was edited to a form that we do not read is left alone. */
function requestedBytes({ spec }: VolumeClaim): number {
  return bytesIn(spec?.resources?.requests?.storage ?? '') || Infinity;
}

function handicapOf({ id, state, writable }: Bookie, survey: Survey | undefined): string | undefined {
  if (state !== 'active') return undefined;
  const broker = survey?.cutOffBrokers.get(id);
  if (broker !== undefined) return `cannot be reached by ${broker}`;
  return writable ? undefined : 'takes no writes';
}

/** A volume that is a directory of its node shows all the node's free space, so the claims' size counts too. */
function fullness({ usedBytes, freeBytes }: Bookie, claimedBytes: number): number {
  return usedBytes / Math.max(1, Math.min(usedBytes + freeBytes, claimedBytes));
}

function loadOf(pod: Pod | undefined, survey: Survey | undefined): number | undefined {
  const id = formatAddress({ host: pod?.status?.podIP ?? '', port: BROKER_PORTS.http });
  return survey?.brokers.find((broker) => broker.id === id)?.load?.cpu;
}
