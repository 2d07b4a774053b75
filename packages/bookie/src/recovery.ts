import { GemingaError } from '@geminga/protocol';
import type { DiskFile } from '@geminga/runtime';
import type { Catalog } from './catalog.ts';
import { OpenIndex, Summary, type Seal } from './file-index.ts';
import type { Health } from './health.ts';
import { IdSet } from './id-set.ts';
import { ignoreMissing, isUnreadable, readAt } from './io.ts';
import { OpenSegment } from './open-segment.ts';
import { ROW_BYTES } from './rows.ts';
import type { OpenSegments } from './segment-chain.ts';
import { BLOCK_BYTES, GROUP_HEADER_BYTES, SegmentFormat } from './segment-format.ts';
import type { SegmentPool } from './segment-pool.ts';
import { scanSegment } from './segment-scan.ts';
import type { Settings } from './settings.ts';
import { listGenerations, pathOf, type StoredFile } from './stored-file.ts';

const SUMMARIES_AT_ONCE = 8;

/** Fills the catalog from the files that its manifest lists. It can be interrupted anywhere, and run again. */
export class Recovery {
  private readonly segments: OpenSegment[] = [];
  private mustSave = false;

  constructor(
    private readonly settings: Settings,
    private readonly health: Health,
    private readonly catalog: Catalog,
    private readonly pool: SegmentPool,
  ) {}

  async run(): Promise<OpenSegments> {
    try {
      await this.clearUnlisted();
      const files = [...this.catalog.files];
      for (const { path } of files.filter((file) => file.damaged)) {
        this.settings.logger.warn(
          { file: path },
          `${path} was found damaged before, and stays until what it has lost is repaired or deleted`,
        );
      }
      for (const file of files) if (!file.seal) await this.replay(file);
      for (let at = 0; at < files.length; at += SUMMARIES_AT_ONCE) {
        const batch = files.slice(at, at + SUMMARIES_AT_ONCE);
        await Promise.all(batch.flatMap((file) => (file.seal ? [this.loadSummary(file, file.seal)] : [])));
      }
      // Before any write can cover up the evidence.
      if (this.mustSave) await this.catalog.save();
    } catch (error) {
      for (const segment of this.segments) await segment.close();
      throw error;
    }

    // Writing goes on in the newest segment that was written to. Any behind it are empty.
    const newest = this.segments.findLastIndex((segment) => !segment.isEmpty);
    const [current, spare] = this.segments.slice(Math.max(newest, 0)).filter(({ file }) => !file.damaged);
    return {
      current,
      spare,
      finished: this.segments.filter((other) => other !== current && other !== spare),
    };
  }

  /** Files that the manifest does not list were freed, or never finished. */
  private async clearUnlisted(): Promise<void> {
    const { settings, catalog } = this;
    const missing = new Set([...catalog.files].map((file) => file.generation));
    const segments = (await listGenerations(settings, 'segment')).filter((found) => !missing.delete(found));
    const archives = (await listGenerations(settings, 'archive')).filter((found) => !missing.delete(found));
    for (const generation of segments)
      if (generation >= catalog.nextGeneration) await this.checkUnused(generation);
    for (const generation of [...segments, ...archives]) {
      catalog.nextGeneration = Math.max(catalog.nextGeneration, generation + 1);
    }
    // In a copy that was made during a move, they can have the only entries of a file that is missing.
    if (missing.size > 0) return;
    for (const generation of segments) this.pool.give(pathOf(settings, 'segment', generation));
    for (const generation of archives) await settings.disk.remove(pathOf(settings, 'archive', generation));
  }

