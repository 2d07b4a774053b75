import { posix } from 'node:path';
import {
  DirectoryLockedError,
  type DirectoryLock,
  type Disk,
  type DiskFile,
  type DiskSpace,
  type OpenOptions,
} from '../disk.ts';
import { SeededRandom } from './seeded-random.ts';
import { SimulatedDirectory } from './simulated-directory.ts';
import { SECTOR_BYTES, SimulatedFile, type FileChange } from './simulated-file.ts';

export interface SimulatedDiskOptions {
  readonly seed?: number;
  /** Every file takes its whole size out of this, written or not. */
  readonly capacityBytes?: number;
}

export interface Fault {
  /** How many calls succeed first. */
  readonly skip?: number;
  /** Only calls on paths that contain this text count. */
  readonly path?: string;
  readonly code?: string;
}

export interface SyncFault extends Fault {
  /** What it failed to write stays in the page cache, looking clean, until the power is cut. */
  readonly staysCached?: boolean;
}

interface PlannedFault extends Required<Omit<SyncFault, 'skip'>> {
  readonly kind: 'write' | 'sync';
  skip: number;
}

/**
 * A disk in memory that does the worst that `Disk` allows, repeatably.
 *
 * One instance is one run of a process. After a power cut or a kill, it and its files fail for good, and
 * `restart` gives what the next process finds. Calls take a few microtasks and can overtake each other.
 */
export class SimulatedDisk implements Disk {
  /** Lower it to fill the disk as another program would. */
  capacityBytes: number;
  /** Every call but closing and unlocking is one operation. A write with `syncWrites` is a sync as well. */
  readonly counts = { operations: 0, reads: 0, writes: 0, syncs: 0, bytesRead: 0, bytesWritten: 0 };
  /** Files that were opened and not yet closed. */
  openFiles = 0;
  /** Whether the power was cut or the process killed. */
  crashed = false;

  private random: SeededRandom;
  private directories = new Map([['/', new SimulatedDirectory()]]);
  private readonly locked = new Set<string>();
  private readonly faults: PlannedFault[] = [];
  private plannedCrash: { readonly operation: number; readonly crash: () => void } | undefined;

  constructor({ seed = 1, capacityBytes = 2 ** 40 }: SimulatedDiskOptions = {}) {
    this.random = new SeededRandom(seed);
    this.capacityBytes = capacityBytes;
  }

  makeDirectory(path: string): Promise<void> {
    return this.operate(() => {
      for (let at = absolute(path); !this.directories.has(at); at = posix.dirname(at)) {
        this.directories.set(at, new SimulatedDirectory());
      }
    });
  }

  list(directory: string): Promise<string[]> {
    return this.operate(() => {
      const children = [...this.directories.keys()]
        .filter((path) => path !== '/' && posix.dirname(path) === absolute(directory))
        .map((path) => posix.basename(path));
      const names = [...this.directoryAt(directory).files.keys(), ...children];
      return this.random.chance(0.5) ? names : names.reverse();
    });
  }

  open(path: string, { create = false, ...options }: OpenOptions = {}): Promise<DiskFile> {
    return this.operate(() => {
      const [directory, name] = this.locate(path);
      if (create && !directory.files.has(name)) directory.change([[name, new SimulatedFile()]]);
      return this.handleFor(this.fileAt(path), path, options);
    });
  }

  rename(from: string, to: string): Promise<void> {
    return this.operate(() => {
      const file = this.fileAt(from);
      const [source, oldName] = this.locate(from);
      const [target, newName] = this.locate(to);
      if (source === target) source.change([[oldName], [newName, file]]);
      else {
        source.change([[oldName]]);
        target.change([[newName, file]]);
      }
    });
  }

  remove(path: string): Promise<void> {
    return this.operate(() => this.unlink(path));
  }

  syncDirectory(directory: string): Promise<void> {
    const changes = this.directories.get(absolute(directory))?.unsyncedChanges ?? [];
    return this.operate((interrupted) => {
      this.counts.syncs++;
      const fault = this.takeFault('sync', directory);
      if (fault) throw fault.error;
      if (!interrupted) this.directoryAt(directory).sync(changes);
    });
  }

