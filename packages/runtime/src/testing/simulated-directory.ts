import type { SeededRandom } from './seeded-random.ts';
import type { SimulatedFile } from './simulated-file.ts';

/** Names that change together or not at all. A name with no file is removed. */
export type DirectoryChange = readonly (readonly [name: string, file?: SimulatedFile])[];

/** A directory's files twice over: as a listing sees them, and as a power cut is sure to leave them. */
export class SimulatedDirectory {
  files = new Map<string, SimulatedFile>();
  private readonly durable = new Map<string, SimulatedFile>();
  /** What turns `durable` into `files`, oldest first. */
  private readonly changes = new Set<DirectoryChange>();

  get unsyncedChanges(): DirectoryChange[] {
    return [...this.changes];
  }

  change(change: DirectoryChange): void {
    apply(change, this.files);
    this.changes.add(change);
  }

  sync(changes: readonly DirectoryChange[]): void {
    for (const change of changes) if (this.changes.delete(change)) apply(change, this.durable);
  }

  /** Keeps or loses each unsynced change. One that builds on a lost one is lost with it. */
  losePower(random: SeededRandom): void {
    const lostNames = new Set<string>();
    for (const change of this.changes) {
      if (change.some(([name]) => lostNames.has(name)) || random.chance(0.5)) {
        for (const [name] of change) lostNames.add(name);
      } else apply(change, this.durable);
    }
    this.changes.clear();
    this.files = new Map(this.durable);
    for (const file of this.files.values()) file.losePower(random);
  }
}

function apply(change: DirectoryChange, files: Map<string, SimulatedFile>): void {
  for (const [name, file] of change) {
    if (file) files.set(name, file);
    else files.delete(name);
  }
}
