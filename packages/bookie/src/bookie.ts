import { createHash } from 'node:crypto';
import { GemingaError, skipEntries, type EntryRun } from '@geminga/protocol';
import type { Report } from '@geminga/runtime';
import type { AppendRequest, BookieApi, BookieStatus, Census, EntryRange, ReadRequest } from './api.ts';
import { censusOf } from './census.ts';
import { checkAppend, checkLedgerId, checkRead } from './checks.ts';
import { DamagedFiles } from './damaged-files.ts';
import { Directories } from './directories.ts';
import { reportBookie } from './metrics.ts';
import { Mover } from './mover.ts';
import { openParts, type Parts } from './parts.ts';
import { Scrubber } from './scrubber.ts';
import { MIB, settingsFrom, type BookieOptions } from './settings.ts';

/** A last resort: writers are expected to bound what they have in flight. */
const QUEUED_BYTES_MAX = 256 * MIB;
const ID_DIGITS = 12;

/** The storage node. docs/storage-format.md describes its files and why they survive a crash. */
export class Bookie implements BookieApi {
  /** Follows from the stamp without giving it away, so files that start afresh cannot keep the id. */
  readonly id: string;
  /** Asked for and not yet synced. They refuse appends already, but nothing else may rest on them. */
  private readonly fencing = new Set<number>();
  private readonly deleting = new Set<number>();
  private readonly damagedFiles: DamagedFiles;
  private readonly mover: Mover;
  private readonly scrubber: Scrubber;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly directories: Directories,
    private readonly parts: Parts,
  ) {
    this.id = createHash('sha256').update(parts.catalog.stamp).digest('hex').slice(0, ID_DIGITS);
    this.damagedFiles = new DamagedFiles(parts);
    this.mover = new Mover(parts, this.damagedFiles);
    this.scrubber = new Scrubber(parts);
  }

  static async open(options: BookieOptions): Promise<Bookie> {
    const settings = settingsFrom(options);
    const directories = new Directories(settings);
    try {
      return new Bookie(directories, await openParts(settings, directories));
    } catch (error) {
      await directories.close();
      throw error;
    }
  }

  status(): BookieStatus {
    const { space, health, catalog } = this.parts;
    return {
      writable: space.writable && !health.failure,
      highestLedgerId: catalog.highestLedgerId,
      freeBytes: space.freeBytes,
      usedBytes: catalog.usedBytes,
      damageCount: catalog.damageCount,
      damagedFileCount: catalog.damagedFileCount,
      scrubbedAtMs: catalog.scrub.finishedAtMs,
    };
  }

  /** `isActive` is false for a member that takes no appends. */
  report(report: Report, isActive = true): Promise<void> {
    return reportBookie(report, this.parts, isActive && this.status().writable);
  }

  async append(request: AppendRequest): Promise<void> {
    const { ledgerId, run, lastAddConfirmed, kind, checksum } = request;
    const { journal, meters } = this.parts;
    const startMs = meters.clock.monotonic();
    // Read now, since the run will have left the processor's caches by the time that it is synced.
    const entryCount = run.count;
    const byteCount = run.bytes.length;
    try {
      this.admit(request);
      if (kind === 'recovery') this.damagedFiles.noteRepair(ledgerId, run.firstEntryId);
      await journal.submit({ kind: 'append', ledgerId, lastAddConfirmed, run, checksum });
    } catch (error) {
      meters.adds.fail(error);
      throw error;
    }
    meters.adds.count(entryCount, byteCount);
    meters.adds.durations.observe(journal.lastWriteMs - startMs);
    this.mover.guardReserve();
  }

  async read(request: ReadRequest): Promise<EntryRun | 'absent'> {
    const { settings, reader, meters } = this.parts;
    const startMs = settings.clock.monotonic();
    try {
      this.checkServing();
      checkRead(request);
      if (request.fence) {
        await this.makeFenced(request.ledgerId);
        this.checkServing();
      }
      const run = await reader.read(request);
      if (run !== 'absent') meters.reads.count(run.count, run.bytes.length);
      meters.reads.durations.observe(settings.clock.monotonic() - startMs);
      return run;
    } catch (error) {
      meters.reads.fail(error);
      throw error;
    }
  }

  async fence(ledgerId: number): Promise<number> {
    this.checkServing();
    checkLedgerId(ledgerId);
    await this.makeFenced(ledgerId);
    return this.parts.catalog.lastAddConfirmed(ledgerId);
  }

  async holdings(ledgerIds: readonly number[]): Promise<EntryRange[][]> {
    this.checkServing();
    ledgerIds.forEach(checkLedgerId);
    const holdings: EntryRange[][] = [];
    // One at a time, so that reads get their turns in between.
    for (const ledgerId of ledgerIds) {
      this.checkServing();
      holdings.push(await this.parts.inventory.rangesOf(ledgerId));
    }
    return holdings;
  }

  async deleteLedgers(ledgerIds: readonly number[]): Promise<void> {
    const { catalog, journal } = this.parts;
    this.checkServing();
    ledgerIds.forEach(checkLedgerId);
    const undeleted = ledgerIds.filter((ledgerId) => !catalog.deleted.has(ledgerId));
    // Every bookie hears of every deletion. One of a ledger that it never had costs only a journal record.
    const freesSpace = undeleted.some((id) => catalog.limbo.has(id) || catalog.holdersOf(id).length > 0);
    const deletions = undeleted.map(async (ledgerId) => {
      this.deleting.add(ledgerId);
      await journal.submit({ kind: 'delete', ledgerId });
      this.deleting.delete(ledgerId);
      this.fencing.delete(ledgerId);
      this.damagedFiles.noteChange(ledgerId);
    });
    await Promise.all(deletions);
    if (freesSpace) void this.mover.run();
  }

  async census(): Promise<Census> {
    this.checkServing();
    await this.settled();
    return censusOf(this.parts.catalog);
  }

  /** Fences every ledger that it may have seen. */
  async fenceAll(): Promise<void> {
    const { catalog } = this.parts;
    catalog.fenced.add(0, Math.max(0, catalog.highestLedgerId));
    await this.settled();
    await catalog.save();
  }

  /** Resolves when every append accepted so far is synced or has failed. */
  settled(): Promise<void> {
    return this.parts.journal.settled();
  }

  /** Runs the mover now, as it does by itself every second, and resolves when it has nothing left to do. */
  reclaim(): Promise<void> {
    return this.mover.run();
  }

  /** Finishes what was accepted, and releases the directories. */
  close(): Promise<void> {
    const { journal, reader, chain, fetcher } = this.parts;
    this.closing ??= (async () => {
      try {
        await Promise.all([this.scrubber.stop(), this.mover.stop()]);
        await journal.close();
        await reader.drained();
        await chain.close();
        await fetcher.handles.close();
      } finally {
        await this.directories.close();
      }
    })();
    return this.closing;
  }

  private admit(request: AppendRequest): void {
    const { ledgerId, run, kind } = request;
    const { catalog, journal, space } = this.parts;
    this.checkServing();
    checkAppend(request);
    checkEntries(run);
    if (this.deleting.has(ledgerId) || catalog.deleted.has(ledgerId)) {
      throw new GemingaError('Fenced', `ledger ${ledgerId} is deleted`);
    }
    if (kind !== 'recovery' && (this.fencing.has(ledgerId) || catalog.fenced.has(ledgerId))) {
      throw new GemingaError('Fenced', `ledger ${ledgerId} is fenced`);
    }
    if (journal.queuedBytes > QUEUED_BYTES_MAX) {
      throw new GemingaError(
        'QueueFull',
        `the bookie has more than ${QUEUED_BYTES_MAX} bytes waiting for its disk`,
      );
    }
    if (kind === 'data' && !space.admits(journal.queuedBytes + run.bytes.length)) {
      throw new GemingaError('StorageFull', "the bookie's disk is down to its reserve");
    }
  }

  private async makeFenced(ledgerId: number): Promise<void> {
    const { catalog, journal, health } = this.parts;
    if (catalog.fenced.has(ledgerId) || catalog.deleted.has(ledgerId)) {
      // Recovery appends pass a fence, and some may be on their way.
      await journal.settled();
      if (health.failure) throw health.failure;
      return;
    }
    this.fencing.add(ledgerId);
    await journal.submit({ kind: 'fence', ledgerId });
    this.fencing.delete(ledgerId);
  }

  private checkServing(): void {
    if (this.parts.health.failure) throw this.parts.health.failure;
    if (this.closing) throw new GemingaError('Closed', 'the bookie is closed');
  }
}

/** Runs are joined end to end when they are read or moved, so a malformed one would spoil its neighbours. */
function checkEntries({ count, bytes }: EntryRun): void {
  if (skipEntries(bytes, 0, count) !== bytes.length) {
    throw new GemingaError('Malformed', `a run of ${count} entries has bytes after the last`);
  }
}
