import { size, variableOf } from '@geminga/runtime/settings';
import type { V1Container, V1EnvVar, V1Volume } from '@kubernetes/client-node';
import type { BookiePool, BrokerPool, Cluster, Pool } from '../resources/index.ts';
import {
  BOOKIE_PORTS,
  bookieHostOf,
  BROKER_PORTS,
  formatLabels,
  roleOf,
  VOLUME_NAMES,
  ZONE_LABEL,
} from './names.ts';

/** The rest is room for the mover to fall behind, and for the reserve. */
const JOURNAL_SHARE = 0.6;

/** The settings that a Secret of `spec.etcd` provides, and its key for each. */
const ETCD_FILES = {
  caSecret: { 'metadata-ca-file': 'ca.crt' },
  certificateSecret: { 'metadata-cert-file': 'tls.crt', 'metadata-key-file': 'tls.key' },
  credentialsSecret: { 'metadata-password-file': 'password' },
};

type Settings = Record<string, string | number | NonNullable<V1EnvVar['valueFrom']> | undefined>;

/** How a broker or a bookie is told what to do. */
export interface Server extends Pick<V1Container, 'args' | 'env' | 'ports' | 'volumeMounts'> {
  readonly volumes: V1Volume[];
}

/** Users' settings are flags, which win over variables, and are refused if they are unknown. */
export function serverOf(cluster: Cluster, pool: Pool): Server {
  const role = roleOf(pool);
  const etcd = etcdAccess(cluster);
  const own = pool.kind === 'BrokerPool' ? brokerSettings(cluster, pool) : bookieSettings(cluster, pool);
  const flags = Object.entries(pool.spec.settings ?? {}).map(([name, value]) => `--${name}=${value}`);
  const disks = role === 'bookie' ? VOLUME_NAMES : [];
  return {
    args: [role, ...flags.map(literally)],
    env: [
      { name: 'POD_NAME', valueFrom: fromField('metadata.name') },
      ...(pool.spec.pod?.env ?? []),
      ...variablesFor({ bind: '0.0.0.0', ...etcd.settings, ...own }),
    ],
    ports: Object.entries(role === 'broker' ? BROKER_PORTS : BOOKIE_PORTS).map(([name, containerPort]) => ({
      name,
      containerPort,
    })),
    volumeMounts: [
      ...disks.map((name) => ({ name, mountPath: `/var/lib/geminga/${name}` })),
      ...etcd.volumes.map(({ name }) => ({ name, mountPath: `/etc/geminga/${name}`, readOnly: true })),
    ],
    volumes: etcd.volumes,
  };
}

function brokerSettings(cluster: Cluster, { spec }: BrokerPool): Settings {
  return {
    cluster: cluster.spec.name ?? cluster.metadata.name,
    // A name would lead to the last pod's address for as long as DNS caches it.
    advertise: fromField('status.podIP'),
    'pulsar-relay-port': BROKER_PORTS['pulsar-relay'],
    label: spec.labels && formatLabels(spec.labels),
  };
}

function bookieSettings(cluster: Cluster, { spec }: BookiePool): Settings {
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

function etcdAccess({ spec: { etcd } }: Cluster): { settings: Settings; volumes: V1Volume[] } {
  const settings: Settings = { metadata: literally(etcd.url) };
  const volumes: V1Volume[] = [];
  for (const [field, files] of Object.entries(ETCD_FILES)) {
    const secretName = etcd[field as keyof typeof ETCD_FILES];
    if (secretName === undefined) continue;
    const name = `etcd-${field.replace('Secret', '')}`;
    volumes.push({
      name,
      secret: { secretName, items: Object.values(files).map((key) => ({ key, path: key })) },
    });
    for (const [setting, key] of Object.entries(files)) settings[setting] = `/etc/geminga/${name}/${key}`;
  }
  if (etcd.credentialsSecret !== undefined)
    settings['metadata-user'] = { secretKeyRef: { name: etcd.credentialsSecret, key: 'username' } };
  return { settings, volumes };
}

function variablesFor(settings: Settings): V1EnvVar[] {
  return Object.entries(settings).flatMap(([setting, value]) => {
    if (value === undefined) return [];
    return {
      name: variableOf(setting),
      ...(typeof value === 'object' ? { valueFrom: value } : { value: `${value}` }),
    };
  });
}

function fromField(fieldPath: string): NonNullable<V1EnvVar['valueFrom']> {
  return { fieldRef: { fieldPath } };
}

/** Kubernetes would expand `$(NAME)`. */
function literally(text: string): string {
  return text.replaceAll('$', () => '$$');
}

/** Of a quantity as Kubernetes writes a volume's size, or NaN. */
export function bytesIn(quantity: string): number {
  return size.parse(quantity) ?? NaN;
}
