import type { Catalog } from './catalog.ts';
import type { Health } from './health.ts';
import { ignoreMissing } from './io.ts';
import { OpenSegment } from './open-segment.ts';
import type { Settings } from './settings.ts';

const FREE_SEGMENTS_MAX = 4;

/** Makes segments, out of freed ones where it can: a sync is much faster on blocks that were written before. */
export class SegmentPool {
  /** Paths of files that the saved manifest does not list. */
  private readonly free: string[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly health: Health,
    private readonly catalog: Catalog,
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
      await this.remove(file.path);
      if (reused) await this.remove(reused);
      throw error;
    }
    catalog.files.add(file);
    return segment;
  }

  async give(path: string): Promise<void> {
    if (this.free.length < FREE_SEGMENTS_MAX) this.free.push(path);
    else await this.remove(path);
  }

  /** Removes the free segments, and says whether there were any. */
  async drain(): Promise<boolean> {
    const paths = this.free.splice(0);
    for (const path of paths) await this.remove(path);
    return paths.length > 0;
  }

  private remove(path: string): Promise<void> {
    return this.health.write(() => this.settings.disk.remove(path).catch(ignoreMissing));
  }
}
