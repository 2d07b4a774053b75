import { POLICY_NAMES } from '@geminga/protocol';
import { startPolicyWorld } from './support.ts';

let world;
beforeAll(async () => (world = await startPolicyWorld()));
afterAll(() => world.close());

async function ask(method, path, json?) {
  const response = await fetch(`${world.servers[1].endpoints.httpUrl}/admin/v2/${path}`, {
    method,
    headers: { 'content-type': 'application/json' },
    ...(json !== undefined && { body: JSON.stringify(json) }),
  });
  const isJson = response.headers.get('content-type') === 'application/json';
  return { status: response.status, body: isJson ? await response.json() : undefined };
}

const DONE = { status: 204, body: undefined };
const RATE = {
  dispatchThrottlingRateInMsg: 5,
  dispatchThrottlingRateInByte: -1,
  ratePeriodInSecond: 2,
  relativeToPublishRate: false,
};
const QUORUMS = {
  bookkeeperEnsemble: 2,
  bookkeeperWriteQuorum: 1,
  bookkeeperAckQuorum: 1,
  managedLedgerMaxMarkDeleteRate: 0,
};
const BY_SIZE = { limit: 10, limitSize: 10, limitTime: -1, policy: 'producer_exception' };
const BY_AGE = { limit: -1, limitSize: -1, limitTime: 60, policy: 'consumer_backlog_eviction' };
const LAKEHOUSE = { format: 'none', upsert: false };

/** The policy, its path on a namespace and on a topic, Pulsar's JSON, and our value. */
const CASES: [string, string, string | undefined, unknown, unknown][] = [
  ['persistence', 'persistence', 'persistence', QUORUMS, { ensemble: 2, writeQuorum: 1, ackQuorum: 1 }],
  ['isolation', 'isolation', 'isolation', { brokerLabels: {} }, { brokerLabels: {} }],
  [
    'retention',
    'retention',
    'retention',
    { retentionTimeInMinutes: -1, retentionSizeInMB: 2 },
    { timeSeconds: -1, sizeBytes: 2 ** 21 },
  ],
  ['messageTtl', 'messageTTL', 'messageTTL?messageTTL=90', 90, { seconds: 90 }],
  ['deduplication', 'deduplication', 'deduplicationEnabled', false, false],
  [
    'autoTopicCreation',
    'autoTopicCreation',
    undefined,
    { allowAutoTopicCreation: true, topicType: 'partitioned', defaultNumPartitions: 3 },
    { enabled: true, partitions: 3 },
  ],
  [
    'autoSubscriptionCreation',
    'autoSubscriptionCreation',
    'autoSubscriptionCreation',
    { allowAutoSubscriptionCreation: false },
    false,
  ],
  [
    'inactiveTopics',
    'inactiveTopicPolicies',
    'inactiveTopicPolicies',
    {
      inactiveTopicDeleteMode: 'delete_when_subscriptions_caught_up',
      maxInactiveDurationSeconds: 900,
      deleteWhileInactive: true,
    },
    { delete: true, afterSeconds: 900, when: 'subscriptions_caught_up' },
  ],
  [
    'subscriptionExpiration',
    'subscriptionExpirationTime',
    'subscriptionExpirationTime?subscriptionExpirationTime=2',
    2,
    { seconds: 120 },
  ],
  ['maxUnackedMessagesPerConsumer', 'maxUnackedMessagesPerConsumer', 'maxUnackedMessagesOnConsumer', 1, 1],
  [
    'maxUnackedMessagesPerSubscription',
    'maxUnackedMessagesPerSubscription',
    'maxUnackedMessagesOnSubscription',
    2,
    2,
  ],
  ['maxProducers', 'maxProducersPerTopic', 'maxProducers', 0, 0],
  ['maxConsumers', 'maxConsumersPerTopic', 'maxConsumers', 4, 4],
  ['maxConsumersPerSubscription', 'maxConsumersPerSubscription', 'maxConsumersPerSubscription', 5, 5],
  ['maxSubscriptions', 'maxSubscriptionsPerTopic', 'maxSubscriptionsPerTopic', 6, 6],
  ['maxMessageSize', 'maxMessageSize', 'maxMessageSize', 1024, { bytes: 1024 }],
  [
    'publishRate',
    'publishRate',
    'publishRate',
    { publishThrottlingRateInMsg: 7, publishThrottlingRateInByte: 8 },
    { messagesPerSecond: 7, bytesPerSecond: 8 },
  ],
  ['dispatchRate', 'dispatchRate', 'dispatchRate', RATE, { messages: 5, bytes: -1, periodSeconds: 2 }],
  [
    'subscriptionDispatchRate',
    'subscriptionDispatchRate',
    'subscriptionDispatchRate',
    RATE,
    { messages: 5, bytes: -1, periodSeconds: 2 },
  ],
  [
    'subscribeRate',
    'subscribeRate',
    'subscribeRate',
    { subscribeThrottlingRatePerConsumer: 3, ratePeriodInSecond: 9 },
    { subscribes: 3, periodSeconds: 9 },
  ],
  ['redeliveryCountOnDisconnect', 'redeliveryCountOnDisconnect', 'redeliveryCountOnDisconnect', true, true],
  ['compactionThreshold', 'compactionThreshold', 'compactionThreshold', 4096, { bytes: 4096 }],
  ['lakehouse', 'lakehouse', 'lakehouse', LAKEHOUSE, LAKEHOUSE],
  [
    'schemaCompatibilityStrategy',
    'schemaCompatibilityStrategy',
    'schemaCompatibilityStrategy',
    'BACKWARD',
    'BACKWARD',
  ],
  ['schemaValidationEnforced', 'schemaValidationEnforced', 'schemaValidationEnforced', true, true],
  ['schemaAutoUpdate', 'isAllowAutoUpdateSchema', 'isAllowAutoUpdateSchema', false, false],
];

