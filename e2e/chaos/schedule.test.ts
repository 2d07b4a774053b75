import { BOOKIES, type Fault, type Kind, KINDS, schedule } from './schedule.ts';

function rounds(seed: number, count: number, kinds?: Kind[]): Fault[][] {
  const endless = schedule(seed, kinds);
  return Array.from({ length: count }, () => endless.next().value);
}

const SEEDS = Array.from({ length: 50 }, (_, index) => index + 1);

test('a seed gives one schedule, and another seed another', () => {
  expect(rounds(7, 20)).toEqual(rounds(7, 20));
  expect(rounds(7, 20)).not.toEqual(rounds(8, 20));
});

test('every kind of fault comes once before any comes again', () => {
  for (const seed of SEEDS) {
    const first = rounds(seed, KINDS.length).flat().slice(0, KINDS.length);
    expect(first.map(({ kind }) => kind).sort()).toEqual([...KINDS].sort());
  }
});

test('a power loss takes every bookie, and a partition has two sides', () => {
  for (const { kind, hosts, others } of SEEDS.flatMap((seed) => rounds(seed, 20).flat())) {
    expect(hosts).not.toEqual([]);
    if (kind === 'power-loss') expect(hosts).toEqual(expect.arrayContaining(BOOKIES));
    if (kind.endsWith('partition')) {
      expect(others).not.toEqual([]);
      expect(others!.filter((host) => hosts.includes(host))).toEqual([]);
    }
  }
});

test('damage moves to another bookie only after a wipe', () => {
  const everDamaged = new Set();
  let damaged: string | undefined;
  for (const { kind, hosts } of rounds(1, 200, ['bit-flip', 'truncation', 'wipe']).flat()) {
    expect(hosts).toEqual([(damaged ??= hosts[0])]);
    everDamaged.add(damaged);
    if (kind === 'wipe') damaged = undefined;
  }
  expect(everDamaged.size).toBe(BOOKIES.length);
});
