import { EmbeddedStore, type MetadataStore } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { silentLogger } from '@geminga/runtime';
import { ManualClock, SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import {
  BookieMember,
  bookieRecords,
  liveBookieRecords,
  type AppendKind,
  type BookieState,
  type MemberOptions,
} from '../src/index.ts';
import { optionsFor, runOf, turn } from './harness.ts';

export type Snapshot = Map<string, Buffer>;

export function openMetadata() {
  const world = { disk: new SimulatedDisk(), clock: new ManualClock(), logger: silentLogger };
  return EmbeddedStore.open({ ...world, directory: '/meta', onFatal: () => undefined });
}

/** A member on a simulated disk, across restarts. */
export class MemberRig {
  member!: BookieMember;
  disk: SimulatedDisk;
  clock = new ManualClock();
  /** While set, every call to the metadata fails, or never returns. */
  outage: 'failing' | 'hanging' | undefined;
  transactionCount = 0;
  readonly errors: string[] = [];
  readonly fatal: Error[] = [];
  private readonly random: SeededRandom;

  constructor(
    public store: MetadataStore,
    seed = 1,
  ) {
    this.disk = new SimulatedDisk({ seed });
    this.random = new SeededRandom(seed);
  }

  /** With entry 0 of ledger 1. */
  static async start(seed = 1) {
    const rig = new MemberRig(await openMetadata(), seed);
    await rig.open();
    await rig.append(1, 0);
    return rig;
  }

  async open(overrides: Partial<MemberOptions> = {}) {
    this.clock = new ManualClock();
    this.member = await BookieMember.start({
      ...optionsFor(this.disk, { clock: this.clock, onFatal: (error) => this.fatal.push(error) }),
      logger: { ...silentLogger, error: (_, message) => this.errors.push(message) },
      random: this.random,
      metadata: this.connection(this.disk),
      address: 'here:3181',
      grpcAddress: 'here:3182',
      zone: 'a',
      leaseTtlSeconds: 4,
      ...overrides,
    });
    return this.member.id;
  }

  /** Its lease lives on, as it does for a few seconds after a real crash. */
  crash() {
    this.disk = this.disk.restart();
  }

  async stop() {
    await this.member.close();
    this.crash();
  }

  append(ledgerId: number, entryId: number, kind: AppendKind = 'data') {
    return this.member.api.append({ ledgerId, run: runOf(ledgerId, entryId), lastAddConfirmed: -1, kind });
  }

  read(ledgerId: number, entryId: number, api = this.member.api) {
    return api.read({ ledgerId, firstEntryId: entryId, lastEntryId: entryId, bytesMax: 1, fence: false });
  }

  async live(id = this.member.id) {
    return (await liveBookieRecords.get(this.store, id))?.value;
  }

  async record(id = this.member.id) {
    return (await bookieRecords.get(this.store, id))?.value;
  }

  async setState(state: BookieState) {
    await this.store.transact([], [bookieRecords.put(this.member.id, { ...(await this.record())!, state })]);
  }

  /** Lets all that is under way finish, with `seconds` passing. */
  async rest(seconds = 0) {
    for (let second = 0; second <= seconds; second++) {
      if (second > 0) this.clock.advance(1000);
      for (let turns = 0; turns < 20; turns++) await turn();
    }
  }

  snapshot(): Snapshot {
    return new Map(this.disk.paths().map((path) => [path, this.disk.readFile(path)]));
  }

  wipe(pattern: RegExp) {
    for (const path of this.disk.paths()) if (pattern.test(path)) this.disk.removeFile(path);
  }

  /** Copies files over whatever is there. */
  async restore(snapshot: Snapshot, pattern = /./) {
    for (const [path, bytes] of snapshot) {
      if (!pattern.test(path)) continue;
      const directory = path.slice(0, path.lastIndexOf('/'));
      await this.disk.makeDirectory(directory);
      const file = await this.disk.open(path, { create: true, syncWrites: true });
      await file.truncate(0);
      await file.write([bytes], 0);
      await file.sync();
      await file.close();
      await this.disk.syncDirectory(directory);
    }
  }

  /** It ends with the process that has `disk`. */
  private connection(disk: SimulatedDisk) {
    const call = (name: string, args: unknown[]): unknown => {
      if (name !== 'watch') {
        if (this.outage === 'hanging') return new Promise(() => undefined);
        if (this.outage ?? disk.crashed)
          return Promise.reject(new GemingaError('Unavailable', 'etcd is away'));
      }
      if (name === 'transact') this.transactionCount++;
      return Reflect.apply(Reflect.get(this.store, name), this.store, args);
    };
    return new Proxy(this.store, {
      get:
        (_, name: string) =>
        (...args: unknown[]) =>
          call(name, args),
    });
  }
}
