/** Passed in, so that a simulation can repeat a run. Not for secrets. */
export interface Random {
  /** A number from 0 up to, but not including, 1. */
  next(): number;
}

export const systemRandom: Random = { next: () => Math.random() };

/** Twelve hexadecimal digits, to tell one process or disk from all others. */
export function randomName(random: Random): string {
  const half = (): string =>
    Math.floor(random.next() * 2 ** 24)
      .toString(16)
      .padStart(6, '0');
  return half() + half();
}
