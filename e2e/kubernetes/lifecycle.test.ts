import { hash } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { parseAllDocuments } from 'yaml';
import { ROOT } from '../support/index.ts';
import { Load } from './load.ts';
import { PodWatch } from './pod-watch.ts';
import { CLIENT, eventually, resource, story, useSite } from './support.ts';

const TOPIC = 'shop/orders/numbers';
const NEXT_TAG = process.env.K8S_NEXT_TAG ?? 'next';
const BOOKIES = ['geminga-bookie-0', 'geminga-bookie-1', 'geminga-bookie-2'];
const BACKLOGS = { wide: 1000, backlog: 4000 };
const FOURTH = 'geminga-bookie-3';

const site = useSite();
const step = story(site);
const load = new Load(site);
/** Repair is slow, so that a drain lasts long enough to be interrupted. */
const upgraded = {
  image: { tag: NEXT_TAG },
  etcd: { compactionRetention: '2h' },
  brokers: { replicas: 3, settings: { 'repair-rate': '2Mi', 'auto-split': false } },
};

let firstSecrets: Record<string, string>;

/** As digests, which a failure may print. */
async function generatedSecrets(): Promise<Record<string, string>> {
  const { items } = await site.get('secrets -lapp.kubernetes.io/name=geminga');
  return Object.fromEntries(
    items.map(({ metadata, data }) => [metadata.name, hash('sha256', JSON.stringify(data))]),
  );
}

async function scale(pool: string, replicas: number) {
  await site.kubectl(`scale ${pool}/geminga --replicas=${replicas}`);
  await site.release.waitUntilReady(`${pool}/geminga`);
  expect(Object.keys(await site.pods(pool.replace('pool', '')))).toHaveLength(replicas);
}

async function bookiesAt(pod: string) {
  const { bookies } = await site.admin('bookies list');
  return bookies.filter(({ address }) => address.startsWith(`${pod}.`));
}

function untilReplicated() {
  return eventually(async () => expect((await site.admin('bookies list')).underReplicatedLedgers).toBe(0));
}

async function allButFourth() {
  return Object.fromEntries(
    Object.entries(await site.pods('bookie', 'broker')).filter(([name]) => name !== FOURTH),
  );
}

async function volumesOf(pod: string) {
  return (await site.names('pvc')).filter((name) => name.endsWith(pod));
}

/** A topic that nobody consumes, with a ledger on each bookie. */
async function publishBacklog(name: keyof typeof BACKLOGS, spec: object) {
  await site.release.apply(resource('Topic', name, { tenant: 'shop', namespace: 'orders', ...spec }));
  await site.release.waitUntilReady(`gtopic/${name}`);
  const lines = `seq ${BACKLOGS[name]} | sed 's/.*/{"key":"&","value":"${'x'.repeat(10_000)}"}/'`;
  await site.kubectl(
    `exec ${CLIENT} -- sh -c`,
    `${lines} | geminga produce shop/orders/${name} --format jsonl`,
  );
}

