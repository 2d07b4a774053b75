// What an administrator declares in a fixture, and the calls that read it back.
import assert from 'node:assert/strict';
import { POLICY_NAMES, QUOTA_FIELD_NAMES } from '@geminga/protocol';
import { type Answer, ask } from './expected.ts';
import { type Clients, peerOf, SIDES } from './site.ts';

export const KEPT = 'acme/kept';
export const SHARED = 'acme/shared';
/** It has no topic, so its policies can be ones that would delete something in time. */
const RULED = 'acme/ruled';
const FOR_EVER = { timeSeconds: -1, sizeBytes: -1 };
const RATE = { messages: 1000, bytes: 1 << 20, periodSeconds: 2 };

const EVERY_POLICY = {
  persistence: { ensemble: 1, writeQuorum: 1, ackQuorum: 1 },
  isolation: { brokerLabels: { tier: 'gold' } },
  replication: { clusters: SIDES },
  retention: { timeSeconds: 3600, sizeBytes: 1 << 30 },
  messageTtl: { seconds: 600 },
  backlogQuota: { limitBytes: 1 << 20, action: 'producer_exception' },
  backlogAgeQuota: { limitSeconds: 60, action: 'consumer_backlog_eviction' },
  deduplication: true,
  autoTopicCreation: { enabled: true, partitions: 2 },
  autoSubscriptionCreation: false,
  inactiveTopics: { delete: true, afterSeconds: 120, when: 'no_subscriptions' },
  subscriptionExpiration: { seconds: 7200 },
  maxUnackedMessagesPerConsumer: 11,
  maxUnackedMessagesPerSubscription: 12,
  maxProducers: 13,
  maxConsumers: 15,
  maxConsumersPerSubscription: 14,
  maxSubscriptions: 16,
  maxMessageSize: { bytes: 65_536 },
  publishRate: { messagesPerSecond: 100, bytesPerSecond: 1 << 20 },
  dispatchRate: RATE,
  subscriptionDispatchRate: RATE,
  subscribeRate: { subscribes: 5, periodSeconds: 10 },
  redeliveryCountOnDisconnect: true,
  compactionThreshold: { bytes: 1 << 24 },
  lakehouse: { format: 'delta', commitIntervalMs: 5000, retentionSeconds: 86_400 },
  schemaCompatibilityStrategy: 'BACKWARD',
  schemaValidationEnforced: true,
  schemaAutoUpdate: false,
};

export async function define({ side, admin }: Clients, peerAddress: string): Promise<void> {
  assert.deepEqual(Object.keys(EVERY_POLICY).sort(), POLICY_NAMES.toSorted(), 'a policy is in no fixture');
  await admin.createCluster({ cluster: peerOf(side), grpcAddress: peerAddress, token: 'not-a-secret' });
  await admin.setPolicy({ level: 'cluster', name: 'maxConsumers', value: 500 });
  await admin.createTenant({ tenant: 'acme', adminRoles: ['ops'], allowedClusters: SIDES });
  await admin.createNamespace({ namespace: KEPT, bundles: 2, policies: { retention: FOR_EVER } });
  await admin.splitBundle({ namespace: KEPT, bundle: '0x00000000_0x80000000' });
  await admin.createNamespace({ namespace: RULED, bundles: 1, policies: EVERY_POLICY });
  await admin.createNamespace({ namespace: SHARED, bundles: 1, policies: { retention: FOR_EVER } });
  await admin.setPolicy({
    level: 'namespace',
    target: SHARED,
    name: 'replication',
    value: { clusters: SIDES },
  });

  const quota = Object.fromEntries(QUOTA_FIELD_NAMES.map((name, index) => [name, 2 ** 40 + index]));
  await admin.setQuota({ level: 'tenant', target: 'acme', quota });
  await admin.setQuota({ level: 'namespace', target: KEPT, quota: { topics: 100 } });

  const topic = `${KEPT}/parts`;
  await admin.createTopic({ topic, partitions: 2 });
  await admin.growTopic({ topic, partitions: 3 });
  await admin.createTopic({ topic: `non-persistent://${KEPT}/passing`, partitions: 2 });
  await admin.setPolicy({ level: 'topic', target: topic, name: 'maxProducers', value: 7 });
  await admin.grantPermission({ level: 'namespace', target: KEPT, role: 'app', actions: ['produce'] });
  const grant = { role: 'billing', actions: ['consume'], subscriptions: ['bills'] };
  await admin.grantPermission({ level: 'topic', target: topic, ...grant });
  await admin.reserveSubscription({ namespace: KEPT, subscription: 'audit', roles: ['auditor'] });
}

export async function recordDefinitions(clients: Clients, topics: readonly string[]): Promise<Answer[]> {
  const answers: Answer[] = [];
  const record = async (method: string, request: object = {}, without = '') => {
    const fields = Object.entries(await ask(clients, method, request));
    answers.push({
      method,
      request,
      answer: Object.fromEntries(fields.filter(([name]) => name !== without)),
    });
  };
  await record('listClusters');
  await record('getCluster', { cluster: peerOf(clients.side) }, 'grpcAddress');
  await record('getPolicies', { level: 'cluster' });
  await record('listTenants');
  await record('getTenant', { tenant: 'acme' });
  await record('getQuota', { level: 'tenant', target: 'acme' }, 'usage');
  await record('listNamespaces', { tenant: 'acme' });
  for (const namespace of [KEPT, RULED, SHARED]) {
    await record('getNamespace', { namespace });
    await record('getQuota', { level: 'namespace', target: namespace }, 'usage');
    await record('getPermissions', { level: 'namespace', target: namespace, withTopics: true });
    await record('listTopics', { namespace, domain: 'persistent' });
    await record('listPartitionedTopics', { namespace });
  }
  await record('getTopic', { topic: `non-persistent://${KEPT}/passing` });
  await record('getPolicies', { level: 'topic', target: `${KEPT}/parts` });
  await record('listSchemas', { topic: `${KEPT}/typed` });
  await record('getSubscriptionReplicated', { topic: `${SHARED}/events`, subscription: 'roaming' });
  for (const topic of topics) await record('listSubscriptions', { topic });
  return answers;
}
