import { every, type Timer } from '@geminga/runtime';
import { ArchiveWriter } from './archive-writer.ts';
import type { DamagedFiles } from './damaged-files.ts';
import { ReadError } from './fetcher.ts';
import { MovePlanner } from './move-planner.ts';
import type { OpenSegment } from './open-segment.ts';
import type { Parts } from './parts.ts';
import type { StoredFile } from './stored-file.ts';

const ROUND_INTERVAL_MS = 1_000;
/** After this long without a write, what was kept for the sake of speed is given back. */
const REST_MS = 5_000;
/** The current segment is finished early once this share of it belongs to deleted ledgers. */
const ROLL_AT_DEAD_SHARE = 1 / 8;
/** While messages are refused, it is also finished once it has taken this share of the reserve. */
const ROLL_AT_RESERVE_SHARE = 1 / 16;

/** Returns space: frees dead files, and moves what is alive out of those that are mostly dead or over budget. */
export class Mover {
  private readonly planner: MovePlanner;
  /** Out of the catalog, but not to be touched until the saved manifest agrees. */
  private readonly retired: StoredFile[] = [];
  private readonly timer: Timer;
  private running: Promise<void> | undefined;
  private wanted = false;
  private stopped = false;

  constructor(
    private readonly parts: Parts,
    private readonly damagedFiles: DamagedFiles,
  ) {
    this.planner = new MovePlanner(parts.settings);
    this.timer = every(parts.settings.clock, ROUND_INTERVAL_MS, () => void this.run());
  }

  /** Resolves when there is nothing more to do for now. Never fails. */
  run(): Promise<void> {
    this.wanted = true;
    this.running ??= Promise.resolve().then(async () => {
      const { health } = this.parts;
      while (this.wanted && !this.stopped && !health.failure) {
        this.wanted = false;
        await this.round().catch(health.absorb);
      }
      this.running = undefined;
    });
    return this.running;
  }

  /** Call after a write. Acknowledgements can use up a small reserve between two rounds. */
  guardReserve(): void {
    const { current } = this.parts.chain;
    if (current && this.crowdsReserve(current)) void this.run();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.timer.cancel();
    this.parts.shredder.stop();
    await this.running;
  }

  /** A step that meets a full disk must not keep the later ones from making room. */
  private async round(): Promise<void> {
    const { settings, health, space, catalog, chain, pool, shredder, journal, fetcher } = this.parts;
    if (chain.current && chain.hasDamage) await journal.roll(chain.current).catch(health.absorb);
    await chain.sealFinished().catch(health.absorb);
    this.retire([...catalog.files].filter((file) => file.isDead(catalog.deleted)));
    await this.freeRetired().catch(health.absorb);
    await space.measure();

    const resting = settings.clock.monotonic() - journal.lastWriteMs >= REST_MS;
    if (resting) fetcher.dropCache();
    if (resting || space.scarce) {
      pool.drain();
      if (await shredder.hurry()) await space.measure();
      const { current } = chain;
      if (current && (isPartlyDead(current.file) || this.crowdsReserve(current))) {
        await journal.roll(current).catch(health.absorb);
        if (chain.current !== current) this.wanted = true;
      }
    } else if (!shredder.isEmpty) {
      await shredder.nibble();
      this.wanted = true;
    }

    const planned = this.planner.plan([...catalog.files], space);
    const damaged = await this.damagedFiles.next(this.planner.bytesToWinSpace(space));
    // Alone, so that more damage in it holds up no other.
    const sources = damaged ? [damaged] : planned;
    if (sources.length === 0) return;
    await this.move(sources);
    await this.freeRetired();
    this.wanted = true;
  }

  /** Only a sealed segment can be moved or rid of its padding, and on a full disk this one may never fill up. */
  private crowdsReserve(current: OpenSegment): boolean {
    const { settings, space } = this.parts;
    const { segmentBytes, reserveBytes } = settings;
    if (space.writable || current.isEmpty || space.journalHeadroomBytes > segmentBytes) return false;
    const bytesMin = Math.min(segmentBytes / 8, reserveBytes * ROLL_AT_RESERVE_SHARE);
    // With no room for the next segment, what this one has allocated is the only place for a deletion.
    return current.end > bytesMin && space.journalHeadroomBytes + reserveBytes > bytesMin;
  }

  private async move(sources: readonly StoredFile[]): Promise<void> {
    const { settings, health, space, catalog, shredder, fetcher, meters } = this.parts;
    const { disk, dataDirectory, logger } = settings;
    const archive = catalog.nameFile('archive', 0);
    const handle = await health.write(() => disk.open(archive.path, { create: true, syncWrites: true }));
    try {
      const writer = new ArchiveWriter(sources, handle, fetcher, health, () => this.stopped);
      if (!(await writer.write(archive, catalog.deleted))) return;
      await health.write(() => disk.syncDirectory(dataDirectory));
      space.spend(archive.sizeBytes);
      meters.movedBytes += archive.sizeBytes;
      // In one step, so that every read and every manifest has either the sources or the copy.
      archive.setIndex(archive.index, catalog.deleted);
      catalog.files.add(archive);
      this.retire(sources);
    } catch (error) {
      if (!(error instanceof ReadError)) throw error;
      logger.error({ err: error, file: error.file.path }, `${error.message}; the mover goes on without it`);
      this.planner.setAside(error.file);
    } finally {
      await handle.close();
      if (!catalog.files.has(archive)) await shredder.removeNow(archive.path);
    }
  }

  private retire(files: readonly StoredFile[]): void {
    for (const file of files) {
      this.parts.catalog.files.delete(file);
      this.retired.push(file);
    }
  }

  private async freeRetired(): Promise<void> {
    if (this.retired.length === 0) return;
    const { settings, catalog, reader, fetcher, pool, shredder } = this.parts;
    await catalog.save();
    await reader.drained();
    for (let file = this.retired.pop(); file; file = this.retired.pop()) {
      await fetcher.handles.forget(file.path);
      if (file.damaged) {
        await shredder.removeNow(file.path);
        settings.logger.info({ file: file.path }, `${file.path} was damaged, and is no longer needed`);
      } else if (file.kind === 'segment') pool.give(file.path);
      else shredder.add(file.path);
    }
  }
}

function isPartlyDead({ runBytes, liveBytes, sizeBytes }: StoredFile): boolean {
  return runBytes - liveBytes >= sizeBytes * ROLL_AT_DEAD_SHARE;
}
