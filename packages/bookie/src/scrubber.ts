import { basename } from 'node:path';
import { GemingaError } from '@geminga/protocol';
import { type DiskFile, Pauses, type Timer } from '@geminga/runtime';
import { Fetcher } from './fetcher.ts';
import { FileCheck } from './file-check.ts';
import { IdSet } from './id-set.ts';
import { ignoreMissing, isUnreadable, type Readable } from './io.ts';
import { MANIFEST_NAMES } from './manifest.ts';
import type { Parts } from './parts.ts';
import { KIB } from './settings.ts';
import type { StoredFile } from './stored-file.ts';

/** How often it looks for files that have gone. */
const PATROL_INTERVAL_MS = 60_000;
/** A crash costs about this much of a pass. */
const SAVE_DELAY_MS = 60_000;
const WAIT_MS_MIN = 1_000;
/** A small read costs the disk about as much as one of this size. */
const CHARGE_BYTES_MIN = 32 * KIB;
/** Reading may run this far ahead of its rate, which spares small reads a timer each. */
const BURST_MS = 50;

/**
 * Reads everything back from the disk, slowly, so that damage is found while other replicas are still whole.
 *
 * It holds no file against the mover. A file is touched only after it has left the catalog, so a read counts
 * if the file is still listed when it returns.
 */
export class Scrubber {
  private readonly pauses: Pauses;
  private readonly running: Promise<void> | undefined;
  private saving: Promise<void> | undefined;
  private paidUntilMs = 0;
  private patrolledAtMs: number;
  /** Set while there is progress to save. */
  private saveTimer: Timer | undefined;

  constructor(private readonly parts: Parts) {
    const { clock, scrubBytesPerSecond } = parts.settings;
    this.pauses = new Pauses(clock);
    this.patrolledAtMs = clock.monotonic();
    if (scrubBytesPerSecond > 0) this.running = this.run();
  }

  async stop(): Promise<void> {
    this.pauses.stop();
    await this.running;
    await (this.saveTimer ? this.saveProgress() : this.saving);
  }

  private get isStopped(): boolean {
    return this.pauses.isStopped() || this.parts.health.failure !== undefined;
  }

  private get dueInMs(): number {
    const { settings, catalog } = this.parts;
    const { startedAtMs, generationsLeft } = catalog.scrub;
    const sinceMs = settings.clock.now() - startedAtMs;
    // A start that lies in the future was noted by a wrong clock, and must not put the next one off.
    return generationsLeft || sinceMs < 0 ? 0 : settings.scrubIntervalMs - sinceMs;
  }

  private async run(): Promise<void> {
    const { logger } = this.parts.settings;
    for (;;) {
      await this.pauses.wait(Math.min(PATROL_INTERVAL_MS, Math.max(WAIT_MS_MIN, this.dueInMs)));
      if (this.isStopped) return;
      await this.patrolIfDue().catch((err: unknown) => logger.warn({ err }, 'cannot look for missing files'));
      if (this.dueInMs <= 0) await this.pass();
    }
  }

  /** Goes by generation, through the files that were there at its start. The mover has checked what it took on. */
  private async pass(): Promise<void> {
    const { settings, health, catalog } = this.parts;
    if (!catalog.scrub.generationsLeft) {
      const generationsLeft = [0, catalog.nextGeneration - 1] as const;
      catalog.scrub = { ...catalog.scrub, startedAtMs: settings.clock.now(), generationsLeft };
    }
    const [first = 0, last = 0] = catalog.scrub.generationsLeft ?? [];
    const files = [...catalog.files].filter(({ generation }) => generation >= first && generation <= last);
    for (const file of files.sort((a, b) => a.generation - b.generation)) {
      await this.scrub(file);
      if (this.isStopped) return;
      catalog.scrub = { ...catalog.scrub, generationsLeft: [file.generation + 1, last] };
      this.saveTimer ??= settings.clock.after(SAVE_DELAY_MS, () => void this.saveProgress());
      // If it fails, the next one between passes says why.
      await this.patrolIfDue().catch(() => undefined);
    }
    await catalog.reopenDamagedManifests().catch(health.absorb);
    catalog.scrub = { startedAtMs: catalog.scrub.startedAtMs, finishedAtMs: settings.clock.now() };
    await this.saveProgress();
    settings.logger.debug({ fileCount: files.length }, 'the scrubber has finished a pass');
  }

