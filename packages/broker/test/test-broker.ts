import { Bookie } from '@geminga/bookie';
import { localBookies } from '@geminga/ledger';
import { EmbeddedStore } from '@geminga/metadata';
import { silentLogger, systemClock } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { allowEverything } from '@geminga/protocol';
import { Broker, type BrokerOptions } from '../src/broker.ts';

/** The real broker, bookie and metadata store, on a disk in memory. `close` closes all three. */
export async function startTestBroker(overrides: Partial<BrokerOptions> = {}, disk = new SimulatedDisk()) {
  const world = {
    disk,
    clock: systemClock,
    logger: silentLogger,
    onFatal(error) {
      if (!disk.crashed) throw error;
    },
  };
  const metadata = await EmbeddedStore.open({ ...world, directory: '/metadata' });
  const bookie = await Bookie.open({
    ...world,
    dataDirectory: '/ledgers',
    journalDirectory: '/journal',
    segmentBytes: 8 * 1024 * 1024,
  });
  const service = await Broker.open({
    ...world,
    cluster: 'test',
    metadata,
    bookies: localBookies(new Map([['only', bookie]])),
    quorums: { ensemble: 1, write: 1, ack: 1 },
    ledgerBytesMax: 4 * 1024 * 1024,
    authorizer: allowEverything,
    ...overrides,
  }).catch(async (error: unknown) => {
    await bookie.close();
    throw error;
  });
  return {
    service,
    bookie,
    metadata,
    disk,
    close: async () => {
      await service.close();
      await bookie.close();
      await metadata.close();
    },
  };
}
