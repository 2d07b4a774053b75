import { GemingaError } from '@geminga/protocol';
import type { Abilities } from '../../schema.ts';
import type { Change, Draft, Snapshot, Table, TableOptions } from '../api.ts';
import { emptyStore } from '../objects.ts';
import { entryOf } from './entry.ts';
import { DeltaLog } from './log.ts';
import { dataPath, LOG_DIRECTORY, parseDataPath } from './paths.ts';
import { type DeltaSnapshot, ENTRY_WEIGHT, SnapshotBuilder } from './snapshot.ts';

/** Ten small commits, which is Delta's usual interval. */
const CHECKPOINT_WEIGHT_MIN = 10 * ENTRY_WEIGHT;

export function openDelta(options: TableOptions): Table {
  return new DeltaTable(options);
}

class DeltaTable implements Table {
  /** Delta has no time of day. The other two need table features, which shut out older engines. */
  readonly abilities: Abilities = { hasTime: false, hasLocalTimestamp: false, widens: false };
  private readonly log: DeltaLog;
  private newest: DeltaSnapshot | undefined;

  constructor(private readonly options: TableOptions) {
    this.log = new DeltaLog(options);
  }

  async load(): Promise<DeltaSnapshot | undefined> {
    const known = this.newest;
    const found = await this.log.load(known);
    if (this.newest === known) this.newest = found;
    return found;
  }

  draft(base: Snapshot | undefined): Draft {
    const { isPartitioned } = this.options;
    const paths = new Set<string>();
    return {
      pathOf: (label, day) => {
        if (isPartitioned === (day === undefined)) {
          throw new GemingaError(
            'InvalidArgument',
            'A file has a day if its table is partitioned, and only then',
          );
        }
        const path = dataPath(label, day, (base?.version ?? 0) + 1);
        paths.add(path);
        return path;
      },
      commit: async (change) => {
        for (const { path, day } of change.added) {
          if (paths.delete(path) && parseDataPath(path)?.day === day) continue;
          throw new GemingaError('InvalidArgument', `${path} is not a file of this draft and that day`);
        }
        return this.commit(base as DeltaSnapshot | undefined, change);
      },
    };
  }

  async sweep(): Promise<void> {
    const { store } = this.options;
    const snapshot = await this.load();
    if (!snapshot) return;
    const needed = new Set([...snapshot.files, ...snapshot.tombstones].map(({ path }) => path));
    const garbage: string[] = [];
    for await (const { path } of store.list('')) {
      if (!needed.has(path) && (parseDataPath(path)?.version ?? Infinity) <= snapshot.version)
        garbage.push(path);
    }
    await this.log.expire(snapshot);
    await store.delete(garbage);
  }

  async drop(): Promise<void> {
    await this.log.checkOwner();
    await emptyStore(this.options.store, LOG_DIRECTORY);
  }

  private async commit(base: DeltaSnapshot | undefined, change: Change): Promise<Snapshot> {
    const entry = entryOf(this.options, base, change);
    const number = base?.version ?? 0;
    const builder = new SnapshotBuilder(base);
    builder.addEntry(entry);
    let made: DeltaSnapshot;
    try {
      made = builder.build(number + 1);
    } catch (cause) {
      throw new GemingaError('InvalidArgument', 'A change can remove only files that the table has', {
        cause,
      });
    }
    await this.log.append(number, entry);
    const isDue = isCheckpointDue(made);
    // The count starts again even if it fails, so that a checkpoint that cannot be written stops few commits.
    const snapshot = isDue ? { ...made, logWeight: 0 } : made;
    this.newest = snapshot;
    if (isDue) await this.log.checkpoint(snapshot);
    return snapshot;
  }
}

/** When the log costs as much to read as a checkpoint would. So each commit pays for a fixed share of one. */
function isCheckpointDue({ version, logWeight, files, tombstones }: DeltaSnapshot): boolean {
  return version > 1 && logWeight >= Math.max(CHECKPOINT_WEIGHT_MIN, files.length + tombstones.length);
}
