import { localBookies } from '@geminga/ledger';
import { EmbeddedStore } from '@geminga/metadata';
import { ANONYMOUS } from '@geminga/protocol';
import { Closer, systemClock } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { topicIdOf, topicSpecs } from '../src/cluster/records.ts';
import { ownerRecords } from '../src/ownership/records.ts';
import { requestHandover } from '../src/ownership/transfers.ts';
import { type BrokerServer, startBrokerServer } from '../src/server.ts';
import { BROKER_DEFAULTS, openBookie, worldOn } from './test-broker.ts';

/** Several real brokers with their doors on loopback, sharing a store and a bookie in this process. */
export async function startTestCluster(brokerCount = 2, overrides = {}) {
  const parts = new Closer();
  const disk = new SimulatedDisk();
  const metadata = parts.add(await EmbeddedStore.open({ ...worldOn(disk), directory: '/metadata' }));
  const bookie = parts.add(await openBookie());
  const servers: BrokerServer[] = [];

  async function addBroker(own = {}) {
    const server = await startBrokerServer({
      ...BROKER_DEFAULTS,
      metadata,
      bookies: localBookies(new Map([['only', bookie]])),
      bind: '127.0.0.1',
      advertisedHost: '127.0.0.1',
      pulsarPort: 0,
      grpcPort: 0,
      httpPort: 0,
      keepAliveIntervalMs: 30_000,
      version: 'test',
      ...overrides,
      ...own,
    });
    servers.push(parts.add(server));
    return server;
  }

  const anyBroker = () => servers.find(({ broker }) => broker.isReady)!.broker;
  async function ownerOf(topic) {
    const { brokerId } = await anyBroker().lookup(ANONYMOUS, topic);
    return servers.findLast(({ broker }) => broker.id === brokerId)!;
  }

  /** Hands the topic's bundle to `target`, and resolves once that serves it. */
  async function move(topic, target) {
    for (;;) {
      const { bundleId, local } = await target.broker.lookup(ANONYMOUS, topic);
      if (local) return;
      const owner = await ownerRecords.get(metadata, bundleId);
      if (owner) await requestHandover(metadata, bundleId, owner, { to: target.broker.id });
      const { view } = target.broker;
      const hasMoved = () => view.owners.records.get(bundleId)?.createRevision !== owner?.createRevision;
      await view.moved.until(() => hasMoved() || undefined, systemClock, 10_000);
    }
  }

  while (servers.length < brokerCount) await addBroker();
  return {
    metadata,
    bookie,
    servers,
    addBroker,
    ownerOf,
    move,
    /** Declares or grows a partitioned topic behind the admin service's back. */
    setPartitions: (name, partitions) =>
      metadata.transact([], [topicSpecs.put(topicIdOf(name), { partitions, policies: {} })]),
    close: () => parts.close(),
  };
}
