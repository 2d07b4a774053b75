/*
 * An engine shows every file that has a committed instant in its name. So no two drafts may write under the same
 * instant, and each is reserved before any file is named for it.
 */
import { randomUUID } from 'node:crypto';
import type { TableOptions } from '../api.ts';
import { type Instant, instantAt, msOf, OWN_DIRECTORY } from './layout.ts';

const DIRECTORY = `${OWN_DIRECTORY}reserved/`;

/**
 * Reservations that the table has passed are swept. So this one is good only if the table is found, afterwards,
 * not to have passed `after`.
 */
export async function reserveInstant({ store, clock }: TableOptions, after: Instant): Promise<Instant> {
  const holder = Buffer.from(randomUUID());
  for (let ms = Math.max(clock.now(), msOf(after) + 1); ; ms++) {
    const instant = instantAt(ms);
    if (await store.create(DIRECTORY + instant, holder)) return instant;
  }
}

/** Only for one that no file was named for. */
export function releaseInstant({ store }: TableOptions, instant: Instant): Promise<void> {
  return store.delete([DIRECTORY + instant]);
}

export function isPassedReservation(path: string, newest: Instant): boolean {
  return path.startsWith(DIRECTORY) && path.slice(DIRECTORY.length) <= newest;
}
