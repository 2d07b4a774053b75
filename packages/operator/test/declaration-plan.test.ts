import { keyOf } from '../src/kube/objects.ts';
import { type Plan, planNamespace, planTenant, planTopic } from '../src/declarations/plan.ts';
import { fullNameOf, standingOf } from '../src/declarations/standing.ts';
import { availableCluster, stored } from './resources.ts';

const ONE = { persistence: { ensemble: 1, writeQuorum: 1, ackQuorum: 1 } };
const GOLD = { isolation: { brokerLabels: { tier: 'gold' } } };
const KEPT = { inactiveTopics: { delete: false, afterSeconds: 60, when: 'no_subscriptions' } };
const IN = { tenant: 't', namespace: 'n' };

const outcome = (plan: Plan) => ('state' in plan ? plan.reason : plan.map(({ method }) => method).join(' '));

test.each([
  [{}, undefined, 'createTenant'],
  [{}, {}, ''],
  [{ adminRoles: ['a', 'a'] }, { adminRoles: ['a'] }, ''],
  [{}, { adminRoles: ['a'] }, 'updateTenant'],
  [{ allowedClusters: ['c'] }, {}, 'updateTenant'],
  [{ adminServiceAccounts: ['a'] }, { adminRoles: ['system:serviceaccount:k:a'] }, ''],
  [{ quota: { topics: 1 } }, undefined, 'createTenant setQuota'],
])('a Tenant with %j that finds %j: %s', (spec, found, expected) => {
  const tenant = found && { tenant: 't', adminRoles: [], allowedClusters: [], quota: {}, ...found };
  expect(outcome(planTenant(stored('Tenant', 'k/t', spec), tenant))).toBe(expected);
});

test('an admin is taken off a Tenant before its clusters change, which can be refused', () => {
  const found = { tenant: 't', adminRoles: ['gone'], allowedClusters: [], quota: {} };
  expect(planTenant(stored('Tenant', 'k/t', { allowedClusters: ['far'] }), found)).toMatchObject([
    { request: { adminRoles: [], allowedClusters: [] } },
    { request: { adminRoles: [], allowedClusters: ['far'] } },
  ]);
});

test.each([
  [{ policies: ONE }, undefined, 'createNamespace'],
  [{ policies: ONE }, { policies: ONE }, ''],
  [{ policies: ONE }, { policies: GOLD }, 'setPolicy removePolicy'],
  [{}, { policies: { fromALaterRelease: 1 } }, ''],
  [{ bundles: 1 }, {}, ''],
  [{ bundles: 3 }, {}, 'splitBundle'],
  [{ bundles: 9 }, {}, 'splitBundle splitBundle'],
  [{}, { deleting: true }, 'BeingDeleted'],
])('a Namespace with %j that finds %j: %s', (spec, found: any, expected) => {
  const boundaries = ['0x00000000', '0x10000000', '0xffffffff'];
  const namespace = found && { namespace: 't/n', boundaries, policies: {}, deleting: false, ...found };
  const plan = planNamespace(stored('Namespace', 'k/n', { tenant: 't', bundles: 2, ...spec }), namespace);
  expect(outcome(plan)).toBe(expected);
  if (expected === 'splitBundle')
    expect(plan).toMatchObject([{ request: { bundle: '0x10000000_0xffffffff' } }]);
});

test.each([
  [{ policies: GOLD }, undefined, 'createTopic setPolicy setPolicy'],
  [{ partitions: 2 }, { partitions: 2 }, ''],
  [{ partitions: 3 }, { partitions: 2, policies: ONE }, 'growTopic removePolicy'],
  // A growth can be refused, which must not hold up a revocation.
  [
    { partitions: 3 },
    { partitions: 2, permissions: [{ role: 'a', actions: ['produce'] }] },
    'revokePermission growTopic',
  ],
  [{ partitions: 1, policies: ONE }, { partitions: 2 }, 'PartitionsDiffer'],
  [{ partitions: 2 }, { partitions: 0 }, 'PartitionsDiffer'],
  [{}, { partitions: 2 }, 'PartitionsDiffer'],
  [{}, { partitions: 0, deleting: true }, 'BeingDeleted'],
])('a Topic with %j that finds %j: %s', (spec, found: any, expected) => {
  const topic = found && { deleting: false, ...found, policies: { ...KEPT, ...found.policies } };
  expect(outcome(planTopic(stored('Topic', 'k/x', { ...IN, ...spec }), topic))).toBe(expected);
});

