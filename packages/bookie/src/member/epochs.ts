import { join } from 'node:path';
import type { MetadataStore } from '@geminga/metadata';
import { SerialQueue } from '@geminga/runtime';
import type { Home } from './home.ts';
import { makeMark } from './marks.ts';
import { epochRecords, IdentityConflict, updateRecord } from './records.ts';

const EPOCH_FILE = /^epoch-(\d+)$/;

export function isEpochFile(name: string): boolean {
  return EPOCH_FILE.test(name);
}

/**
 * Notices directories that have gone back in time. Their epoch is raised on disk first and in the metadata
 * second, so only a restored copy can be behind. To be ahead is fine: a crash or restored metadata does that.
 */
export class Epochs {
  private readonly raises = new SerialQueue();
  private marking: Promise<void> | undefined;
  private isStopped = false;

  private constructor(
    private readonly home: Home,
    private readonly metadata: MetadataStore,
    private readonly bookieId: string,
    /** The oldest in any directory. Files that were restored over newer ones leave two. */
    private epoch: number,
  ) {}

  static async read(home: Home, metadata: MetadataStore, bookieId: string): Promise<Epochs> {
    const found: number[] = [];
    for (const directory of home.directories) found.push((await epochsIn(home, directory))[0] ?? 0);
    return new Epochs(home, metadata, bookieId, Math.min(...found));
  }

  async isBehind(): Promise<boolean> {
    const recorded = await epochRecords.get(this.metadata, this.bookieId);
    return (recorded?.value.epoch ?? 0) > this.epoch;
  }

  /** Throws if a copy of the directories has been started elsewhere since. */
  async checkAlone(): Promise<void> {
    if (await this.isBehind()) throw this.conflict();
  }

  raise(): Promise<void> {
    return this.raises.run(async () => {
      await this.checkAlone();
      if (this.isStopped) return;
      const epoch = this.epoch + 1;
      await (this.marking = this.markAll(epoch));
      this.epoch = epoch;
      await updateRecord(this.metadata, epochRecords, this.bookieId, (current) => {
        if (current && current.epoch > epoch) throw this.conflict();
        return { epoch };
      });
    });
  }

  /** After this, a raise that is still waiting for the metadata leaves the directories alone. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await this.marking?.catch(() => undefined);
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
    if (oldest !== epoch) await disk.rename(pathOf(oldest), pathOf(epoch));
    await disk.syncDirectory(directory);
  }

  private conflict(): IdentityConflict {
    return new IdentityConflict(
      `another process has started as bookie ${this.bookieId}, from a copy of ${this.home.directories.join(' and ')}`,
    );
  }
}

async function epochsIn({ disk }: Home, directory: string): Promise<number[]> {
  const digits = (await disk.list(directory)).flatMap((name) => EPOCH_FILE.exec(name)?.[1] ?? []);
  return digits.map(Number).sort((a, b) => a - b);
}
