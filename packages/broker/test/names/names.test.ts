import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { EmbeddedStore } from '@geminga/metadata';
import { EtcdStore } from '@geminga/metadata/etcd';
import { findEtcd, startEtcd } from '@geminga/metadata/testing';
import { silentLogger, systemClock } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { Router } from '../../src/http/router.ts';
import { allRoutes } from '../../src/http/routes/all.ts';
import { worldOn } from '../test-broker.ts';
import { doorsOf, HOME, JAVA } from './doors.ts';
import { encoded, formEncoded, type Rig, startRig } from './rig.ts';
import { roundTrip } from './round-trip.ts';
import { goodNames, misjudged, NAMES } from './table.ts';

const embeddedOn = (disk) => () => EmbeddedStore.open({ ...worldOn(disk), directory: '/metadata' });

let rig: Rig;
beforeAll(async () => {
  rig = await startRig(embeddedOn(new SimulatedDisk()));
  await rig.admin.createTopic({ topic: 'shared' });
});
afterAll(() => rig.close());

const get = async (path) => (await rig.rest('GET', path)).body;
const locals = (names) => names.map((name) => name.split('/').at(-1));

/** What there is afterwards, and what there was before. */
const MADE: Record<string, () => Promise<[string[], string[]]>> = {
  tenant: async () => [await get('tenants'), ['public']],
  namespace: async () => [locals(await get('namespaces/public')), ['default']],
  topic: async () => [locals(await get(`persistent/${HOME}`)), ['shared']],
  subscription: async () => [await get(`persistent/${HOME}/shared/subscriptions`), []],
  role: async () => [Object.keys(await get(`persistent/${HOME}/shared/permissions`)), []],
  cluster: async () => [await get('clusters'), ['test']],
};

test.each(['tenant', 'namespace', 'topic', 'subscription', 'producer', 'consumer', 'role', 'cluster'])(
  'every door gives the same verdict on the name of a %s, and means the same by it',
  async (kind) => {
    // On the wire, an empty one leaves the choice to the broker.
    const names = NAMES.filter((name) => name !== '' || !['producer', 'consumer'].includes(kind));
    const wrong = {};
    for (const [door, use] of Object.entries(doorsOf(rig)[kind]!)) {
      const found = await misjudged(kind, use, names);
      if (found.length > 0) wrong[door] = found;
    }
    expect(wrong).toEqual({});
    const [made, before] = (await MADE[kind]?.()) ?? [];
    if (made) expect(made.sort()).toEqual([...before!, ...goodNames(kind)].sort());
  },
);

test('good names make the round trip in the embedded store', () => {
  // It has its own code to order and encode keys, which only these can tell from etcd's.
  const topic = goodNames('topic').filter((name) => /[^ -~]/.test(name));
  const namesByKind = { topic, subscription: goodNames('subscription'), role: goodNames('role') };
  return roundTrip(namesByKind, embeddedOn(new SimulatedDisk()));
});

(findEtcd() || process.env.CI === 'true' ? test : test.skip)('those in keys make it in etcd', async () => {
  const etcd = await startEtcd();
  // Each tenant has a topic of its own name.
  const tenant = goodNames('tenant');
  const topic = goodNames('topic').filter((name) => !tenant.includes(name) || name.startsWith('a-part'));
  const open = () => EtcdStore.open({ url: etcd.url, clock: systemClock, logger: silentLogger });
  await roundTrip({ tenant, topic }, open).finally(() => etcd.stop());
});

test('the log and the audit log have one line of JSON for each event, with names as they were given', async () => {
  // Only so many refusals a second are listed.
  rig.auditClock.advance(1000);
  await rig.admin.createTopic({ topic: '审计 "50%"' });
  const refused = ['\x9b2J', 'a\u2028b', 'a\nb'];
  for (const tenant of refused)
    await expect(rig.admin.createTenant({ tenant })).rejects.toThrow('control character');
  const log = await rig.log();
  expect(log).not.toMatch(/[^\P{Cc}\n]|[\u2028\u202e]/u);
  const requests = log.split('\n').flatMap((line) => (line && JSON.parse(line).request) || []);
  expect(requests.map(({ topic }) => topic)).toContain('审计 "50%"');
  expect(requests.map(({ tenant }) => tenant)).toEqual(expect.arrayContaining(refused));
});

test('a gRPC status carries any name, and escapes what is not text', async () => {
  const topic = `persistent://${HOME}/没有 100%25 😀`;
  await expect(rig.admin.getTopic({ topic })).rejects.toThrow(`${topic} does not exist`);
  const { ended } = rig.stub.consume({ subscribe: { topic, subscription: 's', topicMustExist: true } });
  expect((await ended).details).toContain(topic);
  expect((await rig.stub.lookup({ topic: '\x9b\n' })).details).toContain('"\\u009b\\n"');
  // RE2's complaint quotes the pattern, and is cut short: in one of these, within an emoji.
  for (const pattern of ['(', '(x'].map((start) => start + '😀'.repeat(200)))
    expect(await rig.stub.listTopics({ pattern })).toMatchObject({ code: 'InvalidArgument' });
});

