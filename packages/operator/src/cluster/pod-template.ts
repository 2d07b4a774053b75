import type { V1Affinity, V1Container, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { Cluster, Pool } from '../resources/index.ts';
import { commonLabels, poolSelector, type Role, roleOf, roleSelector, ZONE_LABEL } from './names.ts';
import { serverOf } from './server.ts';

const NODE_LABEL = 'kubernetes.io/hostname';
/** A server gives up on a clean stop after 25 s. */
const GRACE_SECONDS = 40;
/** Long enough for the Service to stop sending a broker new connections. */
const UNLIST_SECONDS = 2;

const AS_USER_1000 = {
  runAsUser: 1000,
  runAsGroup: 1000,
  fsGroup: 1000,
  fsGroupChangePolicy: 'OnRootMismatch',
};

/** Any change to what this returns restarts every pod of every cluster, one at a time. */
export function podTemplateOf(cluster: Cluster, pool: Pool): V1PodTemplateSpec {
  const role = roleOf(pool);
  const { images } = cluster.spec;
  const { pod = {}, zone } = pool.spec;
  const { volumes, ...server } = serverOf(cluster, pool);
  const container: V1Container = {
    ...server,
    name: role,
    image: pool.spec.image ?? images[role],
    imagePullPolicy: images.pullPolicy,
    resources: pool.spec.resources as V1Container['resources'],
    // A broker opens no port until it has reached etcd.
    startupProbe: { httpGet: { path: '/healthz', port: 'http' }, periodSeconds: 1, failureThreshold: 300 },
    readinessProbe: { httpGet: { path: '/readyz', port: 'http' }, periodSeconds: 2, timeoutSeconds: 5 },
    livenessProbe: { httpGet: { path: '/healthz', port: 'http' }, timeoutSeconds: 5, failureThreshold: 6 },
    lifecycle: role === 'broker' ? { preStop: { sleep: { seconds: UNLIST_SECONDS } } } : undefined,
    // So that the pool's status can say why a pod keeps failing.
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
  };
  return {
    metadata: {
      labels: { ...pod.labels, ...commonLabels(cluster), ...poolSelector(cluster, pool) },
      annotations: pod.annotations,
    },
    spec: {
      containers: [container],
      volumes,
      imagePullSecrets: images.pullSecrets?.map((name) => ({ name })),
      automountServiceAccountToken: false,
      // A Service named geminga would set GEMINGA_PORT.
      enableServiceLinks: false,
      terminationGracePeriodSeconds: GRACE_SECONDS,
      securityContext: {
        runAsNonRoot: true,
        seccompProfile: { type: 'RuntimeDefault' },
        ...(pod.securityContext ?? AS_USER_1000),
      },
      priorityClassName: pod.priorityClassName,
      nodeSelector: zone === undefined ? pod.nodeSelector : { ...pod.nodeSelector, [ZONE_LABEL]: zone },
      tolerations: pod.tolerations,
      affinity: pod.affinity ?? apartFromOthers(cluster, role),
      topologySpreadConstraints:
        pod.topologySpreadConstraints ??
        [ZONE_LABEL, NODE_LABEL].map((topologyKey) => ({
          topologyKey,
          maxSkew: 1,
          whenUnsatisfiable: 'ScheduleAnyway',
          labelSelector: { matchLabels: roleSelector(cluster, role) },
        })),
    },
  };
}

/** Above all from its own kind, which share a failure, and then from the other, which it competes with. */
function apartFromOthers(cluster: Cluster, role: Role): V1Affinity {
  const terms = (['broker', 'bookie'] as const).map((other) => ({
    weight: other === role ? 100 : 50,
    podAffinityTerm: {
      topologyKey: NODE_LABEL,
      labelSelector: { matchLabels: roleSelector(cluster, other) },
    },
  }));
  return { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: terms } };
}
