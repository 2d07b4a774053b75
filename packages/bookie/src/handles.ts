import type { Disk, DiskFile } from '@geminga/runtime';

const IDLE_HANDLES_MAX = 32;

/** Open files for reading. Each has one user at a time, and only so many are kept for the next. */
export class Handles {
  /** The least recently used comes first. */
  private readonly idle: { readonly path: string; readonly handle: DiskFile }[] = [];

  constructor(private readonly disk: Disk) {}

  async read(path: string, into: Buffer, position: number): Promise<number> {
    const handle = this.takeIdle(path) ?? (await this.disk.open(path));
    try {
      return await handle.read(into, position);
    } finally {
      this.idle.push({ path, handle });
      if (this.idle.length > IDLE_HANDLES_MAX) await this.idle.shift()?.handle.close();
    }
  }

  /** A removed file keeps its space for as long as it is open. */
  async forget(path: string): Promise<void> {
    for (let handle = this.takeIdle(path); handle; handle = this.takeIdle(path)) await handle.close();
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map(({ handle }) => handle.close()));
  }

  private takeIdle(path: string): DiskFile | undefined {
    const at = this.idle.findLastIndex((entry) => entry.path === path);
    return at === -1 ? undefined : this.idle.splice(at, 1)[0]?.handle;
  }
}
