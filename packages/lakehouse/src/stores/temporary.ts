import { randomUUID } from 'node:crypto';

// A file system's store writes under a temporary name, and then renames. Engines pass over names that start with
// a dot. All lie in the store's root, where one look finds those that a crash has left.

/** Removing one that is still in use only fails its write. */
export const ABANDONED_AFTER_MS = 10 * 60_000;

export function temporaryName(): string {
  return `.geminga-${randomUUID()}.tmp`;
}

export function isTemporary(name: string): boolean {
  return /^\.geminga-[0-9a-f-]{36}\.tmp$/.test(name);
}