async function consumeAll(topic: string, flags: string) {
  const lines = await site.geminga(`consume ${topic} -s audit --output json ${flags}`);
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

step('helm install gives a cluster that passes helm test', async () => {
  expect(await site.install()).toContain(`create token geminga-admin --audience ${site.release.audience}`);
  await load.install(TOPIC);
  firstSecrets = await generatedSecrets();
  expect(Object.keys(firstSecrets)).toHaveLength(5);
  await site.release.waitUntilReady('gcluster/geminga');
  expect(Object.keys(await site.pods('etcd', 'bookie', 'broker'))).toHaveLength(8);
  expect(await site.release.helm('test')).toContain('Succeeded');
});

step('the console is at localhost through a forwarded port, and its files are in the image', async () => {
  const ca = (await site.get('configmap/geminga-ca')).data['ca.crt'];
  await site.forwarding('service/geminga', 8080, async (address) => {
    const read = async (path: string) => {
      const [response] = await once(
        get(new URL(path, `https://${address}`), { ca, servername: 'localhost' }),
        'response',
      );
      expect(response.statusCode).toBe(200);
      return text(response);
    };
    const [script] = /assets\/[^"]+\.js/.exec(await read('/'))!;
    await read(script);
  });
});

step('the example works as it is', async () => {
  const example = await site.kubectl('create --dry-run=client -oyaml -f', `${ROOT}examples/kubernetes`);
  const adapted = example
    .replaceAll(/localhost\/geminga-broker:\S+/g, await site.release.imageOf('broker'))
    .replaceAll('geminga.dev/default/geminga', site.release.audience);
  await site.release.apply(...parseAllDocuments(adapted).map((document) => document.toJS()));
  await site.release.waitUntilReady('gtenant/shop', 'gns/orders', 'gtopic/order-events');
  await eventually(async () => expect(await site.kubectl('logs order-consumer')).toContain('{"orderId": 2}'));
  await site.kubectl('delete pod order-producer order-consumer --wait=false');
});

step('a pod publishes and consumes through the Service', async () => {
  await site.release.apply(
    resource('Topic', 'numbers', { tenant: 'shop', namespace: 'orders', partitions: 4 }),
  );
  await site.release.waitUntilReady('gtopic/numbers');
  await site.geminga(`admin topics create-subscription ${TOPIC} -s audit`);
  await load.start();
  await load.flows();
});

step('brokers scale 2-3-1, and bookies stay as they are', async () => {
  const bookies = await site.pods('bookie');
  await scale('brokerpool', 3);
  await load.flows();
  await scale('brokerpool', 1);
  await load.flows();
  expect((await site.admin('brokers list')).brokers).toHaveLength(1);
  expect(await site.pods('bookie')).toEqual(bookies);
});

step('a fourth bookie is needed while a policy says so', async () => {
  await scale('bookiepool', 4);
  await publishBacklog('wide', { policies: { persistence: { ensemble: 4, writeQuorum: 3, ackQuorum: 2 } } });
  await site.kubectl('scale bookiepool/geminga --replicas=3');
  expect(await site.reaches('bookiepool/geminga', 'TooFewBookies')).toMatch(
    /shop\/orders\/wide needs 4 bookies, and the pools would have 3/,
  );
  expect(await bookiesAt(FOURTH)).toMatchObject([{ state: 'active', running: true }]);
});

step('it is drained before its pod and volumes go', async () => {
  await site.patch('gtopic/wide', { policies: null });
  await site.reaches('bookiepool/geminga', 'Reconciled');
  expect(await bookiesAt(FOURTH)).toMatchObject([{ state: 'decommissioned', running: false }]);
  expect(Object.keys(await site.pods('bookie'))).toEqual(BOOKIES);
  expect(await volumesOf(FOURTH)).toEqual([]);
  await load.flows();
});

step('scaling up again gives a new bookie', async () => {
  await scale('bookiepool', 4);
  expect((await bookiesAt(FOURTH)).filter(({ running }) => running)).toMatchObject([
    { state: 'active', writable: true },
  ]);
  await load.flows();
});

for (const pod of ['geminga-broker-0', 'geminga-bookie-1', 'geminga-etcd-0']) {
  step(`${pod} is deleted, and comes back`, async () => {
    const before = await bookiesAt(pod);
    const uid = async () => (await site.get(`pod/${pod}`)).metadata.uid;
    const old = await uid();
    // kubectl can miss the deletion of what is made again at once, and then waits for ever.
    await site.kubectl(`delete pod ${pod} --wait=false`);
    await eventually(async () => expect(await uid()).not.toBe(old));
    await site.release.waitUntilReady(`pod/${pod}`);
    await load.flows();
    await untilReplicated();
    expect((await bookiesAt(pod)).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  });
}

step(
  'an upgrade that changes nothing keeps the pools as they were scaled, and restores the CRDs',
  async () => {
    const pods = await site.pods('etcd', 'bookie', 'broker');
    await site.kubectl(
      'patch crd topics.geminga.dev --type=json',
      '-p[{"op":"remove","path":"/spec/versions/0/additionalPrinterColumns/1"}]',
    );
    await site.release.install({ operator: { settings: { 'resync-interval': '30s' } } }, '--wait');
    await eventually(async () => expect(await site.kubectl('get gtopic')).toContain('PARTITIONS'));
    await load.flows();
    expect((await site.get('brokerpool/geminga')).spec.replicas).toBe(1);
    expect((await site.get('bookiepool/geminga')).spec.replicas).toBe(4);
    expect(await site.pods('etcd', 'bookie', 'broker')).toEqual(pods);
    expect(await generatedSecrets()).toEqual(firstSecrets);
  },
);

step(
  'a new image and replica count converge when applied twice, a pod at a time and tier by tier',
  async () => {
    await scale('brokerpool', 2);
    const watch = new PodWatch(site.namespace);
    await watch.started();
    await site.release.install(upgraded);
    await site.release.install(upgraded);
    await site.release.waitUntilReady('gcluster/geminga');
    const { order, mostAway } = await watch.finish();
    // The third broker is new. It is restarted too if it was created between two of Helm's writes.
    expect(order.filter((name) => name !== 'broker-2')).toEqual([
      ...['etcd-2', 'etcd-1', 'etcd-0'],
      ...['bookie-3', 'bookie-2', 'bookie-1', 'bookie-0'],
      ...['broker-1', 'broker-0'],
    ]);
    expect(mostAway).toBe(1);
    const { items } = await site.get('pods -lgeminga.dev/cluster');
    expect(items.map(({ spec }) => spec.containers[0].image.split(':').at(-1))).toEqual(
      Array(7).fill(NEXT_TAG),
    );
    await load.flows();
  },
);

step('a bad rollout stops at its first pod, and a rollback repairs it', async () => {
  const others = await allButFourth();
  await site.release.install({
    ...upgraded,
    bookies: { settings: { 'disk-reserve': 'plenty' } },
    brokers: { ...upgraded.brokers, pod: { annotations: { 'example.com/awaits': 'the bookies' } } },
  });
  expect(await site.reaches('gcluster/geminga', 'RolloutStopped')).toMatch(
    /geminga-bookie-3 is not ready: .*--disk-reserve must be a size/,
  );
  await load.flows();
  await site.release.helm('rollback', '--wait');
  expect(await generatedSecrets()).toEqual(firstSecrets);
  await site.reaches('gcluster/geminga', 'Reconciled');
  expect(await site.pods('bookie', 'broker')).toMatchObject(others);
  await untilReplicated();
});

step('so does one whose pod is ready and of no use', async () => {
  const others = await allButFourth();
  await site.release.install({ ...upgraded, bookies: { settings: { 'disk-reserve': '1Pi' } } });
  await eventually(async () => {
    expect(await site.reaches('bookiepool/geminga', 'RollingOut')).toContain(`${FOURTH} takes no writes`);
  });
  await site.release.install(upgraded, '--wait');
  await site.reaches('gcluster/geminga', 'Reconciled');
  expect(await site.pods('bookie', 'broker')).toMatchObject(others);
  await load.flows();
  await untilReplicated();
});

step('a drain outlives the operator that began it', async () => {
  await publishBacklog('backlog', { partitions: 16 });
  await site.kubectl('scale bookiepool/geminga --replicas=3');
  await site.reaches('bookiepool/geminga', 'Draining');
  await site.kubectl('scale deployment/geminga-operator --replicas=0');
  await site.kubectl('delete pod -lapp.kubernetes.io/component=operator --grace-period=0 --force');
  expect((await bookiesAt(FOURTH)).filter(({ running }) => running)).toMatchObject([{ state: 'draining' }]);
  expect(await volumesOf(FOURTH)).toHaveLength(2);

  await site.kubectl('scale deployment/geminga-operator --replicas=1');
  await site.reaches('bookiepool/geminga', 'Reconciled');
  expect(new Set((await bookiesAt(FOURTH)).map(({ state }) => state))).toEqual(new Set(['decommissioned']));
  expect(await volumesOf(FOURTH)).toEqual([]);
  await load.flows();
});

step('helm uninstall leaves the volumes and certificates, and they hold every confirmed number', async () => {
  await site.release.helm('uninstall', '--wait');
  await eventually(async () => expect(await site.names('pods,statefulsets,services,pdb')).toEqual([CLIENT]));
  const confirmed = await load.stop();
  expect(await site.names('pvc')).toHaveLength(9);

  await expect(site.release.install({ etcd: { replicas: 1 } })).rejects.toThrow(
    'etcd.replicas cannot be changed',
  );
  await expect(site.release.install({ etcd: { tls: { enabled: false } } })).rejects.toThrow(
    'etcd.tls.enabled cannot be changed',
  );
  await site.release.install({}, '--wait');
  expect(await generatedSecrets()).toEqual(firstSecrets);
  await site.release.waitUntilReady('gcluster/geminga', 'gtopic/numbers');
  const arrived = new Set((await consumeAll(TOPIC, '--timeout 10s')).map(({ value }) => value));
  expect(confirmed.length).toBeGreaterThan(1000);
  expect(confirmed.filter((value) => !arrived.has(value))).toEqual([]);
  for (const [name, count] of Object.entries(BACKLOGS)) {
    const messages = await consumeAll(`shop/orders/${name}`, `-p earliest -n ${count} --timeout 30s`);
    expect(new Set(messages.map(({ key }) => key)).size).toBe(count);
  }
  process.stderr.write(`All ${confirmed.length} confirmed messages arrived.\n`);
});
