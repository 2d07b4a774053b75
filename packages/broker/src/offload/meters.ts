import { counter, gauge, Histogram, histogram, LATENCY_BOUNDS_MS, type Report } from '@geminga/runtime';

const TABLES = gauge('geminga_offload_tables', 'Topics whose tables are assigned to this process');
const FAILING = gauge('geminga_offload_failing_tables', 'Those whose last round failed');
const COMMITS = counter('geminga_offload_commits_total', 'Commits that brought a table new entries');
const FAILURES = counter('geminga_offload_failures_total', 'Rounds that failed, other than by a takeover');
const ROUNDS = histogram('geminga_offload_round_duration_seconds', 'Rounds of committing or tidying a table');

export class TableMeter {
  commits = 0;
  failures = 0;
  readonly rounds = new Histogram(LATENCY_BOUNDS_MS.filter((ms) => ms >= 10));
}

/** What a committer has done. */
export class OffloadMeters {
  readonly main = new TableMeter();
  readonly upsert = new TableMeter();

  report(report: Report, tableCount: number, failingCount: number): void {
    report.add(TABLES, tableCount);
    report.add(FAILING, failingCount);
    for (const table of ['main', 'upsert'] as const) {
      report.add(COMMITS, this[table].commits, { table });
      report.add(FAILURES, this[table].failures, { table });
      report.addHistogram(ROUNDS, this[table].rounds, { table });
    }
  }
}
