import { GemingaError } from '@geminga/protocol';
import type { Change, Draft, Snapshot } from '../api.ts';
import { baseFilePath, type Instant, newFileId, partitionOf, stagedPath } from './layout.ts';

export interface DraftOptions {
  readonly version: number;
  readonly isPartitioned: boolean;
  /** Reserved for this draft alone. Without one, its files are staged where no engine looks. */
  readonly instant: Instant | undefined;
  readonly commit: (change: Change, instant: Instant | undefined) => Promise<Snapshot>;
}

/** Names files, and sees to it that only those are committed, once. */
export class HudiDraft implements Draft {
  private readonly dayByPath = new Map<string, number | undefined>();
  private isSpent = false;

  constructor(private readonly options: DraftOptions) {}

  pathOf(label: string, day: number | undefined): string {
    const { version, isPartitioned, instant } = this.options;
    if (isPartitioned !== (day !== undefined)) {
      const rule = isPartitioned
        ? 'is partitioned, so a file needs a'
        : 'is not partitioned, so a file has no';
      throw new GemingaError('InvalidArgument', `The table ${rule} day`);
    }
    const partition = partitionOf(day);
    const fileId = newFileId(label, version);
    const path = instant === undefined ? stagedPath(fileId) : baseFilePath(partition, fileId, instant);
    this.dayByPath.set(path, day);
    return path;
  }

  async commit(change: Change): Promise<Snapshot> {
    if (this.isSpent) throw new GemingaError('InvalidArgument', 'A draft can be committed only once');
    this.isSpent = true;
    for (const { path, day } of change.added) {
      if (this.dayByPath.get(path) !== day || !this.dayByPath.delete(path)) {
        throw new GemingaError('InvalidArgument', `${path} is not a new file of this draft, for that day`);
      }
    }
    // A file that was named and then left out would show with the others, so the instant has to be given up.
    return this.options.commit(change, this.dayByPath.size === 0 ? this.options.instant : undefined);
  }
}