  space(directory: string): Promise<DiskSpace> {
    return this.operate(() => {
      this.directoryAt(directory);
      return { totalBytes: this.capacityBytes, freeBytes: this.freeBytes };
    });
  }

  lock(directory: string): Promise<DirectoryLock> {
    return this.operate(() => {
      const [parent, name] = this.locate(`${directory}/LOCK`);
      if (this.locked.has(absolute(directory))) throw new DirectoryLockedError(directory);
      if (!parent.files.has(name)) parent.change([[name, new SimulatedFile()]]);
      this.locked.add(absolute(directory));
      return { release: () => Promise.resolve(void this.locked.delete(absolute(directory))) };
    });
  }

  /** Keeps, drops or tears all that is unsynced. */
  cutPower(): void {
    this.crashed = true;
    for (const directory of this.directories.values()) directory.losePower(this.random);
  }

  /** Ends the process only. The next one sees what is unsynced, and a later power cut may still take it. */
  kill(): void {
    this.crashed = true;
  }

  /** Cuts the power in the middle of the Nth operation from now, counting from 1. */
  cutPowerAt(nth: number): void {
    this.plannedCrash = { operation: this.counts.operations + nth, crash: () => this.cutPower() };
  }

  /** Kills the process in the middle of the Nth operation from now, counting from 1. */
  killAt(nth: number): void {
    this.plannedCrash = { operation: this.counts.operations + nth, crash: () => this.kill() };
  }

  /** The disk as the next process finds it. If this one has not crashed yet, the power is cut now. */
  restart(): SimulatedDisk {
    if (!this.crashed) this.cutPower();
    const next = new SimulatedDisk({ capacityBytes: this.capacityBytes });
    next.random = this.random;
    next.directories = this.directories;
    return next;
  }

  /** Fails one write, which may leave its first sectors behind. */
  failWrite({ skip = 0, path = '', code = 'EIO' }: Fault = {}): void {
    this.faults.push({ kind: 'write', skip, path, code, staysCached: false });
  }

  /** Fails one sync. As on Linux, a file may then lose what was unsynced, though its next sync succeeds. */
  failSync({ skip = 0, path = '', code = 'EIO', staysCached = false }: SyncFault = {}): void {
    this.faults.push({ kind: 'sync', skip, path, code, staysCached });
  }

  // The rest acts from outside the process: at once, durably, uncounted, and also after a crash.

  /** The path of every file, sorted. */
  paths(): string[] {
    return [...this.directories]
      .flatMap(([path, { files }]) => [...files.keys()].map((name) => posix.join(path, name)))
      .sort();
  }

  readFile(path: string): Buffer {
    return Buffer.from(this.fileAt(path).bytes);
  }

  /** Overwrites part of an existing file. */
  overwrite(path: string, position: number, bytes: Buffer): void {
    const file = this.fileAt(path);
    file.sync([file.write(Buffer.from(bytes), position)]);
  }

  flipBit(path: string, position: number, bit = 0): void {
    this.overwrite(path, position, Buffer.of(this.fileAt(path).bytes.readUInt8(position) ^ (1 << bit)));
  }

  /** Flips a bit on the disk only: the page cache hides it until the power is cut. */
  rotBit(path: string, position: number): void {
    const file = this.fileAt(path);
    file.rot(Buffer.of(file.bytes.readUInt8(position) ^ 1), position);
  }

  /** Reads that touch the sector at `position` fail with `EIO`, until it is written again. */
  spoilSector(path: string, position: number): void {
    this.fileAt(path).spoilSector(position);
  }

  truncateFile(path: string, size: number): void {
    const file = this.fileAt(path);
    file.sync([file.truncate(size)]);
  }

  removeFile(path: string): void {
    this.unlink(path);
    const [directory] = this.locate(path);
    directory.sync(directory.unsyncedChanges);
  }

  get usedBytes(): number {
    let bytes = 0;
    for (const { files } of this.directories.values()) for (const file of files.values()) bytes += file.size;
    return bytes;
  }

  private get freeBytes(): number {
    return Math.max(0, this.capacityBytes - this.usedBytes);
  }