test.each([
  ['anyone', encoded, 'test'],
  ['Java', formEncoded, JAVA],
])("REST from %s reaches a namespace's subscription, and not its look-alike", async (who, encode, agent) => {
  const namespace = `public/of-${who}`;
  const topic = `${namespace}/t`;
  await rig.admin.createNamespace({ namespace, bundles: 1 });
  await rig.admin.createTopic({ topic });
  const left = ['a+b', 'a%20b', '50%', 'a b'];
  for (const subscription of left) await rig.admin.createSubscription({ topic, subscription });
  while (left.length > 0) {
    await rig.rest('POST', `namespaces/${namespace}/unsubscribe/${encode(left.shift()!)}`, undefined, agent);
    expect((await rig.admin.listSubscriptions({ topic })).subscriptions.toSorted()).toEqual(left.toSorted());
  }
});

test("REST refuses a property that would spoil the topic's statistics for gRPC", async () => {
  const topic = `${HOME}/spoilt`;
  await rig.admin.createSubscription({ topic, subscription: 's' });
  const answer = await rig.rest('PUT', `persistent/${topic}/subscription/s/properties`, { '\ud800': 'x' });
  expect(answer).toEqual({ status: 400, body: { reason: 'the body must not have half a surrogate pair' } });
});

test('a path with bytes that are not percent-encoded makes no garbled name', async () => {
  const { port } = new URL(rig.servers[0].endpoints.httpUrl);
  const socket = connect(Number(port), '127.0.0.1');
  socket.write(`PUT /admin/v2/persistent/${HOME}/señor HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 400/);
});

test('a word of one REST path can be a name in any other', () => {
  const routes = allRoutes(() => true, 'test');
  const router = new Router(routes);
  const isName = (part) => /^:(tenant|namespace|topic|subscription|role|reserved|cluster)/.test(part);
  const words = new Set(routes.flatMap(({ path }) => path.split('/')).filter((part) => /^\w/.test(part)));
  const partsOf = new Map(routes.map((route) => [route, route.path.split('/')]));
  const shadowed = new Set<string>();
  for (const [route, parts] of partsOf) {
    const plain = parts.map((part) => (part === ':domain' ? 'persistent' : part.replace(/^:.*/, '0')));
    for (const [at] of [...parts.entries()].filter(([, part]) => isName(part))) {
      const rivals = [...partsOf].filter(
        ([{ method }, other]) => method === route.method && other.length === parts.length,
      );
      for (const word of new Set(rivals.map(([, other]) => other[at]!).filter((part) => words.has(part)))) {
        const path = plain.with(at, word).join('/');
        if (router.match(route.method, path).route !== route) shadowed.add(`${route.method} ${path}`);
      }
    }
  }
  // As in Pulsar, the brokers of a cluster that is called `version` or the like cannot be listed here.
  expect([...shadowed].filter((path) => !path.startsWith('GET /admin/v2/brokers/'))).toEqual([]);
});

describe('a dead-letter or retry topic', () => {
  const refusalsOf = async (selection, subscription, retry) => {
    const { topicPattern: topicsPattern, ...topics } = selection;
    const deadLetter = { maxRedeliveries: 1, retry };
    const subscribe = { ...selection, subscription, mode: 'SUBSCRIPTION_MODE_SHARED', deadLetter };
    const options = { ...topics, topicsPattern, subscription, mode: 'shared', deadLetter };
    return [
      (await rig.stub.consume({ subscribe }).end()).details,
      await rig.client.subscribe(options).then(
        (consumer) => consumer.close().then(() => 'OK'),
        ({ message }) => message,
      ),
    ];
  };

  test.each([
    ['fits exactly', { topic: 'd'.repeat(249) }, 's', false, /^OK$/],
    ['is too long', { topic: 'd'.repeat(250) }, 's', false, /dead-letter topic .* 255 bytes: name one/],
    ['is too long for a retry', { topic: 'd'.repeat(249) }, 's', true, /retry topic .* 255 bytes: name one/],
    ['is too long for one of several', { topics: ['d', 'd'.repeat(250)] }, 's', false, /255 bytes: name one/],
    ['would have a slash', { topic: 'd' }, 'a/b', false, /"d-a\/b-DLQ", which has a slash/],
    ['would have a slash after any match', { topicPattern: 'none.*' }, 'a/b', false, /has a slash/],
  ])('whose name %s is judged at the subscribe', async (_, selection, subscription, retry, outcome) => {
    expect(await refusalsOf(selection, subscription, retry)).toEqual(
      Array(2).fill(expect.stringMatching(outcome)),
    );
  });
});
