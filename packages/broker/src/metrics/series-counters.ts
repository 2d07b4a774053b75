import type { Metric } from '@geminga/runtime';
import type { SeriesMeter, Totals } from '@geminga/topic';

export interface CounterColumn {
  readonly metric: Metric<'counter'>;
  readonly of: (meter: SeriesMeter) => number;
  /** The same over all meters that there have been. */
  readonly total: (totals: Totals) => number;
}

interface Series {
  /** Undefined while it is not listed. */
  meter: SeriesMeter | undefined;
  /** What `meter` said last. */
  read: readonly number[];
  values: readonly number[];
}

/**
 * Shares a broker's totals out among the listed series and the rest. Each message adds to exactly one of them,
 * and none ever falls, though meters start again with each load and the list changes.
 */
export class SeriesCounters {
  /** Those that were listed longest ago come first. */
  private readonly byKey = new Map<string, Series>();
  private attributed: readonly number[];
  private serialAtLastRead = 0;

  constructor(
    readonly columns: readonly CounterColumn[],
    private readonly totals: Totals,
    /** How many series are remembered, so that one that comes back goes on where it was. */
    private readonly seriesMax: number,
  ) {
    this.attributed = columns.map(() => 0);
  }

  /** The values of those that are listed now, in their order, and of the rest. */
  read(listed: ReadonlyMap<string, SeriesMeter>): { listed: (readonly number[])[]; rest: number[] } {
    const { byKey, columns, totals } = this;
    for (const [key, series] of byKey) if (!listed.has(key)) series.meter = undefined;
    const values = [...listed].map(([key, meter]) => this.follow(key, meter));
    for (const key of byKey.keys()) if (byKey.size > this.seriesMax) byKey.delete(key);
    this.serialAtLastRead = totals.serial;
    return {
      listed: values,
      rest: columns.map(({ total }, index) => total(totals) - (this.attributed[index] ?? 0)),
    };
  }

  private follow(key: string, meter: SeriesMeter): readonly number[] {
    const series = this.byKey.get(key) ?? { meter: undefined, read: [], values: [] };
    this.byKey.delete(key);
    this.byKey.set(key, series);
    if (series.meter !== meter) {
      this.catchUp(series);
      series.meter = meter;
      // What it had counted by an earlier scrape was given to the rest then.
      series.read = meter.serial > this.serialAtLastRead ? [] : this.columns.map(({ of }) => of(meter));
    }
    this.catchUp(series);
    return series.values;
  }

  private catchUp(series: Series): void {
    const { meter, read, values } = series;
    if (!meter) return;
    series.read = this.columns.map(({ of }) => of(meter));
    const growth = series.read.map((count, index) => count - (read[index] ?? 0));
    series.values = growth.map((count, index) => count + (values[index] ?? 0));
    this.attributed = growth.map((count, index) => count + (this.attributed[index] ?? 0));
  }
}
