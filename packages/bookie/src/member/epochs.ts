import { join } from 'node:path';
import type { MetadataStore } from '@geminga/metadata';
import { SerialQueue } from '@geminga/runtime';
import type { Home } from './home.ts';
import { makeMark, marksAmong } from './marks.ts';
import { epochRecords, IdentityConflict, updateRecord } from './records.ts';

const EPOCH_FILE = /^epoch-(\d+)$/;
const RECORDED_PREFIX = 'recorded-';

type Place = Pick<Home, 'disk' | 'directories' | 'dataDirectory'>;

export function isEpochFile(name: string): boolean {
  return EPOCH_FILE.test(name) || name.startsWith(RECORDED_PREFIX);
}

/**
 * Notices directories that have gone back in time. Their epoch is raised on disk first and in the metadata
 * second, so only a restored copy can be behind. A crash can leave it ahead.
 *
 * It also notices metadata that has gone back. A third step notes on disk that the metadata has the epoch.
 */
export class Epochs {
  private readonly raises = new SerialQueue();
  private marking: Promise<void> | undefined;
  private isStopped = false;

  private constructor(
    private readonly home: Place,
    private readonly metadata: MetadataStore,
    private readonly bookieId: string,
    /** The oldest in any directory. Files that were restored over newer ones leave two. */
    private epoch: number,
    /** The highest that a mark may have. After a failed sync a mark only looks made, so none is used twice. */
    private tried: number,
    /** The highest that the metadata is known to have had. */
    private recorded: number,
    private readonly onRestored: () => Promise<void>,
  ) {}

  /** `onRestored` is called when the metadata is found to have gone back, and again until it succeeds. */
  static async read(
    home: Place,
    metadata: MetadataStore,
    bookieId: string,
    onRestored: () => Promise<void>,
  ): Promise<Epochs> {
    const found: number[] = [];
    for (const directory of home.directories) found.push((await epochsIn(home, directory))[0] ?? 0);
    const recorded = Math.max(0, ...(await recordedIn(home)).map((digits) => Number(digits) || 0));
    return new Epochs(home, metadata, bookieId, Math.min(...found), Math.max(...found), recorded, onRestored);
  }

  async isBehind(): Promise<boolean> {
    return (await this.stored()) > this.epoch;
  }

  /** Goes on from the metadata's epoch, for directories that are kept although they are behind. */
  async catchUp(): Promise<void> {
    this.epoch = await this.stored();
  }

  /** Throws if a copy of the directories has been started elsewhere since. */
  async checkAlone(): Promise<void> {
    // Taken first, since a raise may be under way.
    const { recorded } = this;
    const stored = await this.stored();
    if (stored > this.epoch) throw this.conflict();
    if (stored >= recorded) return;
    await this.onRestored();
    this.recorded = stored;
  }

  raise(): Promise<void> {
    return this.raises.run(async () => {
      await this.checkAlone();
      if (this.isStopped) return;
      const epoch = (this.tried = Math.max(this.tried, this.epoch) + 1);
      await (this.marking = this.markAll(epoch));
      this.epoch = epoch;
      await updateRecord(this.metadata, epochRecords, this.bookieId, (current) => {
        if (current && current.epoch > epoch) throw this.conflict();
        return { epoch };
      });
      this.recorded = epoch;
      await this.markRecorded(epoch);
    });
  }

  /** After this, a raise that is still waiting for the metadata leaves the directories alone. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await this.marking?.catch(() => undefined);
  }

  private async stored(): Promise<number> {
    return (await epochRecords.get(this.metadata, this.bookieId))?.value.epoch ?? 0;
  }

  private async markRecorded(epoch: number): Promise<void> {
    if (!this.isStopped) await (this.marking = moveRecorded(this.home, epoch));
  }

  private async markAll(epoch: number): Promise<void> {
    for (const directory of this.home.directories) await this.mark(directory, epoch);
  }

  private async mark(directory: string, epoch: number): Promise<void> {
    const { disk } = this.home;
    const pathOf = (of: number): string => join(directory, `epoch-${of}`);
    const [oldest, ...others] = await epochsIn(this.home, directory);
    if (oldest === undefined) return makeMark(disk, directory, `epoch-${epoch}`);
    for (const other of others) await disk.remove(pathOf(other));
    await disk.rename(pathOf(oldest), pathOf(epoch));
    await disk.syncDirectory(directory);
  }

  private conflict(): IdentityConflict {
    return new IdentityConflict(
      `another process has started as bookie ${this.bookieId}, from a copy of ${this.home.directories.join(' and ')}`,
    );
  }
}

async function recordedIn({ disk, dataDirectory }: Place): Promise<string[]> {
  return marksAmong(await disk.list(dataDirectory), RECORDED_PREFIX);
}

async function moveRecorded(home: Place, epoch: number): Promise<void> {
  const { disk, dataDirectory } = home;
  const pathOf = (digits: string): string => join(dataDirectory, RECORDED_PREFIX + digits);
  const [first, ...others] = await recordedIn(home);
  if (first === undefined) return makeMark(disk, dataDirectory, `${RECORDED_PREFIX}${epoch}`);
  for (const other of others) await disk.remove(pathOf(other));
  if (first !== String(epoch)) await disk.rename(pathOf(first), pathOf(String(epoch)));
  await disk.syncDirectory(dataDirectory);
}

async function epochsIn({ disk }: Place, directory: string): Promise<number[]> {
  const digits = (await disk.list(directory)).flatMap((name) => EPOCH_FILE.exec(name)?.[1] ?? []);
  return digits.map(Number).sort((a, b) => a - b);
}
