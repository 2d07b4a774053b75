import { request } from 'node:http';
import { type Cycle, NAMESPACES, PATIENCE_MS, refused } from '../cycle.ts';
import { STEADY_TOPICS } from '../steady-flow.ts';
import { exchange, publish } from './traffic.ts';

/** High enough to hold nothing back, and set so that all is counted. */
export const QUOTA = {
  publishBytesPerSecond: 1e9,
  dispatchMessagesPerSecond: 1e6,
  storageBytes: 1e12,
  topics: 1e4,
  connections: 1e4,
};

const POLICIES = Object.entries({
  messageTtl: { seconds: 3600 },
  retention: { timeSeconds: 60, sizeBytes: 2 ** 20 },
  backlogQuota: { limitBytes: 2 ** 30, action: 'producer_exception' },
  publishRate: { messagesPerSecond: 10_000, bytesPerSecond: -1 },
  dispatchRate: { messages: 10_000, bytes: -1, periodSeconds: 1 },
  subscribeRate: { subscribes: 100, periodSeconds: 30 },
  compactionThreshold: { bytes: 2 ** 20 },
  persistence: { ensemble: 2, writeQuorum: 2, ackQuorum: 2 },
});

export async function tenant(cycle: Cycle): Promise<void> {
  const { admin } = cycle;
  const name = cycle.name();
  cycle.afterwards(() => admin.deleteTenant({ tenant: name }));
  await admin.createTenant({ tenant: name, adminRoles: [cycle.name()] });
  if (cycle.random.chance(0.5)) await admin.setQuota({ level: 'tenant', target: name, quota: QUOTA });
  await namespace(cycle, name);
}

export async function namespace(cycle: Cycle, inTenant = 'soak'): Promise<void> {
  const { admin, random } = cycle;
  const name = `${inTenant}/${cycle.name()}`;
  const scope = { level: 'namespace', target: name } as const;
  cycle.afterwards(() => admin.deleteNamespace({ namespace: name, force: true }));
  const policies = Object.fromEntries(POLICIES.filter(() => random.chance(0.4)));
  await admin.createNamespace({ namespace: name, bundles: 2, policies });
  await admin.grantPermission({ ...scope, role: cycle.name(), actions: ['produce'] });
  if (random.chance(0.5)) await admin.setQuota({ ...scope, quota: QUOTA });
  const topic = `${name}/${cycle.name()}`;
  await exchange(cycle, topic);
  if (random.chance(0.5)) await admin.splitBundle({ namespace: name, aroundTopic: topic, unload: true });
  else await admin.unloadNamespace({ namespace: name });
}

export async function policies(cycle: Cycle): Promise<void> {
  const topic = cycle.topic();
  await cycle.admin.createTopic({ topic });
  const scope = { level: 'topic', target: topic } as const;
  const [name, value] = cycle.random.pick(POLICIES);
  await cycle.setPolicy(topic, name, value);
  await cycle.admin.grantPermission({ ...scope, role: cycle.name(), actions: ['consume'] });
  await exchange(cycle, topic);
  if (cycle.random.chance(0.5)) await cycle.admin.removePolicy({ ...scope, name });
  else await cycle.admin.terminateTopic({ topic });
}

export async function bundleMove(cycle: Cycle): Promise<void> {
  const topic = cycle.topic(NAMESPACES.moving);
  const client = cycle.client();
  await exchange(cycle, topic, client);
  const { bundle } = await cycle.admin.getBundleRange({ topic });
  await cycle.admin.unloadNamespace({ namespace: NAMESPACES.moving, bundle });
  await publish(cycle, client, topic);
}

export async function refusals(cycle: Cycle): Promise<void> {
  const { admin } = cycle;
  const client = cycle.client();
  const nowhere = `${cycle.name()}/${cycle.name()}/${cycle.name()}`;
  await refused(client.createProducer({ topic: nowhere }), 'NamespaceNotFound');
  await refused(client.subscribe({ topic: nowhere, subscription: cycle.name() }), 'NamespaceNotFound');
  // This namespace creates no topic on first use.
  const missing = `${NAMESPACES.steady}/${cycle.name()}`;
  await refused(client.createProducer({ topic: missing }), 'TopicNotFound');
  await refused(client.createReader({ topic: missing }), 'TopicNotFound');
  await refused(admin.getTopicStats({ topic: missing }), 'TopicNotFound');
  await refused(admin.deleteTenant({ tenant: cycle.name() }), 'NotFound');
  const topic = STEADY_TOPICS.plain;
  await refused(client.subscribe({ topic, subscription: 'steady', name: cycle.name() }), 'ConsumerBusy');
  await refused(client.createProducer({ topic, name: 'steady' }), 'ProducerBusy');
  await refused(admin.deleteSubscription({ topic, subscription: cycle.name() }), 'NotFound');
}

/** Each request has a connection of its own. */
export async function rest(cycle: Cycle): Promise<void> {
  const path = cycle.topic().replace('://', '/');
  const call = (method: string, resource: string, status: number): Promise<void> =>
    new Promise((resolve, reject) => {
      const url = `${cycle.broker.httpUrl}/admin/v2/${resource}`;
      request(url, { method, agent: false, signal: AbortSignal.timeout(PATIENCE_MS) }, (response) => {
        if (response.resume().statusCode === status) resolve();
        else reject(new Error(`${method} ${url} answered ${String(response.statusCode)}`));
      })
        .on('error', reject)
        .end();
    });
  await call('GET', `${path}/stats`, 404);
  await call('PUT', path, 204);
  await call('PUT', path, 409);
  await call('PUT', `${path}/subscription/${cycle.name()}`, 204);
  await call('GET', `${path}/internalStats`, 200);
  await call('GET', cycle.name(), 501);
  await call('DELETE', path, 204);
}
