import { setTimeout as sleep } from 'node:timers/promises';
import { localLakehouse } from '@geminga/lakehouse/local';
import { faulty, MemoryStore, payloadsIn } from '@geminga/lakehouse/testing';
import { GemingaError } from '@geminga/protocol';
import { silentLogger, systemClock, systemRandom } from '@geminga/runtime';
import { startOffloader } from '../../src/offload/dedicated.ts';
import { startWorld } from '../admin/support.ts';
import { dial } from '../pulsar-client.ts';

export { refusal } from '../admin/support.ts';

const PATIENCE_MS = 45_000;

export const FORMATS = ['iceberg', 'delta', 'hudi'];

export const texts = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

export function denied(): never {
  throw new GemingaError('PermissionDenied', 'access is denied');
}

export function down(): never {
  throw new GemingaError('Unavailable', 'the store is down');
}

/** Repeats `check` until it does not throw. */
export async function eventually<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  for (const deadlineMs = Date.now() + PATIENCE_MS; ;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadlineMs) throw error;
    }
    await sleep(25);
  }
}

/**
 * Gives a `test` whose cases all run at once, as they mostly wait for timers. With `test.concurrent`, Jest refuses
 * the broker's late imports as soon as one case has ended.
 */
export function together() {
  const cases = new Map<string, () => Promise<unknown>>();
  const outcomes = new Map<string, Promise<unknown>>();
  beforeAll(async () => {
    const overdue = sleep(PATIENCE_MS + 5000, undefined, { ref: false }).then(() => {
      throw new Error('it did not end');
    });
    for (const [name, run] of cases) outcomes.set(name, Promise.race([run(), overdue]));
    await Promise.allSettled(outcomes.values());
  });
  return (name: string, run: () => Promise<unknown>) => {
    cases.set(name, run);
    test(name, () => outcomes.get(name)!);
  };
}

/** Brokers whose tables are in memory. Tests can share it and run at once, each in a namespace of its own. */
export async function startLakeWorld(brokerCount = 2, tieringOverrides = {}, overrides = {}) {
  const stores = new Map<string, MemoryStore>();
  /** By a part of the locations that each applies to. */
  const faults = new Map<string, (step) => unknown>();

  function storeAt(location) {
    if (!stores.has(location)) stores.set(location, new MemoryStore(location));
    return stores.get(location)!;
  }
  const openStore = (location) =>
    Promise.resolve(
      faulty(storeAt(location), (step) => [...faults].find(([part]) => location.includes(part))?.[1](step)),
    );
  const lakehouse = localLakehouse({ clock: systemClock, openStore });
  const tiering = { lakehouse, offloads: true, defaultLocation: 'file:///lake', ...tieringOverrides };
  const world = await startWorld(brokerCount, { tiering, housekeepingIntervalMs: 50, ...overrides });
  const { admin, metadata } = world;

  const status = (topic) => admin.getOffloadStatus({ topic });
  const statusBecomes = (topic, wanted) =>
    eventually(async () => {
      const found = await status(topic);
      expect(found).toMatchObject(wanted);
      return found;
    });
  const setPolicy = (level, target, value) =>
    admin.setPolicy({ level, target, name: 'lakehouse', value: { commitIntervalMs: 100, ...value } });

  return {
    ...world,
    faults,
    status,
    statusBecomes,
    setPolicy,
    rowsIn: (table) => payloadsIn(table, storeAt(table.location)),
    pathsIn: (table) => [...storeAt(table.location).objects.keys()],
    /** A new topic, whose new namespace has the policy. */
    async newTopic(policy = {}, partitions = 0) {
      const namespace = await world.newNamespace();
      await setPolicy('namespace', namespace, { format: 'iceberg', ...policy });
      await admin.createTopic({ topic: `${namespace}/t`, partitions });
      return { namespace, topic: `${namespace}/t` };
    },
    caughtUp: (topic) => statusBecomes(topic, { state: 'caught_up' }),
    /** For a topic whose policy keeps nothing on the bookies. */
    async leaveBookies(topic) {
      await admin.offloadTopic({ topic });
      return eventually(async () => {
        const found = await status(topic);
        expect(found.partitions.filter(({ bytesOnBookies }) => bytesOnBookies > 0)).toEqual([]);
        return found;
      });
    },
    /** What a Pulsar reader gets from the earliest message on. */
    async replay(topic, count) {
      const { endpoints } = await world.ownerOf(topic);
      const client = await dial(Number(new URL(endpoints.pulsarUrl).port));
      try {
        await client.ask('connect', { clientVersion: 'test', protocolVersion: 21 });
        const reading = {
          subscription: 'reader',
          mode: 'exclusive',
          durable: false,
          initialPosition: 'earliest',
        };
        const answer = await client.ask('subscribe', { topic, consumerId: 1, requestId: 1, ...reading });
        expect(answer).toMatchObject({ name: 'success' });
        client.send('flow', { consumerId: 1, permits: count });
        return (await client.take(count)).map(({ ledgerId, entryId, text }) => ({ ledgerId, entryId, text }));
      } finally {
        client.socket.destroy();
      }
    },
    startOffloader: (more = {}) =>
      startOffloader({
        ...{ name: 'offloader', metadata, lakehouse, leaseTtlSeconds: 60 },
        ...{ clock: systemClock, random: systemRandom, logger: silentLogger, ...more },
      }),
    /** As a crash and a restart look to the tables: all that the brokers had in memory is gone. */
    async replaceBrokers() {
      const old = world.servers.splice(0);
      await Promise.all(old.map((server) => server.close()));
      await world.addBroker();
    },
  };
}
