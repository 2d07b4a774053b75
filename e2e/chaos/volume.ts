import { mkdir, open, readdir, rm, stat, truncate } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { SeededRandom } from '@geminga/runtime/testing';
import { run } from './shell.ts';

const SIZE = '8G';
const BLOCK_BYTES = 4096;

/** A bookie's disk: ext4 of its own, on a sparse image. */
export class Volume {
  readonly dataDir: string;
  private readonly mountPoint: string;

  constructor(private readonly image: string) {
    this.mountPoint = join('/run', basename(image, '.img'));
    this.dataDir = join(this.mountPoint, 'data');
  }

  async format(): Promise<void> {
    await mkdir(this.mountPoint, { recursive: true });
    await rm(this.image, { force: true });
    await run('mkfs.ext4', '-q', '-E', 'lazy_journal_init=1', this.image, SIZE);
    await this.mount();
  }

  async wipe(): Promise<void> {
    await this.losePower();
    await run('umount', this.mountPoint);
    await this.format();
  }

  /** Stops the file system dead, with neither its journal nor any dirty page written. */
  async losePower(): Promise<void> {
    await run('xfs_io', '-x', '-c', 'shutdown', this.mountPoint);
  }

  async regainPower(): Promise<void> {
    await run('umount', this.mountPoint);
    await this.mount();
  }

  /** Says which bit it flipped. It throws if it met only padding. */
  flipBit(random: SeededRandom): Promise<string> {
    return this.damage(random, async (path, writtenBytes) => {
      const file = await open(path, 'r+');
      try {
        const start = random.integer(0, Math.ceil(writtenBytes / BLOCK_BYTES) - 1) * BLOCK_BYTES;
        const { buffer: block } = await file.read(Buffer.alloc(BLOCK_BYTES), 0, BLOCK_BYTES, start);
        if (!block.some(Boolean)) throw new Error(`${path} has only padding at ${start}`);
        const at = random.integer(0, block.findLastIndex(Boolean));
        await file.write(Buffer.of(block[at]! ^ (1 << random.integer(0, 7))), 0, 1, start + at);
        await file.datasync();
        return `byte ${start + at}`;
      } finally {
        await file.close();
      }
    });
  }

  truncateFile(random: SeededRandom): Promise<string> {
    return this.damage(random, async (path, writtenBytes) => {
      const length = random.integer(0, writtenBytes - 1);
      await truncate(path, length);
      return `cut to ${length} bytes`;
    });
  }

  /** Picks a file that holds much more often than one that holds little. */
  private async damage(
    random: SeededRandom,
    harm: (path: string, writtenBytes: number) => Promise<string>,
  ): Promise<string> {
    const names = await readdir(this.dataDir, { recursive: true });
    const lots: { path: string; writtenBytes: number }[] = [];
    for (const name of names.filter((name) =>
      /^(manifest\.\d|\d+\.(segment|archive))$/.test(basename(name)),
    )) {
      const path = join(this.dataDir, name);
      const { size, blocks } = await stat(path);
      const writtenBytes = Math.min(size, blocks * 512);
      const count = Math.min(8, Math.ceil(writtenBytes / 2 ** 17));
      lots.push(...Array.from({ length: count }, () => ({ path, writtenBytes })));
    }
    const { path, writtenBytes } = random.pick(lots);
    return `${basename(path)} ${await harm(path, writtenBytes)}`;
  }

  private async mount(): Promise<void> {
    await run('mount', '-o', 'loop,noinit_itable', this.image, this.mountPoint);
  }
}
