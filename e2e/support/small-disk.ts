import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Mounts a file system of that size in memory, and returns what unmounts it. */
export function mountSmallDisk(directory: string, bytes: number): () => void {
  mkdirSync(directory, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${bytes}`, 'geminga-test', directory], { stdio: 'pipe' });
  return () => void execFileSync('umount', ['--lazy', directory]);
}

/** A suite that mounts file systems. Without the right to, it is skipped, or fails if CI=true. */
export function describeWithMounts(name: string, suite: () => void): void {
  const directory = mkdtempSync(join(tmpdir(), 'geminga-mount-'));
  try {
    mountSmallDisk(directory, 4096)();
  } catch (cause) {
    const reason = `"${name}" needs the right to mount a tmpfs: run it as root, or under "unshare -rm"`;
    if (process.env.CI === 'true') return test(name, () => Promise.reject(new Error(reason, { cause })));
    process.stderr.write(`SKIPPED ${reason}\n`);
    return test.skip(name, () => undefined);
  } finally {
    rmdirSync(directory);
  }
  describe(name, suite);
}
