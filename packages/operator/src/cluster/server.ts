import { size, variableOf } from '@geminga/runtime/settings';
import type { V1Container } from '@kubernetes/client-node';
import type { BookiePool, BrokerPool, Cluster, Pool } from '../resources/index.ts';
import type { OffloadersSpec } from '../resources/lakehouse.ts';
import { type Access, etcdAccess, joined, storeAccess } from './access.ts';
import {
  BOOKIE_PORTS,
  bookieHostOf,
  BROKER_PORTS,
  type Component,
  formatLabels,
  LAKEHOUSE_DIRECTORY,
  METRICS_PORT,
  OFFLOADER_PORTS,
  VOLUME_NAMES,
  ZONE_LABEL,
} from './names.ts';
import { peerAccess, signInAccess, tlsAccess } from './security.ts';
import { fromField, literally, type Variables, variablesFor } from './variables.ts';

/** The rest is room for the mover to fall behind, and for the reserve. */
const JOURNAL_SHARE = 0.6;

const PORTS = { broker: BROKER_PORTS, bookie: BOOKIE_PORTS, offloader: OFFLOADER_PORTS };

/** How a broker, a bookie or an offloader is told what to do. */
export interface Server extends Access, Pick<V1Container, 'args' | 'ports'> {
  readonly name: Component;
}

export function poolServerOf(cluster: Cluster, pool: Pool, operatorRole: string): Server {
  if (pool.kind === 'BookiePool')
    return serverOf(cluster, 'bookie', pool.spec, bookieSettings(cluster, pool));
  const doors = [signInAccess(cluster, operatorRole), peerAccess(cluster)];
  return serverOf(cluster, 'broker', pool.spec, brokerSettings(cluster, pool), doors);
}

export function offloaderServerOf(cluster: Cluster, spec: OffloadersSpec): Server {
  return serverOf(cluster, 'offloader', spec, { 'offload-threads': spec.threads });
}

/** Undefined if brokers are to write the tables. */
export function offloadersOf({ spec: { offloaders } }: Cluster): OffloadersSpec | undefined {
  return offloaders?.replicas === 0 ? undefined : offloaders;
}

/** Users' settings are flags, which win over variables, and are refused if they are unknown. */
function serverOf(
  cluster: Cluster,
  name: Component,
  { settings = {}, pod }: Pick<Pool['spec'], 'settings' | 'pod'>,
  own: Variables,
  more: readonly Access[] = [],
): Server {
  const access = joined(etcdAccess(cluster), tlsAccess(cluster), ...more);
  const store = name === 'bookie' ? undefined : storeAccess(cluster);
  const flags = Object.entries(settings).map(([setting, value]) => `--${setting}=${value}`);
  const disks = name === 'bookie' ? VOLUME_NAMES : [];
  const metrics = cluster.spec.metrics?.enabled ? METRICS_PORT : undefined;
  const ports = { ...PORTS[name], ...(metrics && { metrics }) };
  return {
    ...store,
    name,
    args: [name, ...flags.map(literally)],
    env: [
      { name: 'POD_NAME', valueFrom: fromField('metadata.name') },
      ...(pod?.env ?? []),
      { name: variableOf('bind'), value: '0.0.0.0' },
      ...access.env,
      ...variablesFor({ ...own, 'metrics-port': metrics }, variableOf),
      ...(store?.env ?? []),
    ],
    ports: Object.entries(ports).map(([port, containerPort]) => ({ name: port, containerPort })),
    volumeMounts: [
      ...disks.map((disk) => ({ name: disk, mountPath: `/var/lib/geminga/${disk}` })),
      ...access.volumeMounts,
      ...(store?.volumeMounts ?? []),
    ],
    volumes: [...access.volumes, ...(store?.volumes ?? [])],
  };
}

function brokerSettings(cluster: Cluster, { spec }: BrokerPool): Variables {
  const { location, allowedLocations, volumeClaimName } = cluster.spec.objectStore ?? {};
  return {
    cluster: cluster.spec.name ?? cluster.metadata.name,
    // A name would lead to the last pod's address for as long as DNS caches it.
    advertise: fromField('status.podIP'),
    'pulsar-relay-port': BROKER_PORTS['pulsar-relay'],
    label: spec.labels && formatLabels(spec.labels),
    'lakehouse-location': location ? literally(location) : volumeClaimName && LAKEHOUSE_DIRECTORY,
    'allowed-location': allowedLocations && literally(allowedLocations.join()),
    'offload-threads': offloadersOf(cluster) && 0,
  };
}

function bookieSettings(cluster: Cluster, { spec }: BookiePool): Variables {
  return {
    // The name is what ties a bookie to its pod and volumes, also while it is not running.
    advertise: bookieHostOf(cluster, '$(POD_NAME)'),
    'grpc-port': BOOKIE_PORTS.grpc,
    'data-dir': '/var/lib/geminga/data',
    'journal-dir': '/var/lib/geminga/journal',
    'journal-size': Math.floor(bytesIn(spec.storage.journal.size) * JOURNAL_SHARE),
    // Kubernetes 1.35 and later copy the node's zone to its pods.
    zone: spec.zone ?? fromField(`metadata.labels['${ZONE_LABEL}']`),
  };
}

/** Of a quantity as Kubernetes writes a volume's size, or NaN. */
export function bytesIn(quantity: string): number {
  return size.parse(quantity) ?? NaN;
}
