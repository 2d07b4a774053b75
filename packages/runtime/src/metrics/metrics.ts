import type { Logger } from '../logger.ts';
import type { Histogram } from './histogram.ts';

export type Labels = Readonly<Record<string, string>>;

export interface Metric<Type extends 'counter' | 'gauge' | 'histogram' = 'counter' | 'gauge' | 'histogram'> {
  readonly type: Type;
  readonly name: string;
  readonly help: string;
}

export function counter(name: string, help: string): Metric<'counter'> {
  return { type: 'counter', name, help };
}

export function gauge(name: string, help: string): Metric<'gauge'> {
  return { type: 'gauge', name, help };
}

export function histogram(name: string, help: string): Metric<'histogram'> {
  return { type: 'histogram', name, help };
}

export interface Sample {
  readonly metricName: string;
  readonly labels: Labels;
  readonly value: number;
}

/** The values of one scrape. */
export class Report {
  readonly families = new Map<string, { readonly metric: Metric; readonly samples: Sample[] }>();

  /** Has the metric's name and type shown even if it gets no value. */
  declare(metric: Metric): Sample[] {
    let family = this.families.get(metric.name);
    if (!family) this.families.set(metric.name, (family = { metric, samples: [] }));
    return family.samples;
  }

  add(metric: Metric<'counter' | 'gauge'>, value: number, labels: Labels = {}): void {
    this.declare(metric).push({ metricName: metric.name, labels, value });
  }

  addHistogram(
    metric: Metric<'histogram'>,
    { boundsMs, counts, sumMs }: Histogram,
    labels: Labels = {},
  ): void {
    const samples = this.declare(metric);
    let total = 0;
    counts.forEach((count, index) => {
      const boundMs = boundsMs[index];
      const le = boundMs === undefined ? '+Inf' : String(boundMs / 1000);
      samples.push({
        metricName: `${metric.name}_bucket`,
        labels: { ...labels, le },
        value: (total += count),
      });
    });
    samples.push({ metricName: `${metric.name}_sum`, labels, value: sumMs / 1000 });
    samples.push({ metricName: `${metric.name}_count`, labels, value: total });
  }

  /** The sum of the samples that have this name and these labels, or undefined if there is none. */
  sumOf(name: string, labels: Labels = {}): number | undefined {
    const wanted = Object.entries(labels);
    const found = [...this.families.values()]
      .flatMap(({ samples }) => samples)
      .filter(
        (each) => each.metricName === name && wanted.every(([key, value]) => each.labels[key] === value),
      );
    return found.length > 0 ? found.reduce((sum, { value }) => sum + value, 0) : undefined;
  }
}

/** It must not wait for what may hang, such as the metadata store: the whole scrape would. */
export type Collector = (report: Report) => void | Promise<void>;

const FAILURES = counter(
  'geminga_metrics_failures_total',
  'Times that a part of a scrape failed and was left out',
);

/** A process's metrics. Its parts keep plain numbers and histograms, and are asked for them only at a scrape. */
export class Metrics {
  private readonly collectors = new Set<Collector>();
  private failureCount = 0;

  constructor(private readonly logger?: Logger) {}

  register(collector: Collector): { close(): void } {
    this.collectors.add(collector);
    return { close: () => void this.collectors.delete(collector) };
  }

  async collect(): Promise<Report> {
    const report = new Report();
    await Promise.all(
      [...this.collectors].map(async (collector) => {
        try {
          await collector(report);
        } catch (error) {
          this.failureCount++;
          this.logger?.warn({ err: error }, 'some metrics could not be collected');
        }
      }),
    );
    report.add(FAILURES, this.failureCount);
    return report;
  }
}
