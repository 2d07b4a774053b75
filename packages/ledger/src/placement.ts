import { bookieRecords } from '@geminga/bookie';
import type { Condition } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import type { Clock, Random } from '@geminga/runtime';
import { type BookieDirectory, isInService, isSuperseded, type KnownBookie } from './bookies.ts';
import { type LedgerKind, type Quorums, VACANCY } from './records.ts';

/** How long a bookie that failed or lagged is chosen last. */
const SUSPICION_MS = 5000;
/** No bookie weighs more than this many times the median, or a large new one would get every ledger. */
const WEIGHT_RATIO_MAX = 4;

type Candidate = readonly [id: string, bookie: KnownBookie];

/** Who is to leave an ensemble, and who may join it. */
export interface Reshuffle {
  readonly kind: LedgerKind;
  readonly isLeaving: (bookieId: string) => boolean;
  readonly shunned?: ReadonlySet<string>;
  readonly random?: Random;
}

/** Chooses bookies: healthy ones first, then from the zones least used, then at random by free space. */
export class Placement {
  private readonly suspectedAtMs = new Map<string, number>();

  constructor(
    private readonly bookies: BookieDirectory,
    private readonly clock: Clock,
    private readonly random: Random,
  ) {}

  suspect(bookieId: string): void {
    this.suspectedAtMs.set(bookieId, this.clock.monotonic());
  }

  isSuspect(bookieId: string): boolean {
    const atMs = this.suspectedAtMs.get(bookieId);
    if (atMs === undefined) return false;
    if (this.clock.monotonic() - atMs < SUSPICION_MS) return true;
    this.suspectedAtMs.delete(bookieId);
    return false;
  }

  /** Throws, saying why, unless an ack quorum of bookies could take a ledger. */
  check({ ack }: Quorums, kind: LedgerKind): void {
    const usable = this.usable(kind).length;
    if (usable >= ack) return;
    const running = this.usable('state').length;
    if (running < ack) throw tooFewBookies(ack, running);
    throw new GemingaError(
      'StorageFull',
      `the disk is full on ${running - usable} of ${running} bookies; ` +
        'publishing resumes once messages are acknowledged or space is freed',
    );
  }

  /** Whether a new ledger would get all its replicas, on bookies that give no cause for doubt. */
  hasHealthyEnsemble({ write }: Quorums, kind: LedgerKind): boolean {
    return this.usable(kind).filter(([id]) => !this.isSuspect(id)).length >= write;
  }

  areInService(bookieIds: readonly string[]): boolean {
    const all = this.bookies.all();
    return bookieIds.every((id) => isInService(all.get(id)));
  }

  /** The ensemble for a new ledger. */
  place(quorums: Quorums, kind: LedgerKind): string[] {
    this.check(quorums, kind);
    const all = this.bookies.all();
    const active = [...all].filter(([id, bookie]) => mayBeNamed(bookie) && !isSuperseded(all, id));
    const usable = this.usable(kind);
    const healthy = usable.filter(([id]) => !this.isSuspect(id));
    const size = Math.max(quorums.write, Math.min(quorums.ensemble, healthy.length));
    const ensemble = Array.from({ length: size }, () => VACANCY);
    // One that is away is better than a vacancy: it takes entries from the moment that it returns.
    for (const candidates of [healthy, usable, active.filter(([, { live }]) => live), active]) {
      this.fill(ensemble, (id) => id === VACANCY, candidates, this.random);
    }
    return ensemble;
  }

  /** Puts spares in the places of those who are leaving, as far as there are any. */
  replace(
    ensemble: readonly string[],
    { kind, isLeaving, shunned, random = this.random }: Reshuffle,
  ): string[] {
    const spares = this.usable(kind).filter(([id]) => !ensemble.includes(id) && !shunned?.has(id));
    const next = [...ensemble];
    const isOpen = (id: string): boolean => ensemble.includes(id) && (id === VACANCY || isLeaving(id));
    for (const candidates of [spares.filter(([id]) => !this.isSuspect(id)), spares]) {
      this.fill(next, isOpen, candidates, random);
    }
    return next;
  }

  /** Replaces those who are leaving, and drops the rest of them if that leaves a write quorum. */
  reshuffle(ensemble: readonly string[], quorums: Quorums, reshuffle: Reshuffle): string[] {
    const next = this.replace(ensemble, reshuffle);
    let excess = next.length - quorums.write;
    return next.filter((id) => !(ensemble.includes(id) && reshuffle.isLeaving(id) && excess-- > 0));
  }

  /**
   * For any change that names more bookies. The directory can lag, and a transaction land late: without these,
   * one could be let go meanwhile, because no ledger named it yet.
   */
  stillActive(bookieIds: readonly string[]): Condition[] {
    const all = this.bookies.all();
    return bookieIds.flatMap((id) => {
      if (id === VACANCY) return [];
      const bookie = all.get(id);
      if (!bookie || !mayBeNamed(bookie))
        throw new GemingaError('Unavailable', `bookie ${id} has left service`);
      return bookie.revision === undefined ? [] : [bookieRecords.at(id, bookie.revision)];
    });
  }

  private usable(kind: LedgerKind): Candidate[] {
    return [...this.bookies.all()].filter(
      ([, bookie]) =>
        isInService(bookie) &&
        mayBeNamed(bookie) &&
        bookie.isReachable &&
        (bookie.live?.writable === true || kind === 'state'),
    );
  }

  private fill(
    ensemble: string[],
    isOpen: (id: string) => boolean,
    candidates: readonly Candidate[],
    random: Random,
  ): void {
    const all = this.bookies.all();
    for (const [slot, holder] of ensemble.entries()) {
      if (!isOpen(holder)) continue;
      const zones = ensemble.map((id) => (isOpen(id) ? undefined : all.get(id)?.zone));
      // Neighbours share write sets, so they break a tie.
      const neighbours = [zones.at(slot - 1), zones[(slot + 1) % zones.length]];
      const crowding = ([, { zone }]: Candidate): number =>
        zones.filter((other) => other === zone).length + (neighbours.includes(zone) ? 0.5 : 0);
      const free = candidates.filter(([id]) => !ensemble.includes(id));
      const least = Math.min(...free.map(crowding));
      ensemble[slot] =
        pickByFreeSpace(
          free.filter((each) => crowding(each) === least),
          random,
        ) ?? holder;
    }
  }
}

export function tooFewBookies(needed: number, available: number, cause?: GemingaError): GemingaError {
  return new GemingaError(
    'Unavailable',
    `${needed} ${needed === 1 ? 'bookie is' : 'bookies are'} needed to confirm a write, ` +
      `and ${available} ${available === 1 ? 'is' : 'are'} available${cause ? `: ${cause.message}` : ''}`,
    { cause },
  );
}

function mayBeNamed({ state, writtenOff }: KnownBookie): boolean {
  return state === 'active' && !writtenOff;
}

function pickByFreeSpace(candidates: readonly Candidate[], random: Random): string | undefined {
  if (candidates.length <= 1) return candidates[0]?.[0];
  const freeBytes = candidates.map(([, { live }]) => Math.max(1, live?.freeBytes ?? 0));
  const median = freeBytes.toSorted((a, b) => a - b)[freeBytes.length >> 1] ?? 1;
  const weights = freeBytes.map((bytes) => Math.min(bytes, WEIGHT_RATIO_MAX * median));
  let point = random.next() * weights.reduce((sum, weight) => sum + weight);
  // Rounding can leave the point past the end, where -1 picks the last.
  return candidates.at(weights.findIndex((weight) => (point -= weight) < 0))?.[0];
}
