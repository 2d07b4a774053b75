import { GemingaError } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import type { Abilities } from '../../schema.ts';
import type { Draft, Snapshot, Table, TableOptions } from '../api.ts';
import { emptyStore, isNotFound, listPaths } from '../objects.ts';
import { Commit } from './commit.ts';
import type { Head, Keeper } from './keeper.ts';
import { ManifestReader } from './manifest-reader.ts';
import { METADATA_DIRECTORY, newAttempt, newDataPath } from './paths.ts';
import { findGarbage } from './sweep.ts';
import { readVersion, type Version } from './version.ts';

export class IcebergTable implements Table {
  /** Iceberg has a time of day, but Spark cannot open a table with one. */
  readonly abilities: Abilities = { hasTime: false, hasLocalTimestamp: true, widens: true };
  private readonly reader: ManifestReader;
  private readonly versions = new WeakMap<Snapshot, Version>();
  private last: Version | undefined;

  constructor(
    private readonly options: TableOptions,
    private readonly keeper: Keeper,
  ) {
    this.reader = new ManifestReader(options.store, options.isPartitioned);
  }

  load(): Promise<Snapshot | undefined> {
    return this.atHead(async (head) => (await this.versionAt(head))?.snapshot);
  }

  draft(base: Snapshot | undefined): Draft {
    const before = base && this.versions.get(base);
    invariant(base === undefined || before, 'a draft starts from a snapshot of its own table');
    const attempt = newAttempt((base?.version ?? 0) + 1);
    const commit = new Commit(this.options, this.keeper, this.reader, before, attempt);
    return {
      pathOf: (label, day) => newDataPath(label, attempt.version, day),
      commit: async (change) => this.remember(await commit.run(change)).snapshot,
    };
  }

  async sweep(): Promise<void> {
    const { store } = this.options;
    // Listed first, so that the head vouches that these are files of our table.
    const paths = await listPaths(store, '');
    await this.atHead(async (head) => {
      const version = await this.versionAt(head);
      if (version === undefined) return;
      const garbage = await findGarbage(paths, head.metadata, version.manifests, this.reader);
      await this.keeper.tidy(head);
      await store.delete(garbage);
    });
  }

  async drop(): Promise<void> {
    await this.keeper.forget();
    await emptyStore(this.options.store, METADATA_DIRECTORY);
    this.last = undefined;
  }

  /** Starts again if a file has been swept meanwhile. One that is missing while the head stays is lost. */
  private async atHead<T>(use: (head: Head) => Promise<T>): Promise<T | undefined> {
    for (let head = await this.keeper.read(); head !== undefined;) {
      try {
        return await use(head);
      } catch (error) {
        if (!isNotFound(error)) throw error;
        const tried = head.metadata;
        head = await this.keeper.read();
        const isSame =
          head?.metadata['current-snapshot-id'] === tried['current-snapshot-id'] &&
          head?.metadata.snapshots?.length === tried.snapshots?.length;
        if (isSame) throw new GemingaError('DataDamaged', (error as Error).message, { cause: error });
      }
    }
    return undefined;
  }

  private async versionAt({ metadata }: Head): Promise<Version | undefined> {
    const version = await readVersion(metadata, this.reader, this.last);
    return version && this.remember(version);
  }

  private remember(version: Version): Version {
    this.versions.set(version.snapshot, version);
    this.last = version;
    return version;
  }
}
