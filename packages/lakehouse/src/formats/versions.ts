import { GemingaError } from '@geminga/protocol';
import type { ObjectStore } from '../stores/api.ts';
import { listPaths, readIfPresent } from './objects.ts';

/** Each object here is named by a number, and the greatest is the floor. Engines pass over names with `_`. */
const FLOOR_DIRECTORY = '_geminga/floor/';
const FIRST_BYTE = { start: 0, end: 1 };

export interface VersionNames {
  /** Where the versions are, such as `metadata/`. Other objects may be there too. */
  readonly directory: string;
  /** The number of a table's first version. */
  readonly first: number;
  pathOf(version: number): string;
  /** Undefined for an object that is not a version. */
  versionOf(path: string): number | undefined;
}

/**
 * Objects numbered without gaps, none of them empty, where `store.create` decides who writes each.
 *
 * Once an old one is deleted, a writer that has slept can create it again. So a floor is raised before anything
 * under it is deleted, and it never falls. Whatever was seen of a version is believed only if the floor, read
 * afterwards, is not above it.
 */
export class VersionLine {
  constructor(
    private readonly store: ObjectStore,
    private readonly names: VersionNames,
  ) {}

  /** Undefined if there is none. `known` is one that was seen before, from which the search is shortest. */
  async newest(known?: number): Promise<number | undefined> {
    let start = known ?? (await this.floor());
    for (;;) {
      const present = (await this.exists(start)) ? start : await this.newestListed();
      const newest = present === undefined ? undefined : await this.lastFrom(present);
      const floor = await this.floor();
      if (floor <= (newest ?? this.names.first)) return newest;
      if (floor === start) {
        throw new GemingaError('DataDamaged', `${this.store.url}/${this.names.pathOf(floor)} is missing`);
      }
      start = floor;
    }
  }

  /** Undefined if it has expired or is not there: ask for the newest again. */
  async read(version: number): Promise<Buffer | undefined> {
    const bytes = await readIfPresent(this.store, this.names.pathOf(version));
    return (await this.floor()) <= version ? bytes : undefined;
  }

  /**
   * Rejects with `Fenced` if another has taken this number, or the table was dropped. A writer that sleeps in here
   * until its own version has expired is told the same, as nothing is left that could tell the two apart.
   */
  async create(version: number, bytes: Uint8Array): Promise<void> {
    const path = this.names.pathOf(version);
    if (await this.store.create(path, bytes)) {
      const follows = version === this.names.first || (await this.exists(version - 1));
      const floor = await this.floor();
      if (floor === version || (floor < version && follows)) return;
      await this.store.delete([path]);
    }
    throw new GemingaError('Fenced', `Another writer has changed ${this.store.url} before ${path}`);
  }

  /** The oldest version that is sure not to have been deleted. */
  async floor(): Promise<number> {
    const floors = await this.floors();
    // A slow listing can miss both a floor that is deleted and the one that replaces it.
    return Math.max(this.names.first, ...(floors.length > 0 ? floors : await this.floors()));
  }

  /** Deletes the versions before one that was committed, and those that sleepers have put under the floor. */
  async expireBefore(version: number): Promise<void> {
    const floors = await this.floors();
    const floor = Math.max(version, ...floors);
    if (floor <= this.names.first) return;
    if (!floors.includes(floor)) await this.store.write(FLOOR_DIRECTORY + String(floor), Buffer.from('\n'));
    const expired = (await this.listed()).filter((each) => each < floor).sort((a, b) => a - b);
    await this.store.delete([
      ...expired.map((each) => this.names.pathOf(each)),
      ...floors.filter((each) => each < floor).map((each) => FLOOR_DIRECTORY + String(each)),
    ]);
  }

  /** Doubles its stride until it overshoots, and then halves it. */
  private async lastFrom(present: number): Promise<number> {
    let last = present;
    let stride = 1;
    for (; await this.exists(last + stride); stride *= 2) last += stride;
    for (stride /= 2; stride >= 1; stride /= 2) {
      if (await this.exists(last + stride)) last += stride;
    }
    return last;
  }

  private async exists(version: number): Promise<boolean> {
    return (await readIfPresent(this.store, this.names.pathOf(version), FIRST_BYTE)) !== undefined;
  }

  private async newestListed(): Promise<number | undefined> {
    const versions = await this.listed();
    return versions.length === 0 ? undefined : versions.reduce((a, b) => Math.max(a, b));
  }

  private async listed(): Promise<number[]> {
    const paths = await listPaths(this.store, this.names.directory);
    return paths.flatMap((path) => this.names.versionOf(path) ?? []);
  }

  private async floors(): Promise<number[]> {
    const paths = await listPaths(this.store, FLOOR_DIRECTORY);
    return paths.map((path) => Number(path.slice(FLOOR_DIRECTORY.length))).filter(Number.isSafeInteger);
  }
}