test('a Topic gives up an upsert table before it takes a compaction threshold, and the other way round', () => {
  const upsert = { lakehouse: { format: 'delta', upsert: true } };
  const threshold = { compactionThreshold: { bytes: 1 } };
  const plan = (policies, found) =>
    planTopic(stored('Topic', 'k/x', { ...IN, policies }), {
      partitions: 0,
      deleting: false,
      policies: { ...KEPT, ...found },
    } as any);
  for (const [wanted, found] of [
    [upsert, threshold],
    [threshold, upsert],
  ])
    expect(outcome(plan(wanted, found))).toBe('removePolicy setPolicy');
});

test('a Topic does not inherit deletion for inactivity, and can be non-persistent', () => {
  const topic = 'non-persistent://t/n/x';
  expect(planTopic(stored('Topic', 'k/x', { ...IN, persistent: false }), undefined)).toMatchObject([
    { method: 'createTopic', request: { topic } },
    { method: 'setPolicy', request: { target: topic, name: 'inactiveTopics', value: { delete: false } } },
  ]);
});

describe('who may act on a name', () => {
  const [main, other] = [availableCluster('ops/main'), availableCluster('lab/other')];
  const HOLDING = { status: { cluster: 'ops/main' } };
  const topic = (key: string, spec = {}, more = {}) =>
    stored('Topic', key, { ...IN, name: 'x', ...spec }, more);
  const tenant = (key: string, ...kubernetesNamespaces: string[]) =>
    stored('Tenant', key, { name: 't', kubernetesNamespaces });
  const [older, newer] = [topic('ops/z'), topic('ops/a')];
  const olderOutsider = topic('team/old');

  // prettier-ignore
  test.each([
    ['beside its Cluster it needs no Tenant', topic('ops/x'), [main, other], 'ops/main'],
    ['elsewhere it does', topic('team/x'), [main], 'TenantNotFound'],
    ['which must list it', topic('team/x'), [main, tenant('ops/t', 'rival')], 'NotAllowed'],
    ['by name', topic('team/x'), [main, tenant('ops/t', 'team')], 'ops/main'],
    ['or with a star', topic('team/x'), [main, tenant('ops/t', '*')], 'ops/main'],
    ['a Tenant of its own making is no use', topic('team/x'), [main, tenant('team/t', 'team')], 'TenantNotFound'],
    ["nor is another cluster's", topic('team/x', { cluster: 'ops/main' }), [main, other, tenant('lab/t', 'team')], 'TenantNotFound'],
    ['nor one that is in conflict', topic('team/x'), [main, tenant('ops/first'), tenant('ops/second', 'team')], 'NotAllowed'],
    ['with several Clusters it must name one', topic('team/x'), [main, other], 'AmbiguousCluster'],
    ['unless it has one already', topic('team/x', {}, HOLDING), [main, other, tenant('ops/t', '*')], 'ops/main'],
    ['which it never leaves for another', topic('lab/x', {}, HOLDING), [other], 'ClusterNotFound'],
    ['a bare name is in its own Kubernetes namespace', topic('lab/x', { cluster: 'main' }), [main], 'ClusterNotFound'],
    ['the older of two wins', older, [main, newer], 'ops/main'],
    ['and the newer loses', newer, [main, older], 'Conflict'],
    ['unless it holds the name already', older, [main, topic('ops/held', {}, HOLDING)], 'Conflict'],
    ['also while its Tenant is missing', older, [main, topic('team/held', {}, HOLDING)], 'Conflict'],
    ['but not once it is struck off', older, [main, tenant('ops/t'), topic('team/held', {}, HOLDING)], 'ops/main'],
    ['one that is not allowed is no rival', topic('ops/x'), [main, olderOutsider], 'ops/main'],
    ['nor is one in another cluster', topic('lab/x'), [main, other, older], 'lab/other'],
  ])('%s', (_, resource, others, expected) => {
    const all = [resource, ...others];
    const standing = standingOf(resource, {
      clusters: all.filter(({ kind }) => kind === 'Cluster'),
      named: (kind, name) => all.filter((each) => each.kind === kind && fullNameOf(each) === name),
    });
    expect(standing.kind === 'holds' ? keyOf(standing.cluster) : standing.verdict.reason).toBe(expected);
  });
});