async function newTopic() {
  const namespace = await world.newNamespace(1);
  await world.admin.createTopic({ topic: `${namespace}/t` });
  return { namespace, N: `namespaces/${namespace}`, T: `persistent/${namespace}/t` };
}

const setAt = async (level, target) => (await world.admin.getPolicies({ level, target })).policies;

test('every policy has a case', () => {
  expect([...CASES.map(([name]) => name), 'backlogQuota', 'backlogAgeQuota', 'replication'].sort()).toEqual(
    POLICY_NAMES.toSorted(),
  );
});

test.each(CASES)(
  "%s is set, inherited and removed in Pulsar's terms",
  async (name, path, onTopic, json, value) => {
    const { namespace, N, T } = await newTopic();
    const isPut = name === 'schemaCompatibilityStrategy';
    expect(await ask(isPut || name === 'compactionThreshold' ? 'PUT' : 'POST', `${N}/${path}`, json)).toEqual(
      DONE,
    );
    expect(await setAt('namespace', namespace)).toEqual([{ name, value, source: 'namespace' }]);
    expect(await ask('GET', `${N}/${path}`)).toEqual({ status: 200, body: json });

    if (onTopic) {
      const [topicPath, query] = `${T}/${onTopic}`.split('?');
      expect((await ask('GET', `${topicPath}?applied=true`)).body).toEqual(json);
      expect(await ask(isPut ? 'PUT' : 'POST', `${T}/${onTopic}`, query ? undefined : json)).toEqual(DONE);
      expect(await setAt('topic', `${namespace}/t`)).toEqual([{ name, value, source: 'topic' }]);
      expect((await ask('GET', topicPath)).body).toEqual(json);
      expect(await ask('DELETE', `${T}/${onTopic}`)).toEqual(DONE);
      expect(await setAt('topic', `${namespace}/t`)).toEqual([]);
    }

    // What describes one namespace creates another like it.
    expect(await ask('PUT', `${N}-copy`, (await ask('GET', N)).body)).toEqual(DONE);
    expect(await setAt('namespace', `${namespace}-copy`)).toEqual(await setAt('namespace', namespace));
    expect(await ask('DELETE', `${N}/${path}`)).toEqual(DONE);
    expect(await setAt('namespace', namespace)).toEqual([]);
  },
);

test('the two backlog quotas share their paths', async () => {
  const { N, T } = await newTopic();
  expect((await ask('GET', `${N}/backlogQuotaMap`)).body).toEqual({});
  await ask('POST', `${N}/backlogQuota`, { limit: 10, policy: 'producer_exception' });
  await ask('POST', `${T}/backlogQuota?backlogQuotaType=message_age`, BY_AGE);
  expect((await ask('GET', `${T}/backlogQuotaMap`)).body).toEqual({ message_age: BY_AGE });
  const both = { destination_storage: BY_SIZE, message_age: BY_AGE };
  expect((await ask('GET', `${T}/backlogQuotaMap?applied=true`)).body).toEqual(both);

  await ask('PUT', `${N}-both`, { backlog_quota_map: both });
  expect((await ask('GET', `${N}-both`)).body).toMatchObject({ backlog_quota_map: both });
  await ask('DELETE', `${N}-both/backlogQuota?backlogQuotaType=message_age`);
  expect((await ask('GET', `${N}-both/backlogQuotaMap`)).body).toEqual({ destination_storage: BY_SIZE });
});

