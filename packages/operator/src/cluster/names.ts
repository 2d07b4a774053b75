import type { Cluster, Pool } from '../resources/index.ts';

/* Volumes and bookies' addresses are found by these names, so they can never change. */

export type Role = 'broker' | 'bookie';
export type Component = Role | 'offloader';

export const CLUSTER_LABEL = 'geminga.dev/cluster';
const POOL_LABEL = 'geminga.dev/pool';
export const COMPONENT_LABEL = 'app.kubernetes.io/component';
export const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';
export const MANAGER = 'geminga-operator';
const NAME_LABEL = 'app.kubernetes.io/name';
/** Those that the operator puts on a pod. */
export const OWN_LABELS = [NAME_LABEL, COMPONENT_LABEL, MANAGED_BY_LABEL, CLUSTER_LABEL, POOL_LABEL];
export const ZONE_LABEL = 'topology.kubernetes.io/zone';
/** On an offloader's pod, a digest of the template that it was made from. */
export const TEMPLATE_ANNOTATION = 'geminga.dev/template';

export const BROKER_PORTS = { pulsar: 6650, 'pulsar-relay': 6652, grpc: 6660, http: 8080 };
/** Of the Service, where lookups always name the owner's own address. */
export const DIRECT_PULSAR_PORT = 6653;
export const BOOKIE_PORTS = { ledgers: 3181, grpc: 3182, http: 8000 };
export const OFFLOADER_PORTS = { http: 8081 };
/** Of all three, if the Cluster asks for it. */
export const METRICS_PORT = 9464;

/** Where the object store's volume is mounted. Tables there are recorded by their whole path. */
export const LAKEHOUSE_DIRECTORY = '/var/lib/geminga/lakehouse';

export const SECRETS_DIRECTORY = '/etc/geminga';
/** Where a Secret or a ConfigMap has a CA's certificate. */
export const CA_KEY = 'ca.crt';

export const VOLUME_NAMES = ['journal', 'data'] as const;
export type VolumeName = (typeof VOLUME_NAMES)[number];

export function roleOf({ kind }: Pool): Role {
  return kind === 'BrokerPool' ? 'broker' : 'bookie';
}

/** Its pods are this, a dash and a number. */
export function setNameOf(pool: Pool): string {
  return `${pool.metadata.name}-${roleOf(pool)}`;
}

export function offloaderNameOf({ metadata }: Cluster): string {
  return `${metadata.name}-offloader`;
}

export function serviceHostOf({ metadata }: Cluster): string {
  return `${metadata.name}.${metadata.namespace}.svc`;
}

/** No spec can choose it, or a Cluster's owner could collect the operator's tokens for another, or for Kubernetes. */
export function audienceOf({ metadata }: Cluster): string {
  return `geminga.dev/${metadata.namespace}/${metadata.name}`;
}

export function bookieServiceOf({ metadata }: Cluster): string {
  return `${metadata.name}-bookies`;
}

export function bookieHostOf(cluster: Cluster, podName: string): string {
  return `${podName}.${bookieServiceOf(cluster)}.${cluster.metadata.namespace}.svc`;
}

export function roleSelector({ metadata }: Cluster, role: Component): Record<string, string> {
  return { [CLUSTER_LABEL]: metadata.name, [COMPONENT_LABEL]: role };
}

export function poolSelector(cluster: Cluster, pool: Pool): Record<string, string> {
  return { ...roleSelector(cluster, roleOf(pool)), [POOL_LABEL]: pool.metadata.name };
}

export function commonLabels({ metadata }: Cluster): Record<string, string> {
  return { [NAME_LABEL]: 'geminga', [MANAGED_BY_LABEL]: MANAGER, [CLUSTER_LABEL]: metadata.name };
}

/** `key=value,key=value` */
export function formatLabels(labels: Readonly<Record<string, string>>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(',');
}
