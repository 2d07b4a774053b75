import { crc32 } from 'node:zlib';
import { entryOf, sendFrame } from '../pulsar-client.ts';
import { encoded, formEncoded, type Rig, startRig } from './rig.ts';
import { goodNames, halvesOf, NAMES } from './table.ts';

const each = (items, work) => Promise.all(items.map(work));
const inTurn = async (items, work) => {
  for (const item of items) await work(item);
};
const sorted = (names) => [...names].sort();
const pairsOf = (names) => Object.fromEntries(names.map((name) => [name, name]));
/** A property's key can be any text. */
const KEYS = NAMES.filter((name) => !/\p{Cs}/u.test(name) && name.length < 50);

/** What is kept under each name of a kind. `check` is given all the names that should be there. */
interface Story {
  readonly kind: string;
  /** Changes to one record go in turn, or they would only repeat each other's work. */
  readonly forAll: (names: string[], work: (name: string) => Promise<unknown>) => Promise<unknown>;
  make(name: string): Promise<unknown>;
  check(names: string[]): Promise<unknown>;
  remove(name: string): Promise<unknown>;
}

function storiesOf(rig: Rig): Story[] {
  const rest = async (method, path, body?) => {
    const answer = await rig.rest(method, path, body);
    expect(answer).toMatchObject({ status: method === 'GET' ? 200 : 204 });
    return answer.body;
  };
  const listed = async (method, request, field) => {
    const items: string[] = [];
    for await (const page of rig.admin.pages(method, { ...request, pageSize: 7 })) items.push(...page[field]);
    return sorted(items);
  };
  const textsIn = async (topic) =>
    (await rig.stub.readAll({ topic, position: 'POSITION_EARLIEST' })).map(({ text }) => text);
  const inTopics = (name) => `persistent://kinds/topics/${name}`;
  const passing = (name) => `non-${inTopics(name)}`;
  const inParts = (name) => `persistent://kinds/parts/${name}`;
  const [topic, path] = ['persistent://kinds/other/t', 'persistent/kinds/other/t'];

  const tenants: Story = {
    kind: 'tenant',
    forAll: each,
    async make(tenant) {
      await rig.admin.createTenant({ tenant });
      await rig.admin.setQuota({ level: 'tenant', target: tenant, quota: { topics: 5 } });
      for (const namespace of [`${tenant}/${tenant}`, `public/${tenant}`]) {
        await rig.admin.createNamespace({ namespace, bundles: 1 });
        await rig.admin.createTopic({ topic: `${namespace}/${tenant}` });
      }
    },
    async check(names) {
      expect(await listed('listTenants', {}, 'tenants')).toEqual(sorted([...names, 'public', 'kinds']));
      expect(await listed('listNamespaces', { tenant: 'public' }, 'namespaces')).toEqual(
        sorted([...names, 'default'].map((name) => `public/${name}`)),
      );
      await each(names, async (name) => {
        for (const namespace of [`${name}/${name}`, `public/${name}`])
          expect(await rest('GET', `persistent/${namespace}`)).toEqual([`persistent://${namespace}/${name}`]);
        expect((await rig.admin.getQuota({ level: 'tenant', target: name })).usage).toEqual({ topics: 1 });
      });
    },
    async remove(tenant) {
      for (const namespace of [`${tenant}/${tenant}`, `public/${tenant}`])
        await rig.admin.deleteNamespace({ namespace, force: true });
      await rest('DELETE', `tenants/${tenant}`);
    },
  };

  const topics: Story = {
    kind: 'topic',
    forAll: each,
    async make(name) {
      await rig.admin.createTopic({ topic: passing(name) });
      await rig.admin.createTopic({ topic: inParts(name), partitions: 2 });
      await rig.admin.createSubscription({ topic: inTopics(name), subscription: name });
      await rig.withPulsar(inTopics(name), async (pulsar) => {
        await pulsar.ask('producer', {
          topic: inTopics(name),
          requestId: 1,
          producerId: 1,
          producerName: name,
        });
        pulsar.write(sendFrame(1, 0, entryOf(name)));
        expect(await pulsar.next()).toMatchObject({ name: 'receipt' });
        const { publishers } = await rest('GET', `persistent/kinds/topics/${encoded(name)}/stats`);
        expect(publishers).toMatchObject([{ producerName: name }]);
        await pulsar.ask('closeProducer', { requestId: 2, producerId: 1 });
      });
      await rig.admin.uploadSchema({ topic: inParts(name), type: 'STRING', properties: pairsOf([name]) });
    },
    async check(names) {
      expect(await listed('listTopics', { namespace: 'kinds/topics', domain: 'all' }, 'topics')).toEqual(
        sorted([...names.map(inTopics), ...names.map(passing)]),
      );
      const partitions = sorted(
        names.flatMap((name) => [0, 1].map((at) => inParts(`${name}-partition-${at}`))),
      );
      expect(await listed('listTopics', { namespace: 'kinds/parts' }, 'topics')).toEqual(partitions);
      const all = { requestId: 1, namespace: 'kinds/parts', pattern: 'kinds/parts/.*' };
      const answer = await rig.withPulsar(topic, (pulsar) => pulsar.ask('topicsOfNamespace', all));
      expect(sorted(answer.topics)).toEqual(partitions);
      await each(names, async (name) => {
        expect(await textsIn(inTopics(name))).toEqual([name]);
        const { subscriptions } = await rest('GET', `persistent/kinds/topics/${formEncoded(name)}/stats`);
        expect(Object.entries(subscriptions)).toMatchObject([[name, { msgBacklog: 1 }]]);
        const { properties } = await rig.admin.getSchema({ topic: `${inParts(name)}-partition-1` });
        expect(Object.entries(properties)).toEqual([[name, name]]);
        const matched = await rig.stub.listTopics({ pattern: `kinds/parts/\\Q${name}\\E` });
        expect(matched.topics).toEqual([{ topic: inParts(name), partitions: 2 }]);
        const { hash } = await rig.admin.getBundleRange({ topic: inTopics(name) });
        expect(Number(hash)).toBe(crc32(Buffer.from(inTopics(name), 'utf8')));
      });
    },
    async remove(name) {
      await rest('DELETE', `persistent/kinds/topics/${encoded(name)}?force=true`);
      await rest('DELETE', `persistent/kinds/parts/${encoded(name)}/partitions`);
      await rig.admin.deleteTopic({ topic: passing(name) });
    },
  };

  const subscriptions: Story = {
    kind: 'subscription',
    forAll: each,
    make: (name) => rig.admin.createSubscription({ topic, subscription: name, properties: pairsOf([name]) }),
    async check(names) {
      const { stats } = await rig.admin.getTopicStats({ topic });
      const found = stats.subscriptions.map(({ name, properties }) => [name, ...Object.entries(properties)]);
      expect(new Set(found)).toEqual(new Set(names.map((name) => [name, [name, name]])));
    },
    remove: (name) => rest('DELETE', `${path}/subscription/${encoded(formEncoded(name))}`),
  };

  const roles: Story = {
    kind: 'role',
    forAll: inTurn,
    make: (role) => rest('POST', `${path}/permissions/${encoded(role)}`, ['consume']),
    async check(names) {
      expect(sorted(Object.keys(await rest('GET', `${path}/permissions`)))).toEqual(sorted(names));
      // One of the two has to forward the call, with its role.
      for (const { admin } of rig.servers) {
        const asks = (role) =>
          admin.getLastPosition({ role }, { topic }).then(
            () => [role],
            () => [],
          );
        expect((await each(goodNames('role'), asks)).flat()).toEqual(names);
      }
    },
    remove: (role) => rest('DELETE', `${path}/permissions/${encoded(role)}`),
  };

  return [tenants, topics, subscriptions, roles];
}

