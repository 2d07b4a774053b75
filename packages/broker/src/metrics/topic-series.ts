import { gauge, type Labels, type Report } from '@geminga/runtime';
import type { SeriesMeter, Totals } from '@geminga/topic';
import { OTHER, REPLICATORS, SUBSCRIPTION_COUNTERS, SUBSCRIPTIONS, TOPIC_COUNTERS, TOPICS } from './kinds.ts';
import type { Kind, Listing, Row } from './listing.ts';
import { SeriesCounters } from './series-counters.ts';
import type { Survey } from './surveyor.ts';

const UNLISTED = gauge(
  'geminga_metrics_unlisted',
  'How many have no series of their own, and are summed as "other"',
);

/** Turns a survey into the series of topics, subscriptions and replicators. Counters are read afresh. */
export class TopicSeries {
  private readonly ofTopics: SeriesCounters;
  private readonly ofSubscriptions: SeriesCounters;

  constructor(
    private readonly cluster: string,
    totals: Totals,
    listedMax: number,
  ) {
    this.ofTopics = new SeriesCounters(TOPIC_COUNTERS, totals, 2 * listedMax);
    this.ofSubscriptions = new SeriesCounters(SUBSCRIPTION_COUNTERS, totals, 2 * listedMax);
  }

  report(report: Report, { topics, subscriptions, replicators }: Survey): void {
    this.addCounters(report, TOPICS, topics, this.ofTopics);
    this.addGauges(report, TOPICS, topics);
    this.addCounters(report, SUBSCRIPTIONS, subscriptions, this.ofSubscriptions);
    this.addGauges(report, SUBSCRIPTIONS, subscriptions);
    this.addGauges(report, REPLICATORS, replicators);
  }

  private addGauges<Of extends Row>(report: Report, kind: Kind<Of>, { listed, rests }: Listing<Of>): void {
    const columns = [...kind.sums, kind.age];
    for (const [metric] of columns) report.declare(metric);
    for (const row of listed) {
      const labels = this.labelsOf(kind, row, kind.groupOf?.(row));
      for (const [metric, of] of columns) report.add(metric, of(row), labels);
    }
    let unlisted = 0;
    for (const [group, { count, sums, age }] of rests) {
      const labels = this.labelsOf(kind, undefined, group);
      columns.forEach(([metric], index) => report.add(metric, sums[index] ?? age, labels));
      unlisted += count;
    }
    report.add(UNLISTED, unlisted, { cluster: this.cluster, kind: kind.name });
  }

  private addCounters<Of extends Row & { readonly meter: SeriesMeter }>(
    report: Report,
    kind: Kind<Of>,
    { listed, rests }: Listing<Of>,
    counters: SeriesCounters,
  ): void {
    const values = counters.read(
      new Map(listed.map((row) => [JSON.stringify([row.topic.full, kind.nameOf(row)]), row.meter])),
    );
    const add = (counts: readonly number[], row: Of | undefined): void => {
      const labels = this.labelsOf(kind, row);
      counters.columns.forEach(({ metric }, index) => report.add(metric, counts[index] ?? 0, labels));
    };
    for (const { metric } of counters.columns) report.declare(metric);
    values.listed.forEach((counts, index) => add(counts, listed[index]));
    if (rests.size > 0 || values.rest.some((count) => count > 0)) add(values.rest, undefined);
  }

  private labelsOf<Of extends Row>(kind: Kind<Of>, row: Of | undefined, group = ''): Labels {
    const namespace = row ? `${row.topic.tenant}/${row.topic.namespace}` : OTHER;
    return {
      cluster: this.cluster,
      namespace,
      topic: row?.topic.full ?? OTHER,
      ...kind.labelsOf(row, group),
    };
  }
}
