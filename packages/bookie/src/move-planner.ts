import type { Settings } from './settings.ts';
import type { Space } from './space.ts';
import type { StoredFile } from './stored-file.ts';

/** A file is worth moving when less than this share of it is alive. */
const LIVE_SHARE = { atOnce: 1 / 16, afterGrace: 1 / 2, whenScarce: 4 / 5 } as const;
/** What is left of a queue's segment is usually deleted a moment later, and then need not be copied. */
const GRACE_MS = 5_000;
const RETRY_UNREADABLE_MS = 60_000;
const SOURCES_MAX = 16;

type Room = Pick<Space, 'scarce' | 'journalHeadroomBytes' | 'dataHeadroomBytes'>;

/** Chooses the files whose live runs go into the next archive. */
export class MovePlanner {
  private readonly mostlyDeadSinceMs = new WeakMap<StoredFile, number>();
  private readonly setAsideUntilMs = new WeakMap<StoredFile, number>();

  constructor(private readonly settings: Settings) {}

  setAside(file: StoredFile): void {
    this.setAsideUntilMs.set(file, this.settings.clock.monotonic() + RETRY_UNREADABLE_MS);
  }

  /** Moves that win space may use the reserve, and leave some of it to acknowledgements. */
  bytesToWinSpace(room: Room): number {
    return 0.75 * (room.dataHeadroomBytes + this.settings.reserveBytes);
  }

  plan(files: readonly StoredFile[], room: Room): StoredFile[] {
    const { clock, segmentBytes } = this.settings;
    const nowMs = clock.monotonic();
    // The two differ only on separate disks. The data disk's reserve is then for its own archives.
    const onlyDataIsFull = room.dataHeadroomBytes <= 0 && room.journalHeadroomBytes > segmentBytes;
    const movable = files.filter(
      (file) =>
        file.seal &&
        !file.damaged &&
        (this.setAsideUntilMs.get(file) ?? 0) <= nowMs &&
        !(onlyDataIsFull && file.kind === 'segment'),
    );
    const smallestFirst = movable.toSorted((a, b) => a.liveBytes - b.liveBytes);

    const sources = new Set<StoredFile>();
    let bytes = 0;
    const take = (file: StoredFile, roomBytes: number): void => {
      const total = bytes + file.liveBytes;
      if (sources.has(file) || sources.size === SOURCES_MAX) return;
      if (total > roomBytes || (sources.size > 0 && total > segmentBytes)) return;
      sources.add(file);
      bytes = total;
    };

    const freeBytes = this.bytesToWinSpace(room);
    for (const file of smallestFirst) if (this.isWasteful(file, room.scarce, nowMs)) take(file, freeBytes);
    for (const file of this.overflow(files, movable, room)) take(file, room.dataHeadroomBytes);
    // A small archive joins a move of about its size. So there are few, and each byte is copied few times.
    for (const file of smallestFirst) {
      const small = file.kind === 'archive' && file.liveBytes < segmentBytes / 4;
      if (small && file.liveBytes <= 2 * bytes) take(file, freeBytes);
    }
    return [...sources];
  }

  private isWasteful(file: StoredFile, scarce: boolean, nowMs: number): boolean {
    // Moving rids a segment of its padding, but an archive only of deleted runs.
    const share = file.liveBytes / (file.kind === 'segment' ? file.sizeBytes : file.runBytes);
    if (share < (scarce ? LIVE_SHARE.whenScarce : LIVE_SHARE.atOnce)) return true;
    if (share >= LIVE_SHARE.afterGrace) return false;
    const sinceMs = this.mostlyDeadSinceMs.get(file) ?? nowMs;
    this.mostlyDeadSinceMs.set(file, sinceMs);
    return nowMs - sinceMs >= GRACE_MS;
  }

  /** The oldest segments, as many as the journal is over its budget or too close to filling its own disk. */
  private overflow(files: readonly StoredFile[], movable: readonly StoredFile[], room: Room): StoredFile[] {
    const { journalBytesMax, segmentBytes } = this.settings;
    const isSegment = (file: StoredFile): boolean => file.kind === 'segment';
    let excessBytes = files.filter(isSegment).reduce((sum, file) => sum + file.sizeBytes, -journalBytesMax);
    if (room.dataHeadroomBytes > room.journalHeadroomBytes + 2 * segmentBytes) {
      excessBytes = Math.max(excessBytes, 4 * segmentBytes - room.journalHeadroomBytes);
    }
    const oldest: StoredFile[] = [];
    for (const file of movable.filter(isSegment)) {
      if (excessBytes <= 0) break;
      oldest.push(file);
      excessBytes -= file.sizeBytes;
    }
    return oldest;
  }
}