  /** A removed file can be written and read through its open handles, and so goes unnoticed until a restart. */
  private async patrolIfDue(): Promise<void> {
    const { settings, health, catalog } = this.parts;
    const { clock, disk, dataDirectory, journalDirectory } = settings;
    if (clock.monotonic() - this.patrolledAtMs < PATROL_INTERVAL_MS) return;
    this.patrolledAtMs = clock.monotonic();
    const files = [...catalog.files].filter((file) => !file.damaged);
    const names = new Set<string>();
    for (const directory of [dataDirectory, journalDirectory]) {
      for (const name of (await disk.list(directory).catch(ignoreMissing)) ?? []) names.add(name);
    }
    for (const file of files) if (!names.has(basename(file.path))) await this.scrub(file);
    if (MANIFEST_NAMES.every((name) => names.has(name))) return;
    await catalog
      .reopenDamagedManifests()
      .then(() => catalog.save())
      .catch(health.absorb);
  }

  private async scrub(file: StoredFile): Promise<void> {
    const { settings, catalog, meters } = this.parts;
    const isWanted = (): boolean => catalog.files.has(file) && !this.isStopped;
    const checkWanted = (): void => {
      if (!isWanted()) throw new GemingaError('Closed', `${file.path} need not be scrubbed any more`);
    };
    if (!isWanted()) return;
    let opening: Promise<DiskFile | undefined> | undefined;
    const open = (): Promise<DiskFile | undefined> =>
      (opening ??= settings.disk.open(file.path, { uncached: true }).catch(ignoreMissing));
    const source: Readable = {
      read: async (into, position) => {
        await this.pace(into.length);
        checkWanted();
        try {
          const bytes = (await (await open())?.read(into, position)) ?? 0;
          meters.scrubbedBytes += bytes;
          return bytes;
        } finally {
          checkWanted();
        }
      },
    };
    try {
      // Twice, so that an error which passes is not taken for damage.
      let problem = file.damaged ? undefined : await this.findProblem(file, source, open);
      problem &&= await this.findProblem(file, source, open);
      checkWanted();
      if (problem || file.damaged) await this.itemise(file, source);
      if (problem && !file.damaged) await this.report(file, problem);
    } catch (err) {
      if (isWanted()) settings.logger.error({ err, file: file.path }, `${file.path} could not be scrubbed`);
    } finally {
      await opening?.then((handle) => handle?.close()).catch(() => undefined);
    }
  }

  private async findProblem(
    file: StoredFile,
    source: Readable,
    open: () => Promise<DiskFile | undefined>,
  ): Promise<string | undefined> {
    const { catalog, chain } = this.parts;
    const check = new FileCheck(file, source, catalog);
    const segment = file.seal ? undefined : chain.segmentOf(file);
    if (!file.seal && !segment) return undefined;
    const { sizeBytes } = file;
    try {
      const handle = await open();
      if (!handle) return 'is missing';
      if (segment && (await handle.size()) < sizeBytes) return 'is cut short';
      const isSound = await (segment ? check.isOpenSegmentSound(segment) : check.isSealedFileSound());
      return isSound ? undefined : 'is cut short or damaged';
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      return 'cannot be read in full';
    }
  }

  /** Reads ledger by ledger, as a client would, so that each flaw is reported with the entries that it costs. */
  private async itemise(file: StoredFile, source: Readable): Promise<void> {
    const { settings, health, catalog } = this.parts;
    const fetcher = new Fetcher(settings, health, catalog, source);
    for (const holding of [...file.index.holdings()]) {
      if (catalog.deleted.has(holding.ledgerId)) continue;
      const rows = await fetcher.rows(file, holding);
      if (rows) await fetcher.check(file, holding.ledgerId, rows.toArray());
    }
  }

  /** For a flaw in what memory holds as well. The mover writes the file anew. */
  private async report(file: StoredFile, problem: string): Promise<void> {
    const { catalog, health } = this.parts;
    catalog.reportDamage(file, new IdSet(), problem);
    await catalog.save().catch(health.absorb);
  }

  private saveProgress(): Promise<void> {
    const { catalog, health } = this.parts;
    this.saveTimer?.cancel();
    this.saveTimer = undefined;
    return (this.saving = catalog.save().catch(health.absorb));
  }

  private async pace(bytes: number): Promise<void> {
    const { clock, scrubBytesPerSecond } = this.parts.settings;
    const nowMs = clock.monotonic();
    const aheadMs = Math.max(0, this.paidUntilMs - nowMs);
    this.paidUntilMs = nowMs + aheadMs + (1000 * Math.max(bytes, CHARGE_BYTES_MIN)) / scrubBytesPerSecond;
    if (aheadMs > BURST_MS) await this.pauses.wait(aheadMs);
  }
}
