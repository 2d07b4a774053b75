import { GemingaError } from '@geminga/protocol';
import type { ObjectStore } from '../../stores/api.ts';
import type { TableOptions } from '../api.ts';
import { isNotFound, listPaths } from '../objects.ts';
import { VersionLine, type VersionNames } from '../versions.ts';
import { type Action, decodeEntry, encodeEntry, noteOf, PROTOCOL } from './actions.ts';
import { openCheckpoint, readHint, storeCheckpoint } from './checkpoint-objects.ts';
import { CheckpointWriter, readCheckpoint } from './checkpoint.ts';
import { checkHarmless, checkOwner } from './checks.ts';
import { CHECKPOINTS, ENTRIES, LOG_DIRECTORY } from './paths.ts';
import { type DeltaSnapshot, SnapshotBuilder } from './snapshot.ts';

const READS_AT_ONCE = 16;
/** One that is further behind starts again from a checkpoint. */
const CATCH_UP_ENTRIES_MAX = 1000;

/** `_delta_log`: entries, and checkpoints of some of ours. The floor is entry 0, or has a checkpoint. */
export class DeltaLog {
  private readonly store: ObjectStore;
  private readonly line: VersionLine;

  constructor(private readonly options: TableOptions) {
    this.store = options.store;
    this.line = new VersionLine(this.store, ENTRIES);
  }

  async load(known: DeltaSnapshot | undefined): Promise<DeltaSnapshot | undefined> {
    for (let base = known; ; base = undefined) {
      const newest = await this.line.newest(base && base.version - 1);
      if (newest === undefined) return undefined;
      const behind = newest + 1 - (base?.version ?? 0);
      if (behind === 0) return base;
      if (behind < 0 || behind > CATCH_UP_ENTRIES_MAX) base = undefined;
      const start = base?.version ?? (await this.startFor(newest));
      const snapshot = await this.unlessExpired(start, () => this.replay(base, start, newest));
      if (snapshot) return snapshot;
    }
  }

  append(number: number, entry: readonly Action[]): Promise<void> {
    return this.line.create(number, encodeEntry(entry));
  }

  /** Gives up if another writer has gone so far ahead that it is not needed. */
  async checkpoint(snapshot: DeltaSnapshot): Promise<void> {
    const version = snapshot.version - 1;
    const start = await this.startFor(version);
    const written = await this.unlessExpired(start, () => this.encodeCheckpoint(snapshot, start));
    if (written) await storeCheckpoint(this.store, version, written);
  }

  /** Deletes all before the last checkpoint that only expired versions precede. */
  async expire({ note, version }: DeltaSnapshot): Promise<void> {
    const checkpoints = numbersOf(await listPaths(this.store, LOG_DIRECTORY), CHECKPOINTS);
    let floor = await this.line.floor();
    for (const number of checkpoints.filter((each) => each > floor && each < version)) {
      const timeMs = await this.timeOf(number);
      if (timeMs === undefined) continue;
      if (timeMs >= note.horizonMs) break;
      floor = number;
    }
    await this.line.expireBefore(floor);
    await this.store.delete(
      checkpoints.filter((each) => each < floor).map((each) => CHECKPOINTS.pathOf(each)),
    );
  }

  /** Throws if the first part of the log that says whose it is, however little else is left, names another. */
  async checkOwner(): Promise<void> {
    const paths = await listPaths(this.store, LOG_DIRECTORY);
    const floor = await this.line.floor();
    for (const names of [ENTRIES, CHECKPOINTS]) {
      for (const number of numbersOf(paths, names).filter((each) => each >= floor)) {
        try {
          const parts = names === ENTRIES ? [await this.entry(number)] : this.checkpointParts(number, false);
          for await (const actions of parts) if (checkOwner(this.options, actions)) return;
        } catch (error) {
          if (!isDamage(error)) throw error;
        }
      }
    }
  }