  /** A segment is listed before it is written to, so records in an unknown one mean an outdated manifest. */
  private async checkUnused(generation: number): Promise<void> {
    const { disk, dataDirectory } = this.settings;
    const path = pathOf(this.settings, 'segment', generation);
    const handle = await disk.open(path);
    const header = await readAt(handle, BLOCK_BYTES, GROUP_HEADER_BYTES).finally(() => handle.close());
    if (new SegmentFormat(this.catalog.stamp, generation).directoryBytes(header, BLOCK_BYTES) === undefined)
      return;
    throw new GemingaError(
      'DataDamaged',
      `${dataDirectory} is older than its journal, as after restoring only one of them: it does not know ${path}`,
    );
  }

  private async replay(file: StoredFile): Promise<void> {
    const { catalog } = this;
    const { disk, logger } = this.settings;
    // The page cache may show a group whose sync failed.
    const handle = await disk.open(file.path, { syncWrites: true, uncached: true }).catch(ignoreMissing);
    if (!handle) {
      catalog.files.delete(file);
      this.suspectEverything(file, 'is missing');
      return;
    }
    const segment = new OpenSegment(file, handle, catalog, this.health);
    this.segments.push(segment);
    const scan = await segment.replay();
    if (scan.groupsLost) {
      file.hasUnknownLoss = true;
      this.suspectEverything(file, scan.short ? 'is cut short' : 'has lost synced records');
    } else if (!scan.damagedLedgers.isEmpty) {
      this.report(file, scan.damagedLedgers, 'has synced runs that fail their checksum');
    } else if (scan.short) {
      logger.warn({ file: file.path }, `${file.path} is cut short, behind its last record`);
      file.damaged = true;
    } else if (scan.syncedBytes === undefined) {
      logger.warn({ file: file.path }, `${file.path} has a torn or damaged header, which will be rewritten`);
    }
  }

  /** What an open segment held is written nowhere else: it may have been entries or the fence of any ledger. */
  private suspectEverything(file: StoredFile, problem: string): void {
    const { catalog } = this;
    const everything = IdSet.of(0, catalog.ledgerIdCeiling);
    catalog.fenced.addAll(everything);
    catalog.noteLedger(catalog.ledgerIdCeiling);
    this.report(file, everything, problem);
    this.mustSave = true;
  }

  private async loadSummary(file: StoredFile, seal: Seal): Promise<void> {
    const handle = await this.settings.disk.open(file.path).catch(ignoreMissing);
    try {
      const read = (): Promise<Summary | undefined> | undefined => handle && Summary.read(handle, file, seal);
      const summary = await read()?.catch(read).catch(ignoreUnreadable);
      if (summary) {
        file.setIndex(summary, this.catalog.deleted);
        return;
      }
      this.report(
        file,
        IdSet.decode(seal.ledgers),
        handle ? 'is cut short or has a damaged or unreadable index' : 'is missing',
      );
      file.hasUnknownLoss = true;
      file.unrepaired = IdSet.decode(seal.ledgers);
      if (handle && file.kind === 'segment') await this.salvage(file, handle, seal);
    } finally {
      await handle?.close();
    }
  }

  /** A segment's groups describe themselves, so those that are left can still be read. */
  private async salvage(file: StoredFile, handle: DiskFile, seal: Seal): Promise<void> {
    const index = new OpenIndex();
    const scan = await scanSegment(
      file,
      handle,
      new SegmentFormat(this.catalog.stamp, file.generation),
      ({ records }) => {
        for (const record of records)
          if (record.kind === 'append') index.add(record.ledgerId, record.lastAddConfirmed, record);
      },
    ).catch(ignoreUnreadable);
    file.setIndex(index, this.catalog.deleted);
    if (scan) file.unrepaired = undefined;
    file.hasUnknownLoss =
      !scan || scan.groupsLost || scan.end + index.rowCount * ROW_BYTES !== seal.summaryPosition;
  }

  private report(file: StoredFile, ledgers: IdSet, problem: string): void {
    if (this.catalog.reportDamage(file, ledgers, problem)) this.mustSave = true;
  }
}

function ignoreUnreadable(error: unknown): undefined {
  if (!isUnreadable(error)) throw error;
  return undefined;
}