test("a namespace's rates are by cluster, and its other units round up", async () => {
  const { namespace, N } = await newTopic();
  const value = { timeSeconds: 1, sizeBytes: 1 };
  await world.admin.setPolicy({ level: 'namespace', target: namespace, name: 'retention', value });
  await ask('POST', `${N}/dispatchRate`, RATE);
  expect((await ask('GET', N)).body).toMatchObject({
    topicDispatchRate: { test: RATE },
    retention_policies: { retentionTimeInMinutes: 1, retentionSizeInMB: 1 },
  });
});

test('the older path for the compatibility strategy is the same policy', async () => {
  const { N } = await newTopic();
  await ask('PUT', `${N}/schemaAutoUpdateCompatibilityStrategy`, 'AutoUpdateDisabled');
  expect((await ask('GET', `${N}/schemaCompatibilityStrategy`)).body).toBe('ALWAYS_INCOMPATIBLE');
  await ask('PUT', `${N}/schemaCompatibilityStrategy`, 'UNDEFINED');
  expect((await ask('GET', `${N}/schemaAutoUpdateCompatibilityStrategy`)).body).toBe('Full');
});

describe('where nothing is set', () => {
  const N = 'namespaces/public/default';
  const T = 'non-persistent/public/default/t';
  beforeAll(() => ask('PUT', T));

  test.each([
    [`${N}/retention`, undefined],
    [`${N}/schemaCompatibilityStrategy`, 'UNDEFINED'],
    [`${N}/schemaValidationEnforced`, false],
    [`${N}/isAllowAutoUpdateSchema`, true],
    [`${N}/offloadPolicies`, undefined],
    [`${N}/offloadThreshold`, -1],
    [`${T}/schemaCompatibilityStrategy`, undefined],
    [`${T}/messageTTL?applied=true`, 0],
    [`${T}/offloadPolicies?applied=true`, undefined],
  ])('%s is %j', async (path, body) => {
    expect(await ask('GET', path)).toEqual({ status: body === undefined ? 204 : 200, body });
  });

  test.each([
    [400, 'POST', `${N}/retention`, { retentionTimeInMinutes: 5, retentionSizeInMB: 0 }, 'both must be 0'],
    [400, 'POST', `${N}/backlogQuota`, { limitSize: 1, policy: 'hold' }, 'one of producer_request_hold'],
    [400, 'POST', `${N}/backlogQuota?backlogQuotaType=age`, BY_AGE, 'not "age"'],
    [400, 'POST', `${T}/messageTTL?messageTTL=soon`, undefined, 'whole number'],
    [400, 'POST', `${N}/deduplication`, undefined, 'the body must be'],
    [412, 'POST', `${N}/messageTTL`, -1, '0 or more'],
    [412, 'POST', `${T}/maxMessageSize`, 2 ** 30, 'at most 5242880'],
    [
      412,
      'POST',
      `${N}/autoTopicCreation`,
      { allowAutoTopicCreation: true, topicType: 'partitioned' },
      'defaultNumPartitions',
    ],
    [404, 'POST', `${T}2/maxProducers`, 1, 'does not exist'],
    [404, 'GET', `${N}2/offloadPolicies`, undefined, 'does not exist'],
    [501, 'POST', `${N}/dispatchRate`, { ...RATE, relativeToPublishRate: true }, 'relativeToPublishRate'],
    [501, 'POST', `${T}/offloadPolicies`, { managedLedgerOffloadDriver: 's3' }, 'the lakehouse policy'],
    [501, 'POST', `${T}/maxProducers?isGlobal=true`, 1, 'isGlobal'],
    [501, 'PUT', `${N}2`, { topicDispatchRate: { west: RATE } }, '"west"'],
  ])('%i for %s %s with %j', async (status, method, path, json, reason) => {
    expect(await ask(method, path, json)).toEqual({
      status,
      body: { reason: expect.stringContaining(reason) },
    });
  });
});
