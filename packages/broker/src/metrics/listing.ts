import type { Labels, Metric } from '@geminga/runtime';
import { Top } from './top.ts';

/** A newcomer must be this far ahead of one that is listed. Each change of the list costs `rate()` a sample. */
const ADVANTAGE = 2;
/** One that is listed keeps the credit of its best score, which halves in this time. So bursts do not churn the list. */
const HALF_LIFE_MS = 5 * 60_000;

export interface Row {
  readonly topic: { readonly full: string; readonly tenant: string; readonly namespace: string };
}

export type Column<Of, Type extends 'counter' | 'gauge' = 'gauge'> = readonly [
  Metric<Type>,
  (of: Of) => number,
];

/** Topics, subscriptions or replicators, as series. */
export interface Kind<Of extends Row> {
  readonly name: string;
  /** Tells it from the others of its topic. */
  readonly nameOf: (row: Of) => string;
  /** Those that are left out are summed, but only within a group. There must be few groups. */
  readonly groupOf?: (row: Of) => string;
  /** Those besides `namespace` and `topic`. Without a row, they are for the rest of a group. */
  readonly labelsOf: (row: Of | undefined, group: string) => Labels;
  /** The ways to matter. Each gets an equal share of the list. */
  readonly scores: readonly ((row: Of) => number)[];
  readonly sums: readonly Column<Of>[];
  /** For the rest, this one is the highest. */
  readonly age: Column<Of>;
}

export interface Rest {
  readonly count: number;
  /** One for each of the kind's `sums`. */
  readonly sums: readonly number[];
  readonly age: number;
}

export interface Listing<Of> {
  readonly listed: readonly Of[];
  readonly rests: ReadonlyMap<string, Rest>;
}

/** The scores of those that are listed, by topic and name. */
type Credits = Map<string, Map<string, readonly number[]>>;

interface Group<Of> {
  count: number;
  readonly sums: Float64Array;
  readonly oldest: Top<Of>;
}

/** One choice of the rows that get series of their own. It keeps only those that may, however many it is offered. */
export class Selection<Of extends Row> {
  private readonly tops: Top<Of>[];
  private readonly incumbents: Of[] = [];
  private readonly fillers: Of[] = [];
  private readonly groups = new Map<string, Group<Of>>();
  private readonly earlier: Credits | undefined;
  private readonly fading: number;
  private credits: Credits | undefined;

  constructor(
    private readonly kind: Kind<Of>,
    private readonly countMax: number,
    private readonly atMs: number,
    previous?: Selection<Of>,
  ) {
    this.tops = kind.scores.map(() => new Top(countMax));
    this.earlier = previous?.credits;
    this.fading = 0.5 ** ((atMs - (previous?.atMs ?? atMs)) / HALF_LIFE_MS);
  }

  offer(row: Of): void {
    const { kind, tops } = this;
    const credit = this.creditOf(row);
    for (let index = 0; index < tops.length; index++)
      tops[index]?.offer(row, this.scoreOf(row, index, credit));
    if (credit) this.incumbents.push(row);
    else if (this.fillers.length < this.countMax) this.fillers.push(row);
    const group = this.groupOf(row);
    group.oldest.offer(row, kind.age[1](row));
    this.count(group, row, 1);
  }

  /** Once all have been offered. */
  choose(): Of[] {
    const lines = this.tops.splice(0).map(({ items }) => items);
    const inTurns = Array.from({ length: this.countMax }, (_, rank) =>
      lines.flatMap((line) => line[rank] ?? []),
    );
    const candidates = [...inTurns.flat(), ...this.incumbents.splice(0), ...this.fillers.splice(0)];
    const credits: Credits = (this.credits = new Map<string, Map<string, readonly number[]>>());
    const listed: Of[] = [];
    for (const row of candidates) {
      if (listed.length === this.countMax) break;
      const ofTopic = credits.get(row.topic.full) ?? new Map<string, readonly number[]>();
      // One that was made anew during the walk can be offered twice, and Prometheus refuses a series that repeats.
      if (ofTopic.has(this.kind.nameOf(row))) continue;
      const credit = this.creditOf(row) ?? [];
      const scores = this.kind.scores.map((_, index) => this.scoreOf(row, index, credit));
      credits.set(row.topic.full, ofTopic.set(this.kind.nameOf(row), scores));
      this.count(this.groupOf(row), row, -1);
      listed.push(row);
    }
    return listed;
  }

  /** After `choose`, and after any age was corrected. */
  finish(listed: readonly Of[]): Listing<Of> {
    const isListed = new Set(listed);
    const rests = new Map<string, Rest>();
    for (const [name, { count, sums, oldest }] of this.groups) {
      const ages = oldest.items.filter((row) => !isListed.has(row)).map(this.kind.age[1]);
      // What is left of a sum of rates, once the listed ones are taken out again, can be a rounding error.
      const rounded = Array.from(sums, (sum) => Math.max(0, Math.round(sum * 1000) / 1000));
      if (count > 0) rests.set(name, { count, sums: rounded, age: Math.max(0, ...ages) });
    }
    this.groups.clear();
    return { listed, rests };
  }

  private creditOf(row: Of): readonly number[] | undefined {
    return this.earlier?.get(row.topic.full)?.get(this.kind.nameOf(row));
  }

  private scoreOf(row: Of, index: number, credit: readonly number[] | undefined): number {
    const score = this.kind.scores[index]?.(row) ?? 0;
    return credit ? Math.max(ADVANTAGE * score, this.fading * (credit[index] ?? 0)) : score;
  }

  private groupOf(row: Of): Group<Of> {
    const name = this.kind.groupOf?.(row) ?? '';
    let group = this.groups.get(name);
    if (!group) {
      group = { count: 0, sums: new Float64Array(this.kind.sums.length), oldest: new Top(this.countMax + 1) };
      this.groups.set(name, group);
    }
    return group;
  }

  private count(group: Group<Of>, row: Of, sign: 1 | -1): void {
    const { sums } = this.kind;
    group.count += sign;
    for (let index = 0; index < sums.length; index++)
      group.sums[index] = (group.sums[index] as number) + sign * (sums[index] as Column<Of>)[1](row);
  }
}