  private async replay(base: DeltaSnapshot | undefined, start: number, end: number): Promise<DeltaSnapshot> {
    const builder = new SnapshotBuilder(base);
    let number = start;
    for await (const entry of this.entries(start, end)) {
      checkOwner(this.options, entry);
      if (!base && number === start && start > 0) {
        for await (const actions of this.checkpointParts(start, false)) builder.addActions(actions);
        builder.addActions(entry.filter((action) => action.commitInfo));
      } else {
        if (!noteOf(entry)) checkHarmless(entry, number, builder.latestMetaData);
        builder.addEntry(entry);
      }
      number++;
    }
    return builder.build(end + 1);
  }

  /** The statistics come from the log again, which spares every process the memory for them. */
  private async encodeCheckpoint(
    snapshot: DeltaSnapshot,
    start: number,
  ): Promise<{ bytes: Buffer; rowCount: number }> {
    const writer = new CheckpointWriter();
    writer.add({ protocol: PROTOCOL });
    writer.add({ metaData: snapshot.metaData });
    const unwritten = new Set(snapshot.files.map(({ path }) => path));
    const copyLive = async (parts: AsyncIterable<Action[]>): Promise<void> => {
      for await (const actions of parts) {
        for (const { add } of actions) {
          if (add && unwritten.delete(add.path)) writer.add({ add: { ...add, dataChange: false } });
        }
      }
    };
    if (start > 0) await copyLive(this.checkpointParts(start, true));
    await copyLive(this.entries(start, snapshot.version - 1));
    if (unwritten.size > 0) throw new Error(`its log has lost ${unwritten.size} files`);
    for (const { path, removedMs } of snapshot.tombstones) {
      writer.add({ remove: { path, deletionTimestamp: removedMs, dataChange: false } });
    }
    return writer.finish();
  }

  /** The checkpoint to read from, or 0. Its entry must be ours, as only that has the state. */
  private async startFor(end: number): Promise<number> {
    const { version: hinted = 0 } = await readHint(this.store);
    const floor = await this.line.floor();
    const isUsable = hinted > floor && hinted <= end && (await this.timeOf(hinted)) !== undefined;
    return isUsable ? hinted : Math.min(floor, end);
  }

  /** Undefined if the floor has passed `start`, as then neither what `read` found nor what it missed is true. */
  private async unlessExpired<T>(start: number, read: () => Promise<T>): Promise<T | undefined> {
    const [result] = await Promise.allSettled([read()]);
    if ((await this.line.floor()) > start) return undefined;
    if (result.status === 'fulfilled') return result.value;
    const cause = result.reason as Error;
    if (!isDamage(cause)) throw cause;
    throw new GemingaError('DataDamaged', `Cannot use the table at ${this.store.url}: ${cause.message}`, {
      cause,
    });
  }

  /** Undefined unless it is there, sound and one of ours. */
  private async timeOf(number: number): Promise<number | undefined> {
    try {
      return noteOf(await this.entry(number))?.timeMs;
    } catch (error) {
      if (!isDamage(error)) throw error;
      return undefined;
    }
  }

  private async entry(number: number): Promise<Action[]> {
    return decodeEntry(await this.store.read(ENTRIES.pathOf(number)));
  }

  private async *entries(start: number, end: number): AsyncGenerator<Action[]> {
    for (let first = start; first <= end; first += READS_AT_ONCE) {
      const length = Math.min(READS_AT_ONCE, end + 1 - first);
      yield* await Promise.all(Array.from({ length }, (_, index) => this.entry(first + index)));
    }
  }

  private async *checkpointParts(number: number, withStats: boolean): AsyncGenerator<Action[]> {
    yield* readCheckpoint(await openCheckpoint(this.store, number), withStats);
  }
}

function numbersOf(paths: readonly string[], names: VersionNames): number[] {
  return paths.flatMap((path) => names.versionOf(path) ?? []).sort((a, b) => a - b);
}

/** Something is missing or makes no sense, rather than out of reach or refused. */
function isDamage(error: unknown): boolean {
  return isNotFound(error) || !(error instanceof GemingaError);
}
