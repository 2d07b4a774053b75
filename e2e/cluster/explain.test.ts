import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { GEMINGA, HOST, run, runCli, startServer } from '../support/index.ts';

/* Each case brings a condition about, runs the command that is offered for it in a shell, and sees the condition go. */

/** A shell would run part of it, and a parser take it for a flag. */
const SUBSCRIPTION = `-s it's "$(exit 3)"; *`;
const TENANT = '-shop';
const PATIENCE_MS = 20_000;

let server, admin, client;
let namespaceCount = 0;

beforeAll(async () => {
  server = await startServer();
  admin = new AdminClient({ url: server.grpcAddress });
  client = new Client({ url: server.grpcAddress });
  await admin.createTenant({ tenant: TENANT });
});
afterAll(async () => {
  admin.close();
  await client.close().catch(() => undefined);
  await server.dispose();
});

async function eventually(check) {
  const deadlineMs = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadlineMs) throw error;
    }
    await sleep(10);
  }
}

async function shell(line, env: object = { GEMINGA_URL: server.grpcAddress }) {
  const script = `node=$1 main=$2; geminga() { "$node" "$main" "$@"; }; ${line}`;
  const { code, stdout, stderr } = await run(['sh', '-c', script, 'sh', ...GEMINGA], { env: { ...env } });
  if (code !== 0) throw new Error(`${line}\n${stderr}`);
  return stdout;
}

const remedyOf = ({ remedies }, verb) => remedies.find(({ command }) => command?.includes(` ${verb} `));
const fix = (finding, verb) => shell(remedyOf(finding, verb).command);

async function newTopic({ partitions = 0, subscribed = true, tenant = TENANT, domain = 'persistent' } = {}) {
  const namespace = `${tenant}/n${namespaceCount++}`;
  const topic = `${domain}://${namespace}/it's $HOME`;
  await admin.createNamespace({ namespace, bundles: 1 });
  await admin.createTopic({ topic, partitions });
  if (subscribed) await admin.createSubscription({ topic, subscription: SUBSCRIPTION });
  const explain = () => admin.explainTopic({ topic });
  const findings = async () => {
    const { subscriptions, storage, publishing } = await explain();
    return [...subscriptions.flatMap((each) => each.findings), ...storage, ...publishing];
  };
  const targets = { topic, namespace, cluster: '' };
  return {
    topic,
    namespace,
    explain,
    set: (level, name, value) => admin.setPolicy({ level, target: targets[level], name, value }),
    trim: () => admin.trimTopic({ topic }),
    subscribe: (options = {}) =>
      client.subscribe({ topic, subscription: SUBSCRIPTION, name: 'a', ...options }),
    publish: async (count, message: object = {}, to = topic) => {
      const producer = await client.createProducer({ topic: to, batching: false });
      const sends = Array.from({ length: count }, (_, index) =>
        producer.send({
          value: 'x'.repeat(100),
          ...(typeof message === 'function' ? message(index) : message),
        }),
      );
      await Promise.all(sends);
      await producer.close();
    },
    finds: (kind, text: RegExp | string = '') =>
      eventually(async () => {
        const all = await findings();
        expect(all.map((each) => each.kind)).toContain(kind);
        const found = all.find((each) => each.kind === kind);
        expect(found.text).toMatch(text);
        const discards = found.remedies.map((each) => each.discards);
        expect(discards).toEqual(discards.toSorted());
        return found;
      }),
    clears: (kind) =>
      eventually(async () => expect((await findings()).map((each) => each.kind)).not.toContain(kind)),
  };
}

async function take(consumer, count) {
  const messages: any[] = [];
  while (messages.length < count) messages.push(await consumer.receive());
  return messages;
}

