import { GemingaError } from '@geminga/protocol';
import type { Change, Draft, Snapshot, Table, TableOptions } from '../api.ts';
import { isNotFound, listPaths } from '../objects.ts';
import { ABILITIES, toAvroSchema } from './avro-schema.ts';
import { HudiDraft } from './draft.ts';
import { type Instant, META_DIRECTORY, PROPERTIES_PATH, publishedPathOf } from './layout.ts';
import { Log } from './log.ts';
import { checkOwner, withdrawProperties, writeProperties } from './properties.ts';
import { releaseInstant, reserveInstant } from './reservations.ts';
import { type Entry, planEntry, type TableState, toSnapshot } from './state.ts';
import { planSweep } from './sweep.ts';
import { findForeignInstant, FIRST_INSTANT, publish, restateAsCommit } from './timeline.ts';

/** An Apache Hudi table, copy-on-write. */
export function openHudi(options: TableOptions): Table {
  return new HudiTable(options);
}

/**
 * A commit is decided in the log, and then published on the timeline. Each is published before the next is
 * decided, so only the newest can be missing there, and the next commit or sweep makes up for it.
 *
 * A file's name holds its instant, which a draft has no time to reserve. So each commit reserves one for the next.
 * A writer that did not make the last commit has none: it stages its files, and copies them when it commits.
 */
class HudiTable implements Table {
  readonly abilities = ABILITIES;
  private readonly log: Log;
  private readonly states = new WeakMap<Snapshot, TableState>();
  private readonly snapshots = new WeakMap<TableState, Snapshot>();
  /** For one draft on the entry that this instance last published. */
  private reserved: { readonly after: Entry; readonly instant: Instant } | undefined;
  /** Looking for other writers takes a listing, so it is left to the first load and to sweeps. */
  private isInspected = false;

  constructor(private readonly options: TableOptions) {
    this.log = new Log(options.store, options.id);
  }

  async load(): Promise<Snapshot | undefined> {
    const state = this.isInspected
      ? await this.log.load()
      : await this.inspect(await listPaths(this.options.store, META_DIRECTORY));
    return state && this.snapshotOf(state);
  }

  draft(snapshot: Snapshot | undefined): Draft {
    const base = snapshot && this.states.get(snapshot);
    if (snapshot && !base) throw new GemingaError('InvalidArgument', 'The base is not from this table');
    const instant = this.reserved?.after.instant === base?.last.instant ? this.reserved?.instant : undefined;
    if (instant !== undefined) this.reserved = undefined;
    return new HudiDraft({
      version: (base?.last.version ?? 0) + 1,
      isPartitioned: this.options.isPartitioned,
      instant,
      commit: (change, reserved) => this.commit(base, change, reserved),
    });
  }

  async sweep(): Promise<void> {
    const { store } = this.options;
    const state = await this.log.load();
    const paths = await listPaths(store, '');
    await this.inspect(paths);
    if (state === undefined) return;
    await publish(this.options, state.last);
    const { garbage, expiredInstants, toRestate } = planSweep(state, paths);
    await store.delete(garbage);
    await store.delete(expiredInstants);
    for (const instant of toRestate) await restateAsCommit(store, instant);
    await this.log.trim(state);
  }

  async drop(): Promise<void> {
    const { store } = this.options;
    await checkOwner(this.options);
    this.reserved = undefined;
    await withdrawProperties(this.options);
    for (const directory of [META_DIRECTORY, '']) {
      await store.delete((await listPaths(store, directory)).filter((path) => path !== PROPERTIES_PATH));
    }
    await store.delete([PROPERTIES_PATH]);
  }

  private async commit(base: TableState | undefined, change: Change, reserved?: Instant): Promise<Snapshot> {
    // An entry that could not be published must not be decided.
    toAvroSchema(change.schema, this.options.name);
    const planned = planEntry(base, change, this.options.clock.now());
    const entry = { ...planned, instant: reserved ?? (await this.takeOver(base)) };
    await this.copyToInstant(base, entry);
    const next = await reserveInstant(this.options, entry.instant);
    const state = await this.releasingOnFailure(next, () => this.log.append(base, entry));
    await publish(this.options, entry, base?.last);
    this.reserved = { after: entry, instant: next };
    await this.log.checkpointIfDue(state);
    return this.snapshotOf(state);
  }

  /** Finishes what the last writer may have left undone, and gives an instant for the version after `base`. */
  private async takeOver(base: TableState | undefined): Promise<Instant> {
    await checkOwner(this.options);
    const instant = await reserveInstant(this.options, base?.last.instant ?? FIRST_INSTANT);
    await this.releasingOnFailure(instant, async () => {
      await this.checkIsNewest(base);
      await (base ? publish(this.options, base.last) : writeProperties(this.options));
    });
    return instant;
  }

  private async checkIsNewest(base: TableState | undefined): Promise<void> {
    if ((await this.log.load())?.last.instant !== base?.last.instant) {
      throw new GemingaError('Fenced', `Another writer has changed ${this.options.store.url}`);
    }
  }

  private async copyToInstant(base: TableState | undefined, { added, instant }: Entry): Promise<void> {
    const { store } = this.options;
    for (const file of added) {
      const path = publishedPathOf({ file, instant });
      if (path === file.path) continue;
      const bytes = await store.read(file.path).catch(async (error: unknown) => {
        // If another has taken the version, its sweep is why the file is gone.
        if (isNotFound(error)) await this.checkIsNewest(base);
        throw error;
      });
      await store.write(path, bytes);
    }
  }

  /** So that a writer which wakes after a drop leaves nothing behind. */
  private async releasingOnFailure<T>(unused: Instant, step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (error) {
      await releaseInstant(this.options, unused).catch(() => undefined);
      throw error;
    }
  }

  /** Loads the table, and rejects unless it is ours and the timeline among `paths` is too. */
  private async inspect(paths: readonly string[]): Promise<TableState | undefined> {
    await checkOwner(this.options);
    const state = await this.log.load();
    const foreign = state && findForeignInstant(paths, state);
    this.isInspected = state !== undefined && foreign === undefined;
    if (foreign === undefined) return state;
    throw new GemingaError(
      'DataDamaged',
      `Another program has written to ${this.options.store.url}: ${foreign}`,
    );
  }

  private snapshotOf(state: TableState): Snapshot {
    const snapshot = this.snapshots.get(state) ?? toSnapshot(state);
    this.snapshots.set(state, snapshot);
    this.states.set(snapshot, state);
    return snapshot;
  }
}
