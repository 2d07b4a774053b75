import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Needs no root, and leaves other people's files alone. One that has gone meanwhile is no failure. */
export async function evictFromPageCache(directory: string): Promise<void> {
  const evict = ['dd', 'if={}', 'iflag=nocache', 'count=0', 'status=none'];
  await promisify(execFile)('find', [
    directory,
    '-ignore_readdir_race',
    '-type',
    'f',
    '-size',
    '+64k',
    '-exec',
    ...evict,
    ';',
  ]);
}
