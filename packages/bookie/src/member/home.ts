import { resolve } from 'node:path';
import { GemingaError } from '@geminga/protocol';
import { randomName, systemRandom, type DirectoryLock, type Disk } from '@geminga/runtime';
import { isStoreFile } from '../directories.ts';
import { ignoreMissing } from '../io.ts';
import { makeMark, marksAmong } from './marks.ts';
import type { MemberOptions } from './options.ts';
import { IdentityConflict, INSTANCE_KEY, instanceRecords, updateRecord } from './records.ts';

const CLUSTER_PREFIX = 'cluster-';
/** What `geminga standalone` keeps in its data directory. */
const STANDALONE_NAMES = ['ledgers', 'metadata'];

/** A member's directories, locked for as long as it runs, and known to belong to its cluster. */
export class Home {
  /** The data directory, and then the journal's if that is another. */
  readonly directories: readonly string[];
  readonly dataDirectory: string;
  readonly disk: Disk;
  private readonly locks: DirectoryLock[] = [];
  private instanceId = '';

  constructor(private readonly options: MemberOptions) {
    const { disk, dataDirectory, journalDirectory } = options;
    const isShared = resolve(dataDirectory) === resolve(journalDirectory);
    this.directories = isShared ? [dataDirectory] : [dataDirectory, journalDirectory];
    this.dataDirectory = dataDirectory;
    this.disk = disk;
  }

  async open(): Promise<void> {
    const { disk, directories } = this;
    const { metadata, random = systemRandom } = this.options;
    // Before anything is created there.
    for (const directory of directories) await this.clustersOf(directory);
    const claims: { directory: string; instanceId: string }[] = [];
    for (const directory of directories) {
      await disk.makeDirectory(directory);
      this.locks.push(await disk.lock(directory));
      for (const instanceId of await this.clustersOf(directory)) claims.push({ directory, instanceId });
    }

    const instance = await updateRecord(metadata, instanceRecords, INSTANCE_KEY, (current) => {
      const foreign = claims.find(({ instanceId }) => instanceId !== current?.instanceId);
      if (foreign) throw otherCluster(foreign.directory, foreign.instanceId, current?.instanceId);
      return current ?? { instanceId: randomName(random) };
    });
    this.instanceId = instance.instanceId;
    for (const directory of directories) await makeMark(disk, directory, CLUSTER_PREFIX + this.instanceId);
  }

  /** Throws if the metadata has been replaced by another cluster's, or emptied. */
  async checkCluster(): Promise<void> {
    const found = (await instanceRecords.get(this.options.metadata, INSTANCE_KEY))?.value.instanceId;
    if (found !== this.instanceId) throw otherCluster(this.dataDirectory, this.instanceId, found);
  }

  async close(): Promise<void> {
    for (const lock of this.locks.splice(0)) await lock.release();
  }

  /** A directory is marked before anything is stored in it, so unmarked files are someone else's. */
  private async clustersOf(directory: string): Promise<string[]> {
    const names = (await this.disk.list(directory).catch(ignoreMissing)) ?? [];
    const instanceIds = marksAmong(names, CLUSTER_PREFIX);
    const isUsed = names.some(isStoreFile) || STANDALONE_NAMES.every((name) => names.includes(name));
    if (instanceIds.length > 0 || !isUsed) return instanceIds;
    throw new GemingaError(
      'InvalidArgument',
      `${directory} holds the data of a standalone server, or has lost its file ${CLUSTER_PREFIX}*: give the bookie a directory of its own`,
    );
  }
}

function otherCluster(directory: string, onDisk: string, inMetadata: string | undefined): IdentityConflict {
  const found =
    inMetadata === undefined ? 'no bookie has used this metadata' : `the metadata is of ${inMetadata}`;
  return new IdentityConflict(
    `${directory} belongs to a different cluster, ${onDisk}, and ${found}: check the metadata address and its prefix, or give the bookie empty directories`,
  );
}
