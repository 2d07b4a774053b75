import type { BookieDirectory, KnownBookie } from '@geminga/ledger';
import { GemingaError } from '@geminga/protocol';

/** No ledger has this id, so a bookie answers for it without its disk. */
const NO_LEDGER = 0;

type Listed = [id: string, KnownBookie][];

/** By their own reports, whether or not this broker can reach them. */
export function activeBookies(bookies: BookieDirectory): { running: Listed; writable: Listed } {
  const running = [...bookies.all()].filter(([, { state, live }]) => state === 'active' && live);
  return { running, writable: running.filter(([, { live }]) => live?.writable) };
}

/**
 * Resolves once `needed` writable bookies have answered, and otherwise says why too few did. It calls them
 * because a link is made on first use, and counts as sound until then.
 */
export async function checkBookies(bookies: BookieDirectory, needed: number): Promise<void> {
  const { running, writable } = activeBookies(bookies);
  let answered = 0;
  let failure: string | undefined;
  await new Promise<void>((resolve) => {
    const calls = writable.map(async ([id]) => {
      try {
        await bookies.connect(id).holdings([NO_LEDGER]);
        if (bookies.all().get(id)?.isReachable && ++answered === needed) resolve();
      } catch (error) {
        failure ??= GemingaError.from(error).message;
      }
    });
    void Promise.all(calls).then(() => resolve());
  });
  if (answered >= needed) return;
  const need = `writes need ${needed} writable ${needed === 1 ? 'bookie' : 'bookies'}`;
  const have = `there ${answered === 1 ? 'is' : 'are'} ${answered}`;
  const full = running.length - writable.length;
  const cause = failure ?? (full > 0 ? `the disk is full on ${full} of ${running.length}` : undefined);
  throw new GemingaError('Unavailable', `${need}, and ${have}${cause === undefined ? '' : `: ${cause}`}`);
}
