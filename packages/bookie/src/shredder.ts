import { type DiskFile, Pauses } from '@geminga/runtime';
import type { Health } from './health.ts';
import { ignoreMissing } from './io.ts';
import { MIB, type Settings } from './settings.ts';

const SLICE_BYTES = 2 * MIB;
const SLICES_AT_A_TIME = 32;
/** After a slice, the disk is left alone for this many times as long as the slice took. */
const PAUSE_FACTOR = 3;
const PAUSE_MS_MAX = 20;

/**
 * Removes files that the saved manifest does not list. A file system that discards freed blocks holds up the
 * journal's syncs meanwhile, for 40 ms a segment on the disk that we measured. So files go a slice at a time.
 */
export class Shredder {
  private readonly paths: string[] = [];
  private readonly pauses: Pauses;

  constructor(
    private readonly settings: Settings,
    private readonly health: Health,
  ) {
    this.pauses = new Pauses(settings.clock);
  }

  get isEmpty(): boolean {
    return this.paths.length === 0;
  }

  add(path: string): void {
    this.paths.push(path);
  }

  /** Shortens one file for a while, and removes it if little is left. */
  async nibble(): Promise<void> {
    const { settings, health } = this;
    const [path] = this.paths;
    if (path === undefined) return;
    const file = await health.write(() => settings.disk.open(path).catch(ignoreMissing));
    const leftBytes = file ? await health.write(() => this.shorten(file).finally(() => file.close())) : 0;
    if (leftBytes > SLICE_BYTES) return;
    await this.removeNow(path);
    this.paths.shift();
  }

  /** For when nobody is writing, or space is short. Says whether there was anything. */
  async hurry(): Promise<boolean> {
    const paths = this.paths.splice(0);
    for (const path of paths) await this.removeNow(path);
    return paths.length > 0;
  }

  removeNow(path: string): Promise<void> {
    return this.health.write(() => this.settings.disk.remove(path).catch(ignoreMissing));
  }

  /** What is left is found again at the next start. */
  stop(): void {
    this.pauses.stop();
  }

  private async shorten(file: DiskFile): Promise<number> {
    const { clock } = this.settings;
    let bytes = await file.size();
    for (let count = 0; count < SLICES_AT_A_TIME && bytes > SLICE_BYTES; count++) {
      const startMs = clock.monotonic();
      await file.truncate((bytes -= SLICE_BYTES));
      const pauseMs = Math.min(PAUSE_MS_MAX, PAUSE_FACTOR * (clock.monotonic() - startMs));
      if (pauseMs >= 1) await this.pauses.wait(pauseMs);
    }
    return bytes;
  }
}
