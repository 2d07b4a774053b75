import { Bookie } from '@geminga/bookie';
import { localBookies } from '@geminga/ledger';
import { EmbeddedStore } from '@geminga/metadata';
import { allowEverything } from '@geminga/protocol';
import { Closer, silentLogger, systemClock, systemRandom } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { Broker, type BrokerOptions } from '../src/broker.ts';

export function worldOn(disk) {
  return {
    disk,
    clock: systemClock,
    logger: silentLogger,
    onFatal(error) {
      if (!disk.crashed) throw error;
    },
  };
}

export function openBookie(disk = new SimulatedDisk()) {
  const directories = { dataDirectory: '/ledgers', journalDirectory: '/journal' };
  return Bookie.open({ ...worldOn(disk), ...directories, segmentBytes: 8 * 1024 * 1024 });
}

export const BROKER_DEFAULTS = {
  clock: systemClock,
  random: systemRandom,
  logger: silentLogger,
  cluster: 'test',
  authorizer: allowEverything,
  defaultPolicies: { persistence: { ensemble: 1, writeQuorum: 1, ackQuorum: 1 } },
  ledgerBytesMax: 4 * 1024 * 1024,
  labels: {},
  leaseTtlSeconds: 4,
  watchPeer: () => ({ cancel: () => undefined }),
  balancing: {},
  repair: { graceMs: 60_000, bytesPerSecondMax: Infinity },
};

/** The real broker, bookie and metadata store, on a disk in memory and with no door. `close` closes all three. */
export function startTestBroker(overrides: Partial<BrokerOptions> = {}, disk = new SimulatedDisk()) {
  return Closer.assemble(async (parts) => {
    const metadata = parts.add(await EmbeddedStore.open({ ...worldOn(disk), directory: '/metadata' }));
    const bookie = parts.add(await openBookie(disk));
    const bookies = localBookies(new Map([['only', bookie]]));
    const service = parts.add(await Broker.open({ ...BROKER_DEFAULTS, metadata, bookies, ...overrides }));
    await service.join('test:0', {
      pulsarUrl: 'pulsar://test:0',
      grpcAddress: 'test:0',
      httpUrl: 'http://test:0',
    });
    return { service, bookie, metadata, disk, close: () => parts.close() };
  });
}