describe('a subscription', () => {
  test('with no consumer, as the terminal shows it', async () => {
    const { topic, publish, finds, explain } = await newTopic();
    await admin.createSubscription({ topic, subscription: 'other' });
    await publish(3);
    const args = ['explain', topic, '-s', SUBSCRIPTION];
    const [{ stdout }, json] = await Promise.all([
      runCli(args, { env: { GEMINGA_URL: server.grpcAddress } }),
      runCli([...args, '--url', server.grpcAddress, '--output', 'json']),
    ]);
    expect(stdout).toContain(
      `Subscription ${JSON.stringify(SUBSCRIPTION)}: STUCK, with a backlog of 3 entries`,
    );
    expect(stdout).toContain('No consumer is connected, and 3 entries wait for one.');
    expect(stdout).not.toContain('other');
    expect(JSON.parse(json.stdout)).toMatchObject({
      topic,
      subscriptions: [{ state: 'stuck', backlogEntries: 3 }],
    });

    // As they are printed, with nothing in the environment to say where the server is.
    const [peek, consume, unsubscribe] = stdout.split('\n').filter((line) => /^ +geminga /.test(line));
    expect(await shell(peek, {})).toContain('xxx');
    expect(await shell(consume!.replace('2s', '2s -n 3'), {})).toContain('xxx');
    await finds('caught_up', 'No consumer is connected, so new messages will wait');
    await shell(unsubscribe, {});
    expect((await explain()).subscriptions.map(({ name }) => name)).toEqual(['other']);
  });

  test('whose consumer has no permits, beside a standby', async () => {
    const { publish, subscribe, finds, clears } = await newTopic();
    const hung = await subscribe({ mode: 'failover', name: 'hung', receiverQueueSize: 2 });
    const spare = await subscribe({ mode: 'failover', name: 'spare', priority: 1 });
    await publish(5);
    const found = await finds('no_permits', /^Consumer "hung" at [\d.]+:\d+ has no permits.* 3 entries wait/);
    await finds('standby', /"spare" .* stands by .* while "hung"/);
    expect(found.remedies[0]).toMatchObject({ text: expect.stringContaining('Only the application') });
    await hung.close();
    const messages = await take(spare, 5);
    await clears('no_permits');
    await finds('awaiting_acks', /All that is due has been sent. Consumer "spare" .* acknowledge 5 entries/);
    await shell(found.remedies[1].command);
    // They all come again.
    const again = await take(spare, 5);
    expect(again.map(({ id }) => id.toString())).toEqual(messages.map(({ id }) => id.toString()));
    spare.acknowledgeCumulative(again.at(-1));
    await finds('caught_up');
  });

  test.each([
    ['consumer_unacked_limit', 'maxUnackedMessagesPerConsumer', 'namespace', `namespace ${TENANT}/n`],
    ['subscription_unacked_limit', 'maxUnackedMessagesPerSubscription', 'cluster', 'the cluster'],
  ])('at its %s', async (kind, name, level, where) => {
    const { set, publish, subscribe, finds, clears } = await newTopic();
    await set(level, name, 3);
    const consumer = await subscribe({ mode: 'shared' });
    await publish(5);
    const found = await finds(
      kind,
      `limit of 3 unacknowledged messages, by the policy ${name}, set on ${where}`,
    );
    expect(found.remedies[0].command).toContain(`admin ${level}s set-`);
    await shell(found.remedies[0].command);
    await take(consumer, 5);
    await clears(kind);
    await admin.removePolicy({ level: 'cluster', name });
  });

  test('whose key is held by the consumer that had it', async () => {
    const { publish, subscribe, finds, clears } = await newTopic();
    const old = await subscribe({ mode: 'key_shared', name: 'old' });
    // Its hash is among those that a second consumer takes over.
    const key = 'customer-4\x1b[2J';
    await publish(1, { key });
    await old.receive();
    const joined = await subscribe({ mode: 'key_shared', name: 'new' });
    await publish(2, { key });
    const found = await finds(
      'key_held',
      /^Consumer "old" at \S+ holds the key "customer-4\\u001b\[2J" .* since 20/,
    );
    expect(found.text).toContain('2 entries wait');
    expect(await fix(found, 'get-message-by-id')).toContain('customer-4');
    expect(await fix(found, 'expire-messages')).toBe('Acknowledged 1 entry.\n');
    await take(joined, 2);
    await clears('key_held');
  });

  test('whose sticky consumers leave hashes uncovered', async () => {
    const { publish, subscribe, finds, clears } = await newTopic();
    await subscribe({ mode: 'key_shared', keyRanges: [{ start: 10, end: 10 }] });
    await publish(2, { key: 'k' });
    await finds('keys_uncovered', 'hashes [0, 9] and [11, 65535]. 2 entries wait');
    const keyRanges = [
      { start: 0, end: 9 },
      { start: 11, end: 65535 },
    ];
    await take(await subscribe({ mode: 'key_shared', name: 'rest', keyRanges }), 2);
    await clears('keys_uncovered');
  });

  test.each([
    ['dispatchRate', 'topic', 'for all subscriptions together'],
    ['subscriptionDispatchRate', 'namespace', 'for each subscription'],
  ])('held to its %s', async (name, level, sharers) => {
    const { set, publish, subscribe, finds, clears } = await newTopic();
    await set(level, name, { messages: 3, bytes: -1, periodSeconds: 3600 });
    const consumer = await subscribe();
    await publish(5);
    const found = await finds('rate_limit', `3 messages in 1 h ${sharers}, by the policy ${name}`);
    expect(found.remedies[0].command).toContain(`admin ${level}s set-`);
    await shell(found.remedies[0].command);
    await take(consumer, 5);
    await clears('rate_limit');
  });

  test.each(['tenant', 'namespace'])(
    "held to its %s's quota, with a looser one at the other level",
    async (level) => {
      const tenant = `-${level}`;
      await admin.createTenant({ tenant });
      const { namespace, publish, subscribe, finds } = await newTopic({ tenant });
      const targets = { tenant, namespace };
      for (const [each, target] of Object.entries(targets))
        await admin.setQuota({
          level: each,
          target,
          quota: { dispatchMessagesPerSecond: each === level ? 1 : 1000 },
        });
      const consumer = await subscribe();
      await publish(100);
      const found = await finds(
        'rate_limit',
        `1 message a second, by the quota that all topics of ${level} ${targets[level]} share`,
      );
      await fix(found, 'set-quota');
      await finds('rate_limit', '2 messages a second');
      await consumer.close();
    },
  );

  test('with delayed messages', async () => {
    const { topic, publish, subscribe, finds, clears, explain } = await newTopic();
    const dueMs = Date.UTC(2100, 0, 1);
    // The soonest is not in its backlog.
    await publish(1, { deliverAtMs: dueMs - 1000 });
    await admin.skipMessages({ topic, subscription: SUBSCRIPTION, entries: 1 });
    await subscribe({ mode: 'shared' });
    await publish(2, (index) => ({ deliverAtMs: dueMs + (1 - index) * 1000 }));
    const found = await finds('delayed', /^2 delayed messages are not due yet.* at 2100-01-01T00:00:00Z/);
    expect((await explain()).subscriptions[0].state).toBe('waiting');
    await fix(found, 'clear-backlog');
    await clears('delayed');
  });

  test('whose consumer rejects a message again and again', async () => {
    const { publish, subscribe, finds } = await newTopic();
    const consumer = await subscribe({ mode: 'shared', negativeAckDelayMs: 1 });
    await publish(1);
    for (let round = 0; round < 3; round++) consumer.negativeAcknowledge(await consumer.receive());
    await fix(await finds('redelivery_loop', 'redelivered 3 times'), 'expire-messages');
    await finds('caught_up');
  });
});

