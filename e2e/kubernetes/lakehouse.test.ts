import { MONITORING, scrapePodMonitors } from './monitoring.ts';
import { OBJECT_STORE, startSeaweedFs } from './seaweedfs.ts';
import { eventually, resource, secret, story, useSite } from './support.ts';

const VALUES = ['one', 'two', 'three'];
const POLICY = { format: 'iceberg', commitIntervalMs: 200, bookieSeconds: 0 };

const site = useSite();
const step = story(site);
const topic = (name: string, lakehouse: object) =>
  resource('Topic', name, { tenant: 'public', namespace: 'lake', policies: { lakehouse } });
const replay = async (name: string) =>
  (await site.geminga(`consume ${name} -s late -p earliest -n 3 --timeout 60s --output json`))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).value);

async function offload(name: string) {
  await site.geminga(`produce ${name} -m ${VALUES.join(' -m ')}`);
  return site.admin(`topics offload-status ${name} --wait-complete`);
}

beforeAll(async () => {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await site.release.apply(
    secret('catalogs', { 'credentials.yaml': '{}' }),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'writer' } },
    { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'tables' }, spec },
  );
  const objectStore = {
    ...OBJECT_STORE,
    serviceAccountName: 'writer',
    catalogCredentialsSecret: 'catalogs',
    volumeClaimName: 'tables',
    allowedLocations: ['/var/lib/geminga/lakehouse/{tenant}'],
  };
  await Promise.all([
    startSeaweedFs(site),
    site.install({
      operator: { settings: { 'resync-interval': '1s' } },
      cluster: { objectStore, policies: { persistence: { ensemble: 1, writeQuorum: 1, ackQuorum: 1 } } },
      etcd: { replicas: 1 },
      brokers: { replicas: 1 },
      bookies: { replicas: 1 },
      offloaders: { replicas: 1 },
      monitoring: MONITORING,
    }),
  ]);
  await site.release.waitUntilReady('gcluster/geminga');
  await site.release.apply(
    resource('Namespace', 'lake', {
      tenant: 'public',
      bundles: 1,
      policies: {
        lakehouse: { format: 'delta', location: '/var/lib/geminga/lakehouse/public', commitIntervalMs: 200 },
      },
    }),
    topic('events', POLICY),
    topic('misplaced', { format: 'hudi', location: 'ftp://host/tables' }),
    topic('prying', { format: 'hudi', location: '/var/lib/geminga/lakehouse/another' }),
  );
  await site.release.waitUntilReady('gns/lake', 'gtopic/events');
});

step('an offloader commits a Topic to S3, and a consumer replays it from there', async () => {
  expect((await site.get('gcluster/geminga')).status.readyOffloaders).toBe(1);
  const [offloader] = Object.keys(await site.pods('offloader'));
  expect(await offload('public/lake/events')).toMatchObject({
    table: { format: 'iceberg', location: expect.stringMatching(/^s3:\/\/lake\/tables\//) },
    committer: expect.stringContaining(offloader!),
  });
  // Only a ledger that is closed can go.
  await site.admin('topics unload public/lake/events');
  await eventually(async () => {
    const { partitions } = await site.admin('topics offload-status public/lake/events');
    expect(partitions).toMatchObject([{ bytesOnBookies: 0 }]);
  });
  expect(await replay('public/lake/events')).toEqual(VALUES);
});

// Here, since this cluster has pods of every kind.
step('the PodMonitors lead to metrics in every pod', async () => {
  const answers = await scrapePodMonitors(site);
  for (const role of ['broker', 'bookie', 'offloader', 'operator']) {
    const [pod] = Object.keys(await site.pods(role));
    expect(answers[pod!]).toMatch(new RegExp(`^geminga_build_info\\{.*role="${role}"`, 'm'));
  }
  expect(answers['geminga-etcd-0']).toContain('etcd_server_quota_backend_bytes');
});

step("a Namespace's policy leads to the volume, which brokers see too", async () => {
  const { table } = await offload('public/lake/inherits');
  const directory = table.location.replace('file://', '');
  expect(await site.kubectl('exec geminga-broker-0 -- ls', directory)).toContain('_delta_log');
});

step('what the brokers refuse shows in the status', async () => {
  expect(await site.reaches('gtopic/misplaced', 'Refused')).toContain('cannot start with ftp://');
  expect(await site.reaches('gtopic/prying', 'Refused')).toContain('may not use the location');
  await site.release.apply(topic('events', { ...POLICY, format: 'delta' }));
  expect(await site.reaches('gtopic/events', 'Refused')).toContain('has its iceberg table at s3://lake/');
  await site.release.apply(topic('events', POLICY));
  await site.reaches('gtopic/events', 'Reconciled');
});

step('a change of the offloaders replaces them, and no broker', async () => {
  const brokers = await site.pods('broker');
  await site.patch('gcluster/geminga', { offloaders: { threads: 2 } });
  await site.reaches('gcluster/geminga', 'Reconciled');
  const { items } = await site.get(
    'pods -lapp.kubernetes.io/component=offloader --field-selector=status.phase=Running',
  );
  expect(items.map(({ spec }) => spec.containers[0].env)).toEqual([
    expect.arrayContaining([{ name: 'GEMINGA_OFFLOAD_THREADS', value: '2' }]),
  ]);
  expect(await site.pods('broker')).toEqual(brokers);
});

step('once the offloaders are unset, the broker takes over and they go', async () => {
  await site.patch('gcluster/geminga', { offloaders: null, objectStore: { serviceAccountName: null } });
  await site.reaches('gcluster/geminga', 'Reconciled');
  expect(await site.names('deployments')).toEqual(['geminga-operator']);
  expect((await site.get('gcluster/geminga')).status).not.toHaveProperty('readyOffloaders');
  expect((await site.get('pod/geminga-broker-0')).spec.serviceAccountName).toBe('default');
  expect((await offload('public/lake/events')).committer).not.toContain('offloader');

  // Through all the resyncs since, the policy was set only once.
  expect(
    (await site.events()).filter((event) => /set the lakehouse|restarting|Offloaders/.test(event)),
  ).toEqual([
    expect.stringMatching(/^PolicySet: set the lakehouse policy/),
    'RollingOut: restarting geminga-broker-0',
    'OffloadersRemoved: removing geminga-offloader',
  ]);
});
