import type { Summary } from '../statistics.ts';

export interface Target {
  readonly bound: 'at least' | 'at most';
  readonly limit: number;
  /** The limit is a multiple of the baseline, and not in the row's unit. */
  readonly relative?: true;
  /** Every round has to meet it, and not just the median. */
  readonly everyRound?: true;
}

/** Median CPU time for each message. */
export interface Cost {
  readonly serverUs: number;
  readonly generatorUs: number;
}

export interface Row {
  readonly name: string;
  readonly unit: 'MB/s' | 'msg/s' | 'µs' | 'ms' | 's' | 'MB' | 'writes' | 'B/B' | '%';
  readonly figure: Summary;
  readonly cost?: Cost | undefined;
  /** Without a figure, the name says why there is none. */
  readonly baseline?: { readonly name: string; readonly figure?: Summary };
  readonly target?: Target;
}

export interface Verdict {
  readonly isMet: boolean;
  /** How many rounds would have met the target, each against the baseline of its own round. */
  readonly roundsMet: number;
}

/** Undefined without a target, or without the baseline that the target needs. */
export function verdictOf({ figure, baseline, target }: Row): Verdict | undefined {
  if (!target || (target.relative && !baseline?.figure)) return undefined;
  const against = target.relative ? baseline?.figure : undefined;
  const meets = (value: number, multiple = 1): boolean =>
    target.bound === 'at least' ? value >= target.limit * multiple : value <= target.limit * multiple;
  const roundsMet = figure.samples.filter((sample, round) => meets(sample, against?.samples[round])).length;
  return {
    isMet: target.everyRound ? roundsMet === figure.samples.length : meets(figure.median, against?.median),
    roundsMet,
  };
}