describe('storage', () => {
  test('is held by one old message, and then by nothing', async () => {
    const { publish, subscribe, finds, explain, trim } = await newTopic();
    const consumer = await subscribe({ mode: 'shared' });
    await publish(20);
    const [, forgotten] = await take(consumer, 20).then((messages) => {
      for (const message of messages.toSpliced(1, 1)) consumer.acknowledge(message);
      return messages;
    });
    await trim();
    const found = await finds(
      'unacked_message',
      `by one unacknowledged entry, ${forgotten.id.toString()}, which`,
    );
    expect(found).toMatchObject({
      text: expect.stringContaining('Consumer "a"'),
      bytes: (await explain()).storedBytes,
    });
    await fix(found, 'expire-messages');
    await eventually(async () => expect(await explain()).toMatchObject({ storedBytes: 0, storage: [] }));
  });

  test('is kept for a first subscription, by that, and then in the open ledger', async () => {
    const { publish, finds, explain } = await newTopic({ subscribed: false });
    await publish(5);
    await fix(await finds('no_subscription'), 'create-subscription');
    await fix(await finds('subscription', '"first" holds'), 'clear-backlog');
    await fix(await finds('open_ledger'), 'trim-topic');
    expect(await explain()).toMatchObject({ storedBytes: 0, storage: [] });
  });

  test('is held by retention, and the largest holder comes first', async () => {
    const { topic, set, publish, finds, explain, trim } = await newTopic();
    await set('namespace', 'retention', { timeSeconds: 7 * 86_400, sizeBytes: -1 });
    for (const count of [10, 20]) await publish(count).then(trim);
    await admin.clearBacklog({ topic });
    await publish(1);
    expect((await explain()).storage.map(({ kind }) => kind)).toEqual(['retention', 'subscription']);
    const found = await finds('retention', /set on namespace \S+, keeps that for 7 days/);
    await shell(found.remedies[0].command);
    await trim();
    const left = await finds('retention', 'for 7 days, up to');
    expect(left.bytes).toBeLessThan(found.bytes);
    // No smaller size would free the one ledger that is left.
    expect(left.text).toContain('only once newer ones fill that size');
    expect(left.remedies).toHaveLength(1);
    await shell(left.remedies[0].command);
    await trim();
    expect((await explain()).storage.map(({ kind }) => kind)).toEqual(['subscription']);
  });

  test('is held until it is compacted', async () => {
    const { set, publish, finds, clears } = await newTopic({ subscribed: false });
    await set('topic', 'compactionThreshold', { bytes: 1 << 30 });
    await publish(5, { key: 'k' });
    await fix(await finds('compaction'), 'compact');
    await clears('compaction');
    await finds('compacted');
  });

  test('is held for a cluster that hangs up', async () => {
    const peer = createServer((socket) => socket.destroy());
    await new Promise<void>((resolve) => peer.listen(0, HOST, resolve));
    try {
      const { set, publish, finds, clears } = await newTopic();
      const [here] = (await admin.listClusters({})).clusters;
      const grpcAddress = `${HOST}:${(peer.address() as any).port}`;
      await admin.createCluster({ cluster: '-west', grpcAddress });
      await set('namespace', 'replication', { clusters: [here, '-west'] });
      await publish(2);
      const found = await finds('replication', /"-west" holds .* 2 entries still to be sent.* It fails: /);
      expect(await fix(found, 'get')).toContain(grpcAddress);
      await fix(found, 'set-replication');
      await clears('replication');
    } finally {
      peer.close();
    }
  });

  test('is held for a table that lags, then beside it, and then in it', async () => {
    const { topic, set, publish, finds, clears, trim } = await newTopic({ subscribed: false });
    const policy = { format: 'delta', commitIntervalMs: 3_600_000, retentionSeconds: -1 };
    await set('namespace', 'lakehouse', policy);
    await publish(5);
    await fix(await finds('offload_lagging', 'every 1 h'), 'offload');
    await fix(await finds('table_copy', 'keeps that copy for 4 h'), 'set-lakehouse');
    const { policies } = await admin.getPolicies({
      level: 'topic',
      target: topic,
      name: 'lakehouse',
      effective: true,
    });
    expect(policies).toMatchObject([{ source: 'namespace', value: { ...policy, bookieSeconds: 0 } }]);
    await trim();
    await clears('table_copy');
    await fix(await finds('table', 'for ever'), 'set-lakehouse');
    await finds('table', 'keeps messages up to');
  });

  test('is held for a table that cannot be written', async () => {
    const { set, publish, finds, clears } = await newTopic({ subscribed: false });
    const file = join(server.dataDir, 'not-a-directory');
    await writeFile(file, '');
    await set('topic', 'lakehouse', { format: 'delta', location: `file://${file}`, commitIntervalMs: 100 });
    await publish(1);
    await fix(await finds('offload_failing', /has failed \d+ times?: .*not-a-directory/), 'set-lakehouse');
    await clears('offload_failing');
  });
});

