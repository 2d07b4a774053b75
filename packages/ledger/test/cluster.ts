import { Bookie, bookieRecords, liveBookieRecords } from '@geminga/bookie';
import { EmbeddedStore, guardedStore, type MetadataStore } from '@geminga/metadata';
import { GemingaError, packRun, unpackRun } from '@geminga/protocol';
import { silentLogger } from '@geminga/runtime';
import { ManualClock, SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import { BookieAdmin, Ledgers, RegisteredBookies, startAuditor } from '../src/index.ts';
import { stripeOf } from '../src/layout.ts';
import { readLedgerRecord } from '../src/records.ts';

export const GRACE_MS = 60_000;

export const specOf = (ensemble, write, ack) => ({
  topic: 'orders',
  kind: 'data' as const,
  quorums: { ensemble, write, ack },
});

export const turn = () => new Promise((resolve) => setImmediate(resolve));

export async function settle(turns = 30) {
  while (turns-- > 0) await turn();
}

/** A real bookie behind a network that a test controls. It is its own link. */
export class RemoteBookie {
  /** Says of each call whether it passes, fails, or is held until `release`. */
  rule: (method: string, request) => 'pass' | 'fail' | 'hold' = () => 'pass';
  isHealthy = true;
  readonly calls: string[] = [];
  private overrides = { refusesAppends: false, writable: true };
  private readonly held: (() => void)[] = [];

  constructor(
    readonly id: string,
    public real: Bookie,
    private readonly metadata: MetadataStore,
  ) {}

  release() {
    for (const resume of this.held.splice(0)) resume();
  }

  async register(overrides = {}) {
    this.isHealthy = true;
    this.overrides = { ...this.overrides, ...overrides };
    const status = { ...this.real.status(), grpcAddress: '', ...this.overrides };
    await this.metadata.transact([], [liveBookieRecords.put(this.id, status)]);
    await settle(3);
  }

  async unregister() {
    await this.metadata.transact([], [liveBookieRecords.delete(this.id)]);
    await settle(3);
  }

  kill() {
    this.isHealthy = false;
    return this.unregister();
  }

  async holds(ledgerId) {
    return (await this.real.holdings([ledgerId]))[0]!;
  }

  append = (request) => this.call('append', request);
  read = (request) => this.call('read', request);
  fence = (ledgerId) => this.call('fence', ledgerId);
  holdings = (ledgerIds) => this.call('holdings', ledgerIds);
  deleteLedgers = (ledgerIds) => this.call('deleteLedgers', ledgerIds);
  census = () => this.call('census', {});
  close = () => undefined;

  private async call(method, request) {
    this.calls.push(method);
    const verdict = this.isHealthy ? this.rule(method, request) : 'fail';
    if (verdict === 'fail') throw new GemingaError('Unavailable', 'the bookie does not answer');
    if (verdict === 'hold') await new Promise<void>((resolve) => this.held.push(resolve));
    if (method === 'append' && this.overrides.refusesAppends)
      throw new GemingaError('Unavailable', 'it is draining');
    if (request.kind === 'data' && !this.overrides.writable)
      throw new GemingaError('StorageFull', 'it is full');
    return this.real[method](request);
  }
}

export async function startCluster(bookieCount, seed = 1) {
  const clock = new ManualClock();
  // With a clock of their own, so that `clock` has only the timers under test.
  const world = () => ({
    disk: new SimulatedDisk(),
    clock: new ManualClock(),
    logger: silentLogger,
    onFatal(error) {
      throw error;
    },
  });
  const openMetadata = () => EmbeddedStore.open({ ...world(), directory: '/metadata' });
  const openBookie = () =>
    Bookie.open({
      ...world(),
      dataDirectory: '/data',
      journalDirectory: '/journal',
      segmentBytes: 256 * 1024,
    });
  const metadata = await openMetadata();
  const bookies: RemoteBookie[] = [];
  const byId = (id) => bookies.find((bookie) => bookie.id === id)!;
  const context = { metadata, clock, logger: silentLogger };
  const directory = await RegisteredBookies.open({ ...context, dial: byId });
  const options = { ...context, bookies: directory, random: new SeededRandom(seed) };
  const connect = (store: MetadataStore = metadata) => new Ledgers({ ...options, metadata: store });
  const ledgers = connect();
  const admin = new BookieAdmin(options);
  const commit = ({ conditions, operations }) => metadata.transact(conditions, operations);
  const record = async (ledgerId) => (await readLedgerRecord(metadata, ledgerId)).value;

  async function addBookie({ zone = '', address = `host-${bookies.length}:3181`, ...status } = {}) {
    const bookie = new RemoteBookie(`b${bookies.length}`, await openBookie(), metadata);
    bookies.push(bookie);
    await metadata.transact([], [bookieRecords.put(bookie.id, { address, zone, state: 'active' })]);
    await bookie.register(status);
    return bookie;
  }

  async function create(ensemble, write, ack, through = ledgers) {
    const draft = await through.draft(specOf(ensemble, write, ack));
    return draft.open((await commit(draft.change)).revision);
  }

  while (bookies.length < bookieCount) await addBookie();
  return {
    clock,
    metadata,
    ledgers,
    admin,
    bookies,
    directory,
    addBookie,
    connect,
    commit,
    create,
    openBookie,
    openMetadata,
    record,
    close: async (writer) => (await commit(await writer.closure())).applied,
    /** The bookies of a ledger's last fragment, in order. */
    ensembleOf: async (ledgerId) => (await record(ledgerId)).fragments.at(-1)!.bookies.map(byId),
    keys: async (prefix) => (await metadata.list(prefix)).items.map(({ key }) => key),
    audit: (more = {}) => startAuditor({ ...options, graceMs: GRACE_MS, bytesPerSecondMax: 1e9, ...more }),
    underReplicated: async () => (await admin.list()).underReplicatedLedgers,
    reportOn: async ({ id }) => (await admin.list()).bookies.find((bookie) => bookie.id === id)!,
    /** A view of the metadata whose transactions go through `transact`. */
    intercept: (transact): MetadataStore => ({
      ...guardedStore(metadata, { key: '/none', createRevision: 0 }),
      transact: (conditions, operations) =>
        transact(() => metadata.transact(conditions, operations), operations),
    }),
    written: async (ensemble, write, ack, entryCount) => {
      const writer = await create(ensemble, write, ack);
      if (entryCount > 0) await append(writer, entryCount);
      await settle(5);
      await commit(await writer.closure());
      return writer.ledgerId;
    },
    /** Lets time pass in steps, and the work that each starts finish. */
    pass: async (durationMs, stepMs = durationMs) => {
      await settle();
      for (let leftMs = durationMs; leftMs > 0; leftMs -= stepMs) {
        clock.advance(Math.min(leftMs, stepMs));
        await settle();
      }
    },
    /** The fewest copies that any entry has on the running bookies that the record gives it to. */
    copiesOf: async (ledgerId) => {
      const ledger = await record(ledgerId);
      const held = new Map<string, (readonly [number, number])[]>();
      for (const bookie of bookies) if (bookie.isHealthy) held.set(bookie.id, await bookie.holds(ledgerId));
      let fewest = ledger.quorums.write;
      for (let entryId = 0; entryId <= ledger.lastEntryId; entryId++) {
        const has = (id) => held.get(id)?.some(([first, last]) => first <= entryId && entryId <= last);
        fewest = Math.min(fewest, stripeOf(ledger, entryId).writeSet.filter(has).length);
      }
      return fewest;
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
