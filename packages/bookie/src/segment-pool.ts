import type { Catalog } from './catalog.ts';
import type { Health } from './health.ts';
import { ignoreMissing } from './io.ts';
import { OpenSegment } from './open-segment.ts';
import type { Settings } from './settings.ts';
import type { Shredder } from './shredder.ts';

const FREE_SEGMENTS_MAX = 4;

/** Makes segments, out of freed ones where it can: a sync is much faster on blocks that were written before. */
export class SegmentPool {
  /** Paths of files that the saved manifest does not list. */
  private readonly free: string[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly health: Health,
    private readonly catalog: Catalog,
    private readonly shredder: Shredder,
  ) {}

  /** An empty segment, in the catalog. It may be written once the manifest has been saved. */
  async take(): Promise<OpenSegment> {
    const { catalog, health } = this;
    const { disk, journalDirectory, segmentBytes } = this.settings;
    const file = catalog.nameFile('segment', segmentBytes);
    const reused = this.free.pop();
    let segment: OpenSegment | undefined;
    try {
      if (reused) await health.write(() => disk.rename(reused, file.path).catch(ignoreMissing));
      const handle = await health.write(() => disk.open(file.path, { create: true, syncWrites: true }));
      segment = new OpenSegment(file, handle, catalog, health);
      await segment.initialize();
      await health.write(() => disk.syncDirectory(journalDirectory));
    } catch (error) {
      await segment?.close();
      await this.shredder.removeNow(file.path);
      if (reused) await this.shredder.removeNow(reused);
      throw error;
    }
    catalog.files.add(file);
    return segment;
  }

  give(path: string): void {
    if (this.free.length < FREE_SEGMENTS_MAX) this.free.push(path);
    else this.shredder.add(path);
  }

  /** Gives the free segments up. */
  drain(): void {
    for (const path of this.free.splice(0)) this.shredder.add(path);
  }
}