  private handleFor(file: SimulatedFile, path: string, { syncWrites, uncached }: OpenOptions): DiskFile {
    let closed = false;
    this.openFiles++;
    const operate = <T>(effect: (interrupted: boolean) => T): Promise<T> =>
      closed ? Promise.reject(systemError('EBADF', path)) : this.operate(effect);
    const sync = (changes: FileChange[], interrupted: boolean): void => {
      this.counts.syncs++;
      const fault = this.takeFault('sync', path);
      if (fault) {
        if (fault.staysCached) file.abandonChanges(this.random);
        else file.losePower(this.random);
        throw fault.error;
      }
      if (!interrupted) file.sync(changes);
    };
    const roomFrom = (position: number): number => Math.max(0, file.size + this.freeBytes - position);

    return {
      read: (into, position) =>
        operate(() => {
          if (file.badSectorsIn(position, into.length).length > 0) throw systemError('EIO', `read ${path}`);
          const length = (uncached ? file.uncachedBytes : file.bytes).subarray(position).copy(into);
          this.counts.reads++;
          this.counts.bytesRead += length;
          return length;
        }),
      write: (buffers, position) =>
        operate((interrupted) => {
          const bytes = Buffer.concat(buffers);
          const fault = this.takeFault('write', path);
          const cutShort = fault !== undefined || (interrupted && this.random.chance(0.25));
          const offered = cutShort ? this.someSectors(position, bytes.length) : bytes.length;
          const written = bytes.subarray(0, Math.min(offered, roomFrom(position)));
          const change = file.write(written, position);
          this.counts.writes++;
          this.counts.bytesWritten += written.length;
          if (fault || written.length < bytes.length) throw fault?.error ?? systemError('ENOSPC', path);
          if (syncWrites) sync([change], interrupted);
        }),
      sync: () => {
        // Only writes that have finished by now are covered.
        const changes = file.unsyncedChanges;
        return operate((interrupted) => sync(changes, interrupted));
      },
      size: () => operate(() => file.size),
      truncate: (size) =>
        operate(() => {
          if (size > roomFrom(0)) throw systemError('ENOSPC', path);
          file.truncate(size);
        }),
      close: () => {
        if (!closed) this.openFiles--;
        closed = true;
        return Promise.resolve();
      },
    };
  }

  private async operate<T>(effect: (interrupted: boolean) => T): Promise<T> {
    for (let turns = this.random.integer(1, 4); turns > 0; turns--) await Promise.resolve();
    if (!this.crashed) {
      if (++this.counts.operations !== this.plannedCrash?.operation) return effect(false);
      try {
        effect(true);
      } catch {
        // The crash comes before anyone can hear of this failure.
      }
      this.plannedCrash.crash();
    }
    throw systemError('EIO', 'the simulated disk has crashed');
  }

  /** The length of a random first part of a write, ending on a sector boundary. */
  private someSectors(position: number, length: number): number {
    const end = position + this.random.integer(0, length);
    return Math.max(0, end - (end % SECTOR_BYTES) - position);
  }

  private takeFault(
    kind: 'write' | 'sync',
    path: string,
  ): { error: Error; staysCached: boolean } | undefined {
    const matching = this.faults.filter((fault) => fault.kind === kind && path.includes(fault.path));
    const [due] = matching.filter((fault) => fault.skip-- <= 0);
    if (!due) return undefined;
    this.faults.splice(this.faults.indexOf(due), 1);
    return { error: systemError(due.code, `${kind} ${path}`), staysCached: due.staysCached };
  }

  private unlink(path: string): void {
    this.fileAt(path);
    const [directory, name] = this.locate(path);
    directory.change([[name]]);
  }

  private locate(path: string): [SimulatedDirectory, string] {
    return [this.directoryAt(posix.dirname(path)), posix.basename(path)];
  }

  private directoryAt(path: string): SimulatedDirectory {
    const directory = this.directories.get(absolute(path));
    if (!directory) throw systemError('ENOENT', path);
    return directory;
  }

  private fileAt(path: string): SimulatedFile {
    const [directory, name] = this.locate(path);
    const file = directory.files.get(name);
    if (!file) throw systemError('ENOENT', path);
    return file;
  }
}

function absolute(path: string): string {
  return posix.resolve('/', path);
}

function systemError(code: string, detail: string): Error {
  return Object.assign(new Error(`${code}: ${detail}`), { code });
}
