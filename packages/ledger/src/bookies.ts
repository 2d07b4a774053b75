import type { BookieApi, BookieRecord, BookieStatus, LiveBookie } from '@geminga/bookie';
import { GemingaError, quote } from '@geminga/protocol';
import { Signal } from '@geminga/runtime';

const NO_DAMAGE: ReadonlyMap<string, number> = new Map();

export interface KnownBookie extends BookieRecord {
  /** What it last reported, or undefined while it is not registered. */
  readonly live: Omit<LiveBookie, 'grpcAddress'> | undefined;
  /** Registered, and this process's link to it is not known to be broken or backed up. */
  readonly isReachable: boolean;
  /** Of its record, if it has one. */
  readonly revision?: number;
  /** Differs each time that it registers. */
  readonly registration?: number | undefined;
}

/** The bookies that this process knows of. */
export interface BookieDirectory {
  /** By id, running or not. */
  all(): ReadonlyMap<string, KnownBookie>;
  /** Never throws: calls to a bookie that is gone fail instead. */
  connect(bookieId: string): BookieApi;
  /** A record or a registration has changed. */
  readonly changed: Signal;
}

export type LocalBookie = BookieApi & { status(): BookieStatus };

/** A directory of bookies that run in this process. */
export function localBookies(bookies: ReadonlyMap<string, LocalBookie>): BookieDirectory {
  const describe = (bookie: LocalBookie): KnownBookie => {
    const { writable, highestLedgerId, freeBytes, usedBytes, damageCount, damagedFileCount, scrubbedAtMs } =
      bookie.status();
    // A spread would take several times as long, and each topic's upkeep asks for this.
    const live = {
      writable,
      highestLedgerId,
      freeBytes,
      usedBytes,
      damageCount,
      damagedFileCount,
      scrubbedAtMs,
      refusesAppends: false,
    };
    return { address: 'local', zone: '', state: 'active', live, isReachable: true };
  };
  return {
    all() {
      const known = new Map<string, KnownBookie>();
      for (const [id, bookie] of bookies) known.set(id, describe(bookie));
      return known;
    },
    connect: (id) => bookies.get(id) ?? unreachable(id),
    changed: new Signal(),
  };
}

export function unreachable(bookieId: string): BookieApi {
  const fail = (): Promise<never> =>
    Promise.reject(new GemingaError('Unavailable', `bookie ${quote(bookieId)} is not running`));
  return { append: fail, read: fail, fence: fail, holdings: fail, deleteLedgers: fail, census: fail };
}

export function isInService(bookie: KnownBookie | undefined): boolean {
  return bookie?.state === 'active' && bookie.live !== undefined;
}

/** Of those among these bookies that run and have ever found damage, how often they have. */
export function damageCountsOf(
  bookies: BookieDirectory,
  bookieIds: readonly string[],
): ReadonlyMap<string, number> {
  const all = bookies.all();
  const countOf = (id: string): number => all.get(id)?.live?.damageCount ?? 0;
  const damaged = bookieIds.filter((id) => countOf(id) > 0);
  return damaged.length === 0 ? NO_DAMAGE : new Map(damaged.map((id) => [id, countOf(id)]));
}

/** Whether it is away and another runs at its address, as happens when a disk is wiped. */
export function isSuperseded(all: ReadonlyMap<string, KnownBookie>, bookieId: string): boolean {
  const bookie = all.get(bookieId);
  if (!bookie || bookie.live) return false;
  return [...all.values()].some(({ address, live }) => live && address === bookie.address);
}