/** Good names outlast a restart and the deletion of their look-alikes, and leave no key behind. */
export async function roundTrip(namesByKind: Record<string, string[]>, openStore) {
  const rig = await startRig(openStore);
  try {
    const stories = storiesOf(rig).filter(({ kind }) => kind in namesByKind);
    const storedKeys = async () =>
      (await rig.metadata.list('/')).items
        .map(({ key }) => key)
        .filter((key) =>
          /^\/(tenants|namespaces|topics|topic-specs|links|schemas|schema-versions|quotas)\//.test(key),
        )
        .filter((key) => !key.includes('/kinds/other/'));
    await rig.admin.createTenant({ tenant: 'kinds' });
    for (const name of ['topics', 'parts', 'other'])
      await rig.admin.createNamespace({ namespace: `kinds/${name}`, bundles: 2 });
    const keysBefore = await storedKeys();
    const topic = 'kinds/other/t';
    await rig.admin.createTopic({ topic });
    await rig.admin.createSubscription({ topic: 'kinds/other/keys', subscription: 'keeps' });
    const producer = await rig.client.createProducer({ topic: 'kinds/other/keys' });
    await producer.send({ value: 'x', properties: pairsOf(KEYS) });
    await rig.stub.publish({ topic: 'kinds/other/keys', messages: [{ properties: pairsOf(KEYS) }] });

    await each(stories, (story) => story.forAll(namesByKind[story.kind], story.make));
    await rig.restart();
    await each(stories, (story) => story.check(namesByKind[story.kind]));
    const reader = await rig.client.createReader({ topic: 'kinds/other/keys', start: 'earliest' });
    for (const { properties } of [await reader.receive(), await reader.receive()])
      expect(new Map(Object.entries(properties))).toEqual(new Map(Object.entries(pairsOf(KEYS))));

    await each(stories, async (story) => {
      const [gone, kept] = halvesOf(namesByKind[story.kind]!);
      await story.forAll(gone, story.remove);
      await story.check(kept);
      await story.forAll(kept, story.remove);
    });
    expect(await storedKeys()).toEqual(keysBefore);
  } finally {
    await rig.close();
  }
}
