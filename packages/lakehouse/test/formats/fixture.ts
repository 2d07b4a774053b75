import { ManualClock } from '@geminga/runtime/testing';
import type { Change, Draft, NewFile, Snapshot, Table, TableOptions } from '../../src/formats/api.ts';
import type { ObjectStore } from '../../src/stores/api.ts';
import { SYSTEM, SYSTEM_SCHEMA } from '../../src/system-columns.ts';
import { faulty, MemoryStore, type StoreStep } from '../support/stores.ts';

export type Open = (options: TableOptions) => Table;

export const TABLE_ID = '3f0c5a52-6f0e-4c57-9d0b-0d8a5f1e7b11';
export const OTHER_ID = 'b7e1d0c4-2a39-4f68-8c15-5e9f3a7d6c22';
export const DAY = 20_454;
export const HOUR_MS = 3_600_000;

/** A change in which each file to add is given by its label, and each to remove too. */
export interface Step extends Partial<Omit<Change, 'added' | 'removed'>> {
  readonly add?: readonly string[];
  readonly remove?: readonly string[];
  readonly day?: number;
}

/** One table in memory, for any number of writers. Its data files are not Parquet. */
export class Fixture {
  readonly store = new MemoryStore();
  readonly clock = new ManualClock();

  constructor(
    private readonly open: Open,
    private readonly isPartitioned = true,
  ) {}

  /** An instance of its own, whose use of the store passes through `hook`. */
  writer(hook?: (step: StoreStep) => unknown, id = TABLE_ID): Writer {
    const { clock, isPartitioned } = this;
    const store = hook ? faulty(this.store, hook) : this.store;
    const table = this.open({ store, id, namespace: ['public', 'default'], name: 't', isPartitioned, clock });
    return new Writer(table, this.store, isPartitioned);
  }

  /** What a new instance sees. */
  load(): Promise<Snapshot | undefined> {
    return this.writer().table.load();
  }

  copy(): Fixture {
    const copy = new Fixture(this.open, this.isPartitioned);
    for (const [path, bytes] of this.store.objects) copy.store.objects.set(path, bytes);
    copy.clock.advance(this.clock.monotonic());
    return copy;
  }

  has(path: string): boolean {
    return this.store.objects.has(path);
  }
}

export class Writer {
  constructor(
    readonly table: Table,
    private readonly store: ObjectStore,
    private readonly isPartitioned: boolean,
  ) {}

  /** Loads, drafts and writes the files. What it returns commits them. */
  async prepare(step: Step = {}): Promise<{ added: NewFile[]; commit(): Promise<Snapshot> }> {
    const base = await this.table.load();
    const draft = this.table.draft(base);
    const { add = [], remove = [], day = DAY, ...rest } = step;
    const added = await Promise.all(add.map((label) => this.writeFile(draft, label, day)));
    const change: Change = {
      schema: base?.schema ?? SYSTEM_SCHEMA,
      state: JSON.stringify({ add, remove }),
      added,
      removed: base?.files.filter((file) => remove.includes(file.label)) ?? [],
      isRewrite: false,
      keepVersionsMs: HOUR_MS,
      ...rest,
    };
    return { added, commit: () => draft.commit(change) };
  }

  async commit(step: Step = {}): Promise<Snapshot> {
    return (await this.prepare(step)).commit();
  }

  private async writeFile(draft: Draft, label: string, anyDay: number): Promise<NewFile> {
    const day = this.isPartitioned ? anyDay : undefined;
    const path = draft.pathOf(label, day);
    const bytes = Buffer.from(`the rows of ${label}`);
    await this.store.write(path, bytes);
    const rowCount = label.length;
    const counts = { byteCount: 8, valueCount: rowCount, nullCount: 0 };
    const stats = [{ fieldId: SYSTEM.offset.id, ...counts, bounds: { lower: 0n, upper: BigInt(rowCount) } }];
    return { path, label, day, rowCount, byteCount: bytes.length, stats };
  }
}

export function labelsOf(snapshot: Snapshot | undefined): string[] {
  return snapshot?.files.map((file) => file.label).sort() ?? [];
}

/** Just what the interface has, with the files in order. */
export function plain(snapshot: Snapshot | undefined) {
  if (!snapshot) return undefined;
  const { version, schema, state, holdsRemovedFiles } = snapshot;
  const files = snapshot.files
    .map(({ path, label, day, rowCount, byteCount }) => ({ path, label, day, rowCount, byteCount }))
    .sort((a, b) => a.path.localeCompare(b.path));
  return { version, schema, state, holdsRemovedFiles, files };
}

/** A hook that, once armed, calls `act` at one step, and with `isLasting` at all later ones too. */
export class Trap {
  isSprung = false;
  private stepsLeft = Infinity;
  private acting: unknown;

  constructor(
    private readonly act: () => unknown,
    private readonly isLasting = false,
  ) {}

  arm(step: number): void {
    this.stepsLeft = step;
  }

  disarm(): void {
    this.stepsLeft = Infinity;
  }

  /** Steps that come while it acts wait for it, as a paused process does nothing at all. */
  readonly hook = async (): Promise<void> => {
    const left = this.stepsLeft--;
    if (left === 0 || (left < 0 && this.isLasting)) {
      this.isSprung = true;
      this.acting = this.act();
    }
    await this.acting;
  };
}

export function crashTrap(): Trap {
  return new Trap(() => {
    throw new Error('Crashed');
  }, true);
}

/** Runs `story` for each step before and after a store operation, until its trap is no longer reached. */
export async function atEveryStep(story: (step: number) => Promise<Trap>): Promise<void> {
  for (let step = 0; ; step++) {
    const trap = await story(step).catch((error: Error) => {
      error.message = `At step ${step}: ${error.message}`;
      throw error;
    });
    if (trap.isSprung) continue;
    expect(step).toBeGreaterThan(0);
    return;
  }
}