describe('producers', () => {
  test.each([
    ['backlog_quota', 'backlogQuota', { limitBytes: 200 }, 'and may have 200 B'],
    ['backlog_age_quota', 'backlogAgeQuota', { limitSeconds: 0 }, 'and may be 0 s old'],
  ])('are kept out by a %s', async (kind, name, limit, text) => {
    const { set, publish, finds, clears } = await newTopic();
    await publish(5);
    await set('namespace', name, { ...limit, action: 'producer_exception' });
    const found = await finds(kind, text);
    await expect(publish(1)).rejects.toMatchObject({ code: 'BacklogQuotaExceeded' });
    await shell(found.remedies[0].command);
    await clears(kind);
    await publish(1);
  });

  test('are kept out by a storage quota', async () => {
    const { namespace, publish, finds, clears } = await newTopic();
    await publish(5);
    await admin.setQuota({ level: 'namespace', target: namespace, quota: { storageBytes: 100 } });
    await fix(await finds('storage_quota', `namespace ${namespace} has used up`), 'set-quota');
    await clears('storage_quota');
    await publish(1);
  });

  test('are slowed by a rate, and limited in number', async () => {
    const { topic, set, finds, clears } = await newTopic();
    await set('topic', 'publishRate', { messagesPerSecond: 1, bytesPerSecond: -1 });
    await set('topic', 'maxProducers', 1);
    const producer = await client.createProducer({
      topic,
      batching: false,
      accessMode: 'exclusive',
      name: 'only',
    });
    const sends = Array.from({ length: 100 }, () => producer.send({ value: 'x' }));
    await finds('exclusive_producer', 'Producer "only"');
    await fix(await finds('publish_rate', '1 message a second'), 'set-publish-rate');
    await finds('publish_rate', '2 messages a second');
    await fix(await finds('producer_limit'), 'set-max-producers');
    await clears('producer_limit');
    await admin.removePolicy({ level: 'topic', target: topic, name: 'publishRate' });
    await Promise.all(sends);
    await clears('publish_rate');
  });

  test('are refused by a terminated topic, whose subscription has ended', async () => {
    const { topic, publish, finds } = await newTopic();
    await admin.terminateTopic({ topic });
    await finds('ended');
    await fix(await finds('terminated'), 'create');
    await admin.getTopic({ topic: `${topic}-next` });
    await publish(1, {}, `${topic}-next`);
  });
});

