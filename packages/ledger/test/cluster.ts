import { Bookie } from '@geminga/bookie';
import { EmbeddedStore } from '@geminga/metadata';
import { GemingaError, packRun, unpackRun } from '@geminga/protocol';
import { silentLogger } from '@geminga/runtime';
import { ManualClock, SimulatedDisk } from '@geminga/runtime/testing';
import { Ledgers, localBookies } from '../src/index.ts';

export const specOf = (ensemble, write, ack) => ({
  topic: 'orders',
  kind: 'data' as const,
  quorums: { ensemble, write, ack },
});

export const turn = () => new Promise((resolve) => setImmediate(resolve));

export async function settle() {
  for (let turns = 0; turns < 20; turns++) await turn();
}

/** A real bookie behind a network that a test controls. */
class RemoteBookie {
  /** Says of each call whether it passes, fails, or is held until `release`. */
  rule: (method: string, request) => 'pass' | 'fail' | 'hold' = () => 'pass';
  private readonly held: (() => void)[] = [];

  constructor(readonly real: Bookie) {}

  release() {
    for (const resume of this.held.splice(0)) resume();
  }

  status = () => this.real.status();
  append = (request) => this.call('append', request);
  read = (request) => this.call('read', request);
  fence = (ledgerId) => this.call('fence', ledgerId);
  deleteLedgers = (ledgerIds) => this.call('deleteLedgers', ledgerIds);

  private async call(method, request) {
    const verdict = this.rule(method, request);
    if (verdict === 'fail') throw new GemingaError('Unavailable', 'the bookie does not answer');
    if (verdict === 'hold') await new Promise<void>((resolve) => this.held.push(resolve));
    return this.real[method](request);
  }
}

export async function startCluster(bookieCount) {
  const clock = new ManualClock();
  const world = (disk = new SimulatedDisk()) => ({
    disk,
    clock,
    logger: silentLogger,
    onFatal(error) {
      throw error;
    },
  });
  const openMetadata = () => EmbeddedStore.open({ ...world(), directory: '/metadata' });
  const metadata = await openMetadata();
  const byId = new Map<string, RemoteBookie>();
  while (byId.size < bookieCount) {
    const directories = { dataDirectory: '/data', journalDirectory: '/journal', segmentBytes: 256 * 1024 };
    byId.set(`b${byId.size}`, new RemoteBookie(await Bookie.open({ ...world(), ...directories })));
  }
  const connect = (store = metadata) =>
    new Ledgers({ metadata: store, bookies: localBookies(byId), clock, logger: silentLogger });
  const ledgers = connect();
  const commit = (change) => metadata.transact(change.conditions, change.operations);

  return {
    clock,
    metadata,
    ledgers,
    bookies: [...byId.values()],
    connect,
    commit,
    openMetadata,
    create: async (ensemble, write, ack) => {
      const draft = await ledgers.draft(specOf(ensemble, write, ack));
      return draft.open((await commit(draft.change)).revision);
    },
  };
}

export const texts = (first, count) => Array.from({ length: count }, (_, index) => `entry ${first + index}`);

export function append(writer, count = 1) {
  const entries = texts(writer.nextEntryId, count).map((text) => Buffer.from(text));
  return writer.append(packRun(writer.nextEntryId, entries));
}

export async function readAll({ reader, lastEntryId }) {
  const found: string[] = [];
  while (found.length <= lastEntryId) {
    found.push(...unpackRun(await reader.read(found.length, lastEntryId, 1 << 20)).map(String));
  }
  return found;
}

/** Shows how a promise has settled so far, without waiting for it. */
export function watch(promise) {
  const outcome = { state: 'pending' };
  promise.then(
    () => (outcome.state = 'confirmed'),
    (error) => (outcome.state = error.code),
  );
  return outcome;
}
