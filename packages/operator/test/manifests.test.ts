import { stringify } from 'yaml';
import { statefulSetOf } from '../src/cluster/manifests.ts';
import { CLUSTER_SPEC, OPERATOR, stored } from './resources.ts';

const ZONE = 'topology.kubernetes.io/zone';
const NODE = 'kubernetes.io/hostname';

function podOf(kind: string, spec = {}, clusterSpec = {}) {
  const cluster = stored('Cluster', 'ops/main', { ...CLUSTER_SPEC, ...clusterSpec });
  const { template } = statefulSetOf(
    cluster,
    stored(kind, 'ops/pool', { cluster: 'main', ...spec }),
    OPERATOR,
  ).spec;
  const [container] = template.spec!.containers;
  const variables = Object.fromEntries(
    container!.env!.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]),
  );
  return { ...template.spec!, labels: template.metadata!.labels, container: container!, variables };
}

test.each([
  ['BrokerPool', 'broker', 'bookie'],
  ['BookiePool', 'bookie', 'broker'],
])(
  "a %s's pods spread over zones and nodes, and prefer a node without the other kind",
  (kind, role, other) => {
    const { topologySpreadConstraints, affinity, labels } = podOf(kind);
    const selecting = (component: string) => ({
      matchLabels: { 'geminga.dev/cluster': 'main', 'app.kubernetes.io/component': component },
    });
    expect(labels).toMatchObject(selecting(role).matchLabels);
    expect(topologySpreadConstraints).toEqual(
      [ZONE, NODE].map((topologyKey) => ({
        topologyKey,
        maxSkew: 1,
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector: selecting(role),
      })),
    );
    const terms = affinity!.podAntiAffinity!.preferredDuringSchedulingIgnoredDuringExecution;
    expect(terms).toContainEqual({
      weight: 100,
      podAffinityTerm: { topologyKey: NODE, labelSelector: selecting(role) },
    });
    expect(terms).toContainEqual({
      weight: 50,
      podAffinityTerm: { topologyKey: NODE, labelSelector: selecting(other) },
    });
  },
);

test("a bookie's zone is its pool's, which also places it, or else its node's", () => {
  expect(podOf('BookiePool', { zone: 'north', pod: { nodeSelector: { disk: 'fast' } } })).toMatchObject({
    nodeSelector: { [ZONE]: 'north', disk: 'fast' },
    variables: { GEMINGA_ZONE: 'north' },
  });
  expect(podOf('BookiePool').variables.GEMINGA_ZONE).toEqual({
    fieldRef: { fieldPath: `metadata.labels['${ZONE}']` },
  });
});

test("the journal's budget fits its volume", () => {
  const { variables } = podOf('BookiePool', { storage: { journal: { size: '10G' } } });
  expect(variables.GEMINGA_JOURNAL_SIZE).toBe('6000000000');
});

test('settings stay text', () => {
  const { container } = podOf('BrokerPool', {
    settings: { 'log-level': '$(POD_NAME) --bind=x', 'split-topics': 5 },
  });
  expect(container.args).toEqual(['broker', '--log-level=$$(POD_NAME) --bind=x', '--split-topics=5']);
});

test('every option reaches the pod, but none changes the labels that it is found by', () => {
  const passed = {
    tolerations: [{ key: 'storage' }],
    affinity: { nodeAffinity: {} },
    topologySpreadConstraints: [],
    priorityClassName: 'high',
  };
  const pod = {
    ...passed,
    labels: { team: 'a', 'geminga.dev/pool': 'other' },
    env: [{ name: 'TZ', value: 'UTC' }],
    securityContext: {},
  };
  const images = { ...CLUSTER_SPEC.images, pullPolicy: 'Always', pullSecrets: ['key'] };
  const resources = { limits: { memory: '2Gi' } };
  const made = podOf(
    'BrokerPool',
    { pod, image: 'canary', resources, labels: { a: 'b', c: 'd' } },
    { images, name: 'East' },
  );
  expect(made).toMatchObject({
    ...passed,
    labels: { team: 'a', 'geminga.dev/pool': 'pool' },
    imagePullSecrets: [{ name: 'key' }],
    container: { image: 'canary', imagePullPolicy: 'Always', resources },
    variables: { TZ: 'UTC', GEMINGA_LABEL: 'a=b,c=d', GEMINGA_CLUSTER: 'East' },
  });
  expect(made.securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
});

// Any difference restarts every pod when the operator is upgraded.
test.each(['BrokerPool', 'BookiePool'])("a %s's pods stay as earlier releases made them", (kind) => {
  const etcd = { ...CLUSTER_SPEC.etcd, caSecret: 'ca', credentialsSecret: 'user' };
  const pool = { cluster: 'main', settings: { 'log-level': 'debug' }, pod: { env: [{ name: 'TZ' }] } };
  const { spec } = statefulSetOf(
    stored('Cluster', 'ops/main', { ...CLUSTER_SPEC, etcd }),
    stored(kind, 'ops/pool', pool),
    OPERATOR,
  );
  expect(stringify(spec.template, { sortMapEntries: true })).toMatchSnapshot();
});

test.each(['BrokerPool', 'BookiePool'])("a %s's pods have a port for metrics only when asked", (kind) => {
  const { container, variables } = podOf(kind, {}, { metrics: { enabled: true } });
  expect(container.ports).toContainEqual({ name: 'metrics', containerPort: 9464 });
  expect(variables.GEMINGA_METRICS_PORT).toBe('9464');
  expect(podOf(kind, {}, { metrics: { enabled: false } })).toEqual(podOf(kind));
});