test('the partitions of a topic are explained together, and fixed by one command', async () => {
  const { topic, publish, finds, clears, explain } = await newTopic({ partitions: 5 });
  for (const index of [0, 1, 2, 4]) await publish(1 + index, {}, `${topic}-partition-${index}`);
  await finds(
    'no_consumer',
    /^Partitions 0-2 and 4. In partition 4: No consumer is connected, and 5 entries/,
  );
  expect(await explain()).toMatchObject({
    partitions: 5,
    subscriptions: [{ state: 'stuck', backlogEntries: 11 }],
  });
  expect(await fix(await finds('subscription'), 'clear-backlog')).toBe('Acknowledged 11 entries.\n');
  await clears('no_consumer');
});

test('a non-persistent topic says what its consumers have missed', async () => {
  const { publish, subscribe, finds, explain } = await newTopic({
    domain: 'non-persistent',
    subscribed: false,
  });
  expect(await explain()).toMatchObject({ subscriptions: [], storage: [], publishing: [] });
  await subscribe({ receiverQueueSize: 2 });
  await publish(5);
  await finds('missed', 'missed 3 entries');
  await finds('no_permits');
});

test('what does not exist is said not to, and is not created', async () => {
  const { topic } = await newTopic();
  await expect(admin.explainTopic({ topic, subscription: 'typo' })).rejects.toMatchObject({
    code: 'SubscriptionNotFound',
  });
  expect(await runCli(['explain', 'typo', '--url', server.grpcAddress])).toMatchObject({
    code: 1,
    stderr: 'geminga: persistent://public/default/typo does not exist\n',
  });
  await expect(admin.getTopic({ topic: 'typo' })).rejects.toMatchObject({ code: 'TopicNotFound' });
});
