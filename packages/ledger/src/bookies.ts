import type { BookieApi, BookieStatus } from '@geminga/bookie';
import { GemingaError, quote } from '@geminga/protocol';

/** The bookies that this process can reach. */
export interface BookieDirectory {
  /** The live bookies by id. */
  statuses(): ReadonlyMap<string, BookieStatus>;
  /** Never throws: calls to a bookie that is gone fail instead. */
  connect(bookieId: string): BookieApi;
}

export type LocalBookie = BookieApi & { status(): BookieStatus };

/** A directory of bookies that run in this process. */
export function localBookies(bookies: ReadonlyMap<string, LocalBookie>): BookieDirectory {
  return {
    statuses: () => new Map([...bookies].map(([id, bookie]) => [id, bookie.status()])),
    connect: (id) => bookies.get(id) ?? unreachable(id),
  };
}

function unreachable(bookieId: string): BookieApi {
  const fail = (): Promise<never> =>
    Promise.reject(new GemingaError('Unavailable', `bookie ${quote(bookieId)} is not running`));
  return { append: fail, read: fail, fence: fail, deleteLedgers: fail };
}
