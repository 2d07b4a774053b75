import { EmbeddedStore } from '@geminga/metadata';
import { bundleHashOf, evenBoundaries, parseTopicName, rangesOf } from '@geminga/protocol';
import { silentLogger } from '@geminga/runtime';
import { ManualClock, SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import { BALANCING_DEFAULTS, loadRecords, startBalancer } from '../../src/balancer/index.ts';
import { censusOf, differsMaterially, summariseLoad } from '../../src/balancer/load-summary.ts';
import { namespaceRecords, topicSpecs } from '../../src/cluster/records.ts';
import { ClusterView } from '../../src/cluster/view.ts';
import { brokerRecords, bundleIdOf, ownerRecords } from '../../src/ownership/records.ts';
import { releaseBundle, requestHandover } from '../../src/ownership/transfers.ts';
import { worldOn } from '../test-broker.ts';

/** What a topic that takes a whole core carries. */
const MESSAGES_PER_CORE = 20_000;

export const pinnedTo = (brokerLabels) => ({ isolation: { brokerLabels } });

/**
 * The real leader on the real store, with a clock that only rounds move. Its brokers are no more than leases
 * that let go when asked, and whose noisy reports are a round late.
 */
export async function startModel({ seed = 1, noise = 0, balancing = {} } = {}) {
  const clock = new ManualClock();
  const random = new SeededRandom(seed);
  const metadata = await EmbeddedStore.open({ ...worldOn(new SimulatedDisk()), directory: '/metadata' });
  const context = { metadata, clock, logger: silentLogger };
  const view = await ClusterView.open(context, {});
  const brokers = new Map();
  /** The share of a core that each topic takes, by name. */
  const demand = new Map<string, number>();
  const handovers: any[] = [];
  let leader;
  let changes = 0;

  view.moved.subscribe(() => changes++);
  view.owners.changed.subscribe((bundleId, owner) => {
    if (!owner?.value.handover) return;
    handovers.push({ bundleId, ...owner.value.handover });
    if (!brokers.get(owner.value.brokerId)?.isStuck) void release(bundleId, owner);
  });
  async function release(bundleId, owner) {
    while (!(await releaseBundle(metadata, bundleId, owner))) {
      if ((await ownerRecords.get(metadata, bundleId))?.revision !== owner.revision) return;
    }
  }

  /** Until nothing has happened for some turns. The clock stands still. */
  async function settle() {
    for (let quiet = 0; quiet < 8; quiet++) {
      const before = changes;
      await new Promise((resolve) => setImmediate(resolve));
      if (changes !== before) quiet = 0;
    }
  }
  const write = (...operations) => metadata.transact([], operations).then(settle);

  const ownerOfBundle = (bundleId) => view.owners.records.get(bundleId)?.value.brokerId;
  const bundleOf = (topic) => view.bundleOf(parseTopicName(topic))!;
  const bundlesOf = (brokerId, prefix = '') =>
    [...view.owners.records.keys()].filter((id) => id.startsWith(prefix) && ownerOfBundle(id) === brokerId);
  const topicsOf = (brokerId) => [...demand].filter(([topic]) => ownerOfBundle(bundleOf(topic)) === brokerId);

  function measure(brokerId, { memoryBytes }) {
    const byBundle = new Map();
    let cpu = 0.02 * random.next();
    for (const [topic, mean] of topicsOf(brokerId)) {
      const load = mean * (1 + noise * (2 * random.next() - 1));
      const hash = bundleHashOf(parseTopicName(topic));
      const rates = { hash, messagesPerSecond: load * MESSAGES_PER_CORE, bytesPerSecond: 0 };
      byBundle.set(bundleOf(topic), [...(byBundle.get(bundleOf(topic)) ?? []), rates]);
      cpu += load;
    }
    const withCensus = (loads) => ({ loads, census: censusOf(loads.map(({ hash }) => hash)) });
    const counted = new Map([...byBundle].map(([id, loads]) => [id, withCensus(loads)]));
    return summariseLoad(counted, { cpu: Math.min(1, cpu), memoryBytes, memoryBytesMax: 1e9 });
  }

  async function round() {
    const reports: any[] = [];
    for (const [brokerId, broker] of brokers) {
      const late = broker.measured;
      broker.measured = measure(brokerId, broker);
      if (!late || (broker.written && !differsMaterially(broker.written, late))) continue;
      broker.written = late;
      reports.push(loadRecords.put(brokerId, late, broker.leaseId));
    }
    if (reports.length > 0) await metadata.transact([], reports);
    clock.advance(BALANCING_DEFAULTS.intervalMs);
    await settle();
  }

  function register(brokerId, leaving) {
    const { labels, leaseId } = brokers.get(brokerId);
    return write(brokerRecords.put(brokerId, { labels, leaving } as never, leaseId));
  }

  async function kill(brokerId) {
    await metadata.revokeLease(brokers.get(brokerId).leaseId);
    brokers.delete(brokerId);
    await settle();
  }

  async function unload(bundleId, handover = {}) {
    await requestHandover(metadata, bundleId, view.owners.records.get(bundleId)!, handover);
    await settle();
  }

  return {
    ...{ clock, random, metadata, view, brokers, demand, handovers },
    ...{ settle, write, kill, unload, bundleOf, bundlesOf, ownerOfBundle },
    ownerOf: (topic) => ownerOfBundle(bundleOf(topic)),
    counts: (prefix = '') => [...brokers.keys()].map((brokerId) => bundlesOf(brokerId, prefix).length),
    loads: () => [...brokers.keys()].map((id) => topicsOf(id).reduce((sum, [, load]) => sum + load, 0)),
    unowned: () =>
      [...view.namespaces.records]
        .flatMap(([id, { value }]) => rangesOf(value.boundaries).map((range) => bundleIdOf(id, range)))
        .filter((bundleId) => !ownerOfBundle(bundleId)),

    /** In place of the leader so far. */
    async elect(overrides = {}) {
      await leader?.close();
      leader = startBalancer({ ...context, view, balancing, ...overrides });
      await settle();
    },
    depose: () => leader.close(),
    async join(brokerId, labels = {}) {
      brokers.set(brokerId, { labels, memoryBytes: 1e8, leaseId: (await metadata.grantLease(Infinity)).id });
      await register(brokerId, false);
    },
    announceLeaving: (brokerId) => register(brokerId, true),
    async stop(brokerId) {
      await register(brokerId, true);
      for (const bundleId of bundlesOf(brokerId)) await unload(bundleId);
      await kill(brokerId);
    },
    addNamespace: (id, bundles, policies = {}) =>
      write(namespaceRecords.put(id, { boundaries: evenBoundaries(bundles), policies })),
    changeNamespace: (id, change) =>
      write(namespaceRecords.put(id, { ...view.namespaces.records.get(id)!.value, ...change })),
    declare: (topicId, policies, partitions = 0) => write(topicSpecs.put(topicId, { partitions, policies })),
    async rounds(count) {
      for (let done = 0; done < count; done++) await round();
    },
    async close() {
      await leader?.close();
      await view.close();
      await metadata.close();
      expect(clock.pendingTimers).toBe(0);
    },
  };
}

/** Runs `story` with these brokers and a leader. */
export async function withModel(brokerIds, options, story) {
  const model = await startModel(options);
  try {
    for (const brokerId of brokerIds) await model.join(brokerId);
    await model.elect();
    await story(model);
  } finally {
    await model.close();
  }
}
