import { X509Certificate } from 'node:crypto';
import { render } from './render.ts';

test('nothing runs once, except the test', async () => {
  const { objects } = await render();
  const hooks = objects.filter(
    ({ kind, metadata }) => kind === 'Job' || metadata.annotations?.['helm.sh/hook'],
  );
  expect(hooks).toMatchObject([{ kind: 'Pod', metadata: { annotations: { 'helm.sh/hook': 'test' } } }]);
});

test('etcd compacts, spreads over zones and nodes, and has a disruption budget', async () => {
  const { one } = await render();
  const { template } = one('StatefulSet').spec;
  const { selector, maxUnavailable } = one('PodDisruptionBudget').spec;
  expect(template.metadata.labels).toMatchObject(selector.matchLabels);
  expect(
    template.spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution,
  ).toMatchObject([{ podAffinityTerm: { topologyKey: 'kubernetes.io/hostname', labelSelector: selector } }]);
  expect(template.spec.containers[0].command).toContain('--auto-compaction-retention=1h');
  expect(template.spec.topologySpreadConstraints).toMatchObject([
    { topologyKey: 'topology.kubernetes.io/zone', labelSelector: selector },
    { topologyKey: 'kubernetes.io/hostname', labelSelector: selector },
  ]);
  expect(maxUnavailable).toBe(1);
});

test.each([[[]], [['*']]])('no role has a wildcard, with further namespaces %j', async (namespaces) => {
  const { objects } = await render({ operator: { namespaces } });
  expect(JSON.stringify(objects.flatMap(({ rules }) => rules ?? []))).not.toMatch(/\*|secrets/);
  const overPods = objects.filter(({ rules }) => rules?.some(({ resources }) => resources.includes('pods')));
  expect(overPods.map(({ kind }) => kind)).toEqual([namespaces.length > 0 ? 'ClusterRole' : 'Role']);
});

