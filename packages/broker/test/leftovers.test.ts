import { parseTopicName } from '@geminga/protocol';
import { Signal } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { PeerLink } from '../src/geo/link.ts';
import { PartitionCounts } from '../src/routing/partition-counts.ts';
import { adminOf } from './admin/support.ts';
import { startTestCluster } from './test-cluster.ts';

/* What a broker keeps by name goes with what it names. Nothing but memory shows that, so these look inside. */

test('a call that opens after its partitioned topic was deleted leaves no entry', () => {
  const specs = { records: new Map(), changed: new Signal<any>() };
  const counts = new PartitionCounts(specs as never);
  const topic = parseTopicName('gone');
  counts.turnOf(topic);
  expect(counts['used'].size).toBe(0);

  // It can also be one that the broker has yet to hear of.
  const heard: number[] = [];
  const watch = counts.watch(topic, (count) => heard.push(count));
  counts.watch(topic, () => undefined).cancel();
  specs.changed.emit('public/default/gone', { value: { partitions: 3 } });
  expect(heard).toEqual([0, 3]);
  watch.cancel();
  expect(counts['used'].size).toBe(0);
});

test("a tenant's window to a peer lasts as long as its streams", () => {
  const link = new PeerLink('west', () => Promise.reject(new Error('unused')), new ManualClock());
  const window = link.takeWindow('acme');
  link.takeWindow('acme');
  link.returnWindow('acme');
  expect(link.takeWindow('acme')).toBe(window);
  link.returnWindow('acme');
  link.returnWindow('acme');
  expect(link['tenantWindows'].size).toBe(0);
});

test("a creation under a namespace's quota leaves no queue for its tenant", async () => {
  const cluster = await startTestCluster(1);
  try {
    const [server] = cluster.servers;
    const admin = adminOf(server);
    await admin.setQuota({ level: 'namespace', target: 'public/default', quota: { topics: 5 } });
    await Promise.all(['a', 'b'].map((topic) => admin.createTopic({ topic })));
    expect(server.broker.quotas.topics['turns'].size).toBe(0);
  } finally {
    await cluster.close();
  }
});
