import { SeededRandom } from '@geminga/runtime/testing';

const named = (role: string, count: number) => Array.from({ length: count }, (_, i) => `${role}-${i + 1}`);
export const ETCDS = named('etcd', 3);
export const BOOKIES = named('bookie', 4);
export const BROKERS = named('broker', 3);
export const SERVERS = [...ETCDS, ...BOOKIES, ...BROKERS];
export const CLIENTS = 'clients';

export const KINDS = [
  'kill',
  'restart',
  'pause',
  'partition',
  'one-way-partition',
  'packet-loss',
  'etcd-quorum-loss',
  'clock-jump',
  'power-loss',
  'bit-flip',
  'truncation',
  'wipe',
  'moves',
] as const;
export type Kind = (typeof KINDS)[number];

/** These leave the processes alone, so they can overlap with any other fault on the same host. */
const OUTSIDE: readonly Kind[] = ['partition', 'one-way-partition', 'packet-loss', 'clock-jump'];
const CLOCK_JUMPS_SECONDS = [3, 60, 3600, 86_400, 40 * 86_400];

export interface Target {
  readonly hosts: readonly string[];
  /** The far side of a partition. One way only, it is these that `hosts` cannot hear. */
  readonly others?: readonly string[];
  /** Percent of packets, or seconds of a clock. */
  readonly amount?: number;
}

export interface Fault extends Target {
  readonly kind: Kind;
  readonly startMs: number;
  readonly durationMs: number;
  /** For the choices that depend on what the fault finds, such as which file to damage. */
  readonly seed: number;
}

/**
 * Endless rounds of overlapping faults. Kinds are dealt from a shuffled deck, so a short run meets them all.
 * Damage stays on one bookie until that has been wiped, since 3/3/2 promises to survive one bad disk at a time.
 */
export function* schedule(seed: number, kinds: readonly Kind[] = KINDS): Generator<Fault[], never> {
  const random = new SeededRandom(seed);
  let deck: Kind[] = [];
  let badDisk = random.pick(BOOKIES);
  for (;;) {
    const round: Fault[] = [];
    const postponed: Kind[] = [];
    const busy = new Set<string>();
    if (deck.length === 0) deck = shuffled(random, kinds);
    for (const kind of deck.splice(0, random.integer(2, 4))) {
      const target = aim(kind, random, badDisk);
      const needed = OUTSIDE.includes(kind) ? [] : target.hosts;
      if (needed.some((host) => busy.has(host))) {
        postponed.push(kind);
        continue;
      }
      for (const host of needed) busy.add(host);
      // Some end within a lease of 4 s, and some outlast it.
      const durationMs = random.integer(kind === 'etcd-quorum-loss' || kind === 'moves' ? 3000 : 200, 9000);
      round.push({
        kind,
        ...target,
        startMs: random.integer(0, 6000),
        durationMs,
        seed: random.integer(0, 2 ** 30),
      });
    }
    deck.unshift(...postponed);
    if (round.some(({ kind }) => kind === 'wipe')) badDisk = random.pick(BOOKIES);
    yield round;
  }
}

function aim(kind: Kind, random: SeededRandom, badDisk: string): Target {
  const some = (hosts: readonly string[], countMax: number) =>
    shuffled(random, hosts).slice(0, random.integer(1, countMax));
  const victims = () => random.pick([some(BROKERS, 1), some(BROKERS, 3), some(BOOKIES, 3), some(SERVERS, 4)]);
  switch (kind) {
    case 'kill':
    case 'restart':
    case 'pause':
      return { hosts: victims() };
    case 'partition':
    case 'one-way-partition': {
      const near = victims();
      const everyone = [...SERVERS, CLIENTS];
      const far = random.pick([
        everyone,
        SERVERS,
        [...ETCDS, ...BROKERS],
        [...BOOKIES, ...BROKERS],
        [...ETCDS, CLIENTS],
      ]);
      const [hosts, others] = shuffled(random, [near, far.filter((host) => !near.includes(host))]);
      return { hosts: hosts!, others: others! };
    }
    case 'packet-loss':
      return { hosts: some([...SERVERS, CLIENTS], 6), amount: random.pick([5, 15, 30, 50]) };
    case 'etcd-quorum-loss':
      return { hosts: shuffled(random, ETCDS).slice(0, random.integer(2, 3)) };
    case 'clock-jump':
      return {
        hosts: some([...BOOKIES, ...BROKERS], 5),
        amount: random.pick([-1, 1]) * random.pick(CLOCK_JUMPS_SECONDS),
      };
    case 'power-loss':
      return { hosts: random.chance(0.5) ? BOOKIES : [...BOOKIES, ...BROKERS] };
    case 'bit-flip':
    case 'truncation':
    case 'wipe':
      return { hosts: [badDisk] };
    case 'moves':
      return { hosts: [random.pick(BOOKIES)] };
  }
}

function shuffled<T>(random: SeededRandom, items: readonly T[]): T[] {
  const left = [...items];
  return items.map(() => left.splice(random.integer(0, left.length - 1), 1)[0]!);
}
