import type { DiskSpace } from '@geminga/runtime';
import type { Settings } from './settings.ts';

const UNMEASURED: DiskSpace = { totalBytes: 0, freeBytes: 0 };

/** Watches free space, and keeps `data` appends out of the reserve. */
export class Space {
  writable = true;
  measured = { journal: UNMEASURED, data: UNMEASURED };
  /** Free bytes beyond the reserve, as last measured. */
  journalHeadroomBytes = 0;
  dataHeadroomBytes = 0;
  /** Written since then. */
  private spentBytes = 0;
  private measuring: Promise<void> | undefined;

  constructor(private readonly settings: Settings) {}

  /** Whether space is worth more than the writes it takes to win it back. */
  get scarce(): boolean {
    return !this.writable || this.headroomBytes < 2 * this.settings.segmentBytes;
  }

  /** Of the data directory's file system, as last measured. */
  get freeBytes(): number {
    return this.dataHeadroomBytes + this.settings.reserveBytes;
  }

  /** Writes into a reused segment cost nothing, so the estimate wants checking well before it runs out. */
  get stale(): boolean {
    return this.writable && 4 * this.spentBytes > this.headroomBytes;
  }

  private get headroomBytes(): number {
    return Math.min(this.journalHeadroomBytes, this.dataHeadroomBytes) - this.spentBytes;
  }

  admits(bytes: number): boolean {
    if (bytes > this.headroomBytes) this.turnReadOnly();
    return this.writable;
  }

  spend(bytes: number): void {
    this.spentBytes += bytes;
  }

  turnReadOnly(): void {
    if (!this.writable) return;
    this.writable = false;
    const { logger, dataDirectory, journalDirectory, reserveBytes } = this.settings;
    logger.warn(
      { dataDirectory, journalDirectory, reserveBytes },
      'the disk is down to its reserve; new messages are refused until there is room',
    );
    this.settings.onStatusChange();
  }

  measure(): Promise<void> {
    this.measuring ??= this.ask().finally(() => (this.measuring = undefined));
    return this.measuring;
  }

  private async ask(): Promise<void> {
    const { disk, logger, dataDirectory, journalDirectory, reserveBytes } = this.settings;
    const spentBefore = this.spentBytes;
    const journal = await disk.space(journalDirectory);
    const data = await disk.space(dataDirectory);
    this.measured = { journal, data };
    this.journalHeadroomBytes = journal.freeBytes - reserveBytes;
    this.dataHeadroomBytes = data.freeBytes - reserveBytes;
    this.spentBytes -= spentBefore;
    if (this.headroomBytes <= 0) this.turnReadOnly();
    // The margin keeps it from flapping.
    else if (!this.writable && this.headroomBytes > reserveBytes / 16) {
      this.writable = true;
      logger.info({ dataDirectory, journalDirectory }, 'the disk has room again; new messages are accepted');
      this.settings.onStatusChange();
    }
  }
}
