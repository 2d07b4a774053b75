import { join } from 'node:path';
import type { Disk } from '@geminga/runtime';

// A mark is an empty file whose name is the message: a name cannot be torn, and needs no block on a full disk.

/** What follows `prefix` in the names that start with it. */
export function marksAmong(names: readonly string[], prefix: string): string[] {
  return names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

export async function makeMark(disk: Disk, directory: string, name: string): Promise<void> {
  await (await disk.open(join(directory, name), { create: true })).close();
  await disk.syncDirectory(directory);
}
