import { packRun, unpackRun } from '@geminga/protocol';
import { silentLogger, type Disk } from '@geminga/runtime';
import { ManualClock, SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import { Bookie, type AppendKind, type BookieOptions } from '../src/index.ts';

export const KIB = 1024;
export const SEGMENT_BYTES = 64 * KIB;

/** Every entry's bytes follow from its ledger, id and size, so any read can be checked. */
export function entryOf(ledgerId: number, entryId: number, bytes = 100) {
  return Buffer.alloc(bytes, `${ledgerId}:${entryId};`);
}

export function runOf(ledgerId: number, firstEntryId: number, count = 1, bytes = 100) {
  return packRun(
    firstEntryId,
    Array.from({ length: count }, (_, at) => entryOf(ledgerId, firstEntryId + at, bytes)),
  );
}

export function optionsFor(disk: Disk, overrides: Partial<BookieOptions> = {}): BookieOptions {
  return {
    disk,
    clock: new ManualClock(),
    logger: silentLogger,
    dataDirectory: '/data',
    journalDirectory: '/journal',
    segmentBytes: SEGMENT_BYTES,
    reserveBytes: 4 * SEGMENT_BYTES,
    onFatal: () => undefined,
    ...overrides,
  };
}

/** `disk`, with some of its methods replaced. */
export function altered(disk: SimulatedDisk, methods: Partial<Disk>): Disk {
  return new Proxy(disk, {
    get: (_, name) => Reflect.get(methods, name) ?? Reflect.get(disk, name).bind(disk),
  });
}

/** A bookie on a simulated disk, across restarts. */
export class Rig {
  bookie!: Bookie;
  clock = new ManualClock();
  readonly logs: string[] = [];
  readonly fatal: Error[] = [];

  constructor(
    public disk = new SimulatedDisk(),
    public options: Partial<BookieOptions> = {},
  ) {}

  static async start(options: Partial<BookieOptions> = {}, disk = new SimulatedDisk()) {
    const rig = new Rig(disk, options);
    await rig.open();
    return rig;
  }

  get errors() {
    return this.logs.filter((line) => line.startsWith('error'));
  }

  async open() {
    this.clock = new ManualClock();
    const { disk } = this;
    // A process that has died says nothing, though its code runs on here.
    const log = (level: string) => (_: unknown, message: string) => {
      if (!disk.crashed) this.logs.push(`${level} ${message}`);
    };
    this.bookie = await Bookie.open(
      optionsFor(this.disk, {
        clock: this.clock,
        logger: { ...silentLogger, info: log('info'), warn: log('warn'), error: log('error') },
        onFatal: (error) => this.fatal.push(error),
        ...this.options,
      }),
    );
  }

  /** Cuts the power, lets `meddle` at the disk, and starts again. */
  async crash(meddle?: () => void) {
    this.disk = this.disk.restart();
    meddle?.();
    await this.open();
  }

  async restart(meddle?: () => void) {
    await this.bookie.close();
    await this.crash(meddle);
  }

  append(ledgerId: number, firstEntryId: number, count = 1, bytes = 100, kind: AppendKind = 'data') {
    const run = runOf(ledgerId, firstEntryId, count, bytes);
    return this.bookie.append({ ledgerId, run, lastAddConfirmed: firstEntryId - 1, kind });
  }

  /** Entries 0 to `count - 1`, each in a group of its own. */
  async fill(ledgerIds: number[], count: number, bytes = 100) {
    for (let entryId = 0; entryId < count; entryId++) {
      await Promise.all(ledgerIds.map((ledgerId) => this.append(ledgerId, entryId, 1, bytes)));
    }
  }

  async read(ledgerId: number, firstEntryId: number, lastEntryId = firstEntryId, bytesMax = 2 ** 20) {
    const run = await this.bookie.read({ ledgerId, firstEntryId, lastEntryId, bytesMax, fence: false });
    if (run === 'absent') return run;
    expect(run.firstEntryId).toBe(firstEntryId);
    return unpackRun(run);
  }

  /** What the bookie says of one entry: intact, wrong, absent, or an error code. */
  async probe(ledgerId: number, entryId: number, bytes = 100): Promise<string> {
    try {
      const entries = await this.read(ledgerId, entryId);
      if (entries === 'absent') return entries;
      return entries.length === 1 && entries[0]!.equals(entryOf(ledgerId, entryId, bytes))
        ? 'intact'
        : 'wrong';
    } catch (error) {
      return (error as { code: string }).code;
    }
  }

  async expectEntries(ledgerId: number, count: number, bytes = 100) {
    for (let next = 0; next < count;) {
      const entries = await this.read(ledgerId, next, count - 1);
      if (entries === 'absent') throw new Error(`entry ${next} of ledger ${ledgerId} is absent`);
      for (const entry of entries) {
        if (!entry.equals(entryOf(ledgerId, next++, bytes))) throw new Error(`entry ${next - 1} is wrong`);
      }
    }
  }

  /** Lets time pass with no traffic. The simulated disk finishes all its work within a turn. */
  async rest(seconds: number) {
    for (let second = 0; second < seconds; second++) {
      this.clock.advance(1000);
      await turn();
    }
  }

  files(kind: 'segment' | 'archive') {
    return this.disk.paths().filter((path) => path.endsWith(kind));
  }

  /** The file and position of an entry's bytes. */
  locate(ledgerId: number, entryId: number, bytes = 100) {
    for (const path of this.disk.paths()) {
      const position = this.disk.readFile(path).indexOf(entryOf(ledgerId, entryId, bytes));
      if (position >= 0) return { path, position };
    }
    throw new Error(`entry ${entryId} of ledger ${ledgerId} is in no file`);
  }
}

export function turn() {
  return new Promise((resolve) => setImmediate(resolve));
}

export function seeds(count: number) {
  return Array.from({ length: count }, (_, at) => new SeededRandom(at + 1));
}