test('values reach their places, as text where YAML would make them something else', async () => {
  const pod = {
    labels: { team: 'a' },
    annotations: { b: 'c' },
    env: [{ name: 'TZ', value: 'UTC' }],
    nodeSelector: { d: 'e' },
    securityContext: {},
  };
  const { one } = await render({
    image: { registry: 'example.com/mq', tag: '1.10', pullSecrets: ['key'] },
    operator: { pod, settings: { 'log-level': 'debug' } },
    etcd: { pod, replicas: 1, storage: { storageClassName: 'fast' } },
    brokers: {
      settings: { 'auto-split': false, 'split-topics': 2_000_000 },
      resources: { requests: { cpu: 0.5 } },
    },
    bookies: { zone: 'north', replicas: 0 },
    cluster: { objectStore: { s3: { pathStyle: false } } },
    offloaders: { replicas: 2, threads: 3, resources: { requests: { cpu: 0.5 } } },
  });
  expect(one('Cluster').spec).toMatchObject({
    etcd: { url: 'etcds://geminga-etcd-0.ops.svc:2379' },
    images: { bookie: 'example.com/mq/geminga-bookie:1.10', pullSecrets: ['key'] },
    objectStore: { s3: { pathStyle: false } },
    offloaders: { replicas: 2, threads: 3, resources: { requests: { cpu: '0.5' } } },
  });
  expect(one('BrokerPool').spec).toMatchObject({
    settings: { 'auto-split': 'false', 'split-topics': '2000000' },
    resources: { requests: { cpu: '0.5' } },
  });
  expect(one('BookiePool').spec).toMatchObject({ zone: 'north', declaredReplicas: 0 });
  expect(one('StatefulSet').spec.volumeClaimTemplates[0].spec.storageClassName).toBe('fast');
  expect(one('Deployment').spec.template.spec.containers[0].args).toContain('--log-level=debug');
  for (const kind of ['Deployment', 'StatefulSet']) {
    const { metadata, spec } = one(kind).spec.template;
    expect(metadata).toMatchObject({ labels: pod.labels, annotations: pod.annotations });
    expect(spec).toMatchObject({ nodeSelector: pod.nodeSelector, imagePullSecrets: [{ name: 'key' }] });
    expect(spec.containers[0].env).toContainEqual(pod.env[0]);
    expect(spec.securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  }
});

test("the certificates name their hosts, and etcd's CA signs only etcd's", async () => {
  const { all, one } = await render({ tls: { extraHosts: ['mq.example.com', '192.0.2.1'] } });
  const certificates = Object.fromEntries(
    all('Secret').map(({ metadata, data }) => [metadata.name, new X509Certificate(atob(data['tls.crt']))]),
  );
  const signedBy = (ca: X509Certificate) =>
    Object.keys(certificates).filter(
      (name) => !certificates[name].ca && certificates[name].verify(ca.publicKey),
    );
  expect(signedBy(new X509Certificate(one('ConfigMap').data['ca.crt']))).toEqual(['geminga-tls']);
  expect(signedBy(certificates['geminga-etcd-ca'])).toEqual(['geminga-etcd-member', 'geminga-etcd-client']);
  for (const host of ['geminga.ops.svc', 'localhost', 'mq.example.com'])
    expect(certificates['geminga-tls'].checkHost(host)).toBe(host);
  expect(certificates['geminga-tls'].checkIP('192.0.2.1')).toBe('192.0.2.1');
});

test('with cert-manager, the chart makes no key', async () => {
  const issuerRef = { kind: 'ClusterIssuer', name: 'company' };
  const { all, one } = await render({
    tls: { issuerRef, caConfigMap: 'trust' },
    etcd: { tls: { certManager: true } },
  });
  const issuerOf = (secret: string) =>
    all('Certificate').find(({ spec }) => spec.secretName === secret).spec.issuerRef.name;
  const { tls, etcd } = one('Cluster').spec;
  const member = one('StatefulSet').spec.template.spec.volumes[0].secret.secretName;
  expect([...all('Secret'), ...all('ConfigMap')]).toEqual([]);
  expect([tls.caConfigMap, issuerOf(tls.secret)]).toEqual(['trust', 'company']);
  expect([etcd.certificateSecret, member].map(issuerOf)).toEqual(['geminga-etcd-ca', 'geminga-etcd-ca']);
  expect(all('Issuer').map(({ metadata }) => metadata.name)).toEqual([
    issuerOf('geminga-etcd-ca'),
    'geminga-etcd-ca',
  ]);
});

test('nor with your own Secrets', async () => {
  const tls = { secret: 'mine', caConfigMap: 'trust' };
  const { all, one } = await render({
    tls,
    etcd: { tls: { memberSecret: 'member', clientSecret: 'client' } },
  });
  expect([...all('Secret'), ...all('Certificate')]).toEqual([]);
  expect(one('Cluster').spec).toMatchObject({
    tls,
    etcd: { caSecret: 'client', certificateSecret: 'client' },
  });
  expect(one('StatefulSet').spec.template.spec.volumes).toMatchObject([{ secret: { secretName: 'member' } }]);
});

test('each protection can be turned off', async () => {
  const off = { enabled: false };
  const { all, one } = await render({ auth: off, tls: off, networkPolicy: off, etcd: { tls: off } });
  expect([...all('Secret'), ...all('NetworkPolicy')]).toEqual([]);
  expect(Object.keys(one('Cluster').spec)).toEqual(['etcd', 'images', 'operatorNamespace']);
  expect(JSON.stringify([one('Cluster'), one('StatefulSet'), one('Pod')])).not.toMatch(
    /https|etcds|cert|token"/,
  );
});

test('the network policies leave only the probes open to strangers', async () => {
  const clients = [{ namespaceSelector: { matchLabels: { team: 'a' } } }];
  const { all } = await render({ networkPolicy: { clients } });
  const open = all('NetworkPolicy').map(({ spec: { podSelector, ingress } }) => [
    podSelector.matchLabels['app.kubernetes.io/component'],
    ingress.filter(({ from }) => !from).flatMap(({ ports }) => ports.map(({ port }) => port)),
  ]);
  expect(Object.fromEntries(open)).toEqual({
    operator: [8080],
    broker: [],
    bookie: [8000],
    offloader: [8081],
    etcd: [2381],
  });
  expect(all('NetworkPolicy').flatMap(({ spec }) => spec.ingress[0].from)).toContainEqual(clients[0]);
});

test.each([
  [{ tls: { secret: 'mine' } }, /tls.caConfigMap goes with/],
  [{ auth: { enabled: false, passwordsSecret: 'users' } }, /need auth.enabled/],
  [{ etcd: { tls: { memberSecret: 'member' } } }, /go together/],
  [{ broker: { replicas: 3 } }, /broker\b/],
  [{ bookies: { storage: { data: { sise: '1Ti' } } } }, /sise/],
  [{ brokers: { replicas: 'many' } }, /replicas/],
  [{ offloaders: { replicas: 1, threads: 0 } }, /threads/],
  [{ etcd: { replicas: 2 } }, /replicas/],
  [{ etcd: { external: { url: 'http://etcd:2379' } } }, /url/],
  [{ operator: { settings: { namespace: 'other' } } }, /which the chart decides/],
  [{ etcd: { pod: { labels: { 'app.kubernetes.io/name': 'mine' } } } }, /pod.labels cannot have/],
  [{ operator: { enabled: false }, cluster: { enabled: false } }, /nothing to install/],
])('the values %j are refused', async (values, complaint) => {
  await expect(render(values)).rejects.toThrow(complaint);
});

test("a release's name must do for a Service", async () => {
  await expect(render({}, '1st')).rejects.toThrow('must begin with a letter');
});
