import { counter, gauge, Histogram, histogram, LATENCY_BOUNDS_MS, type Report } from '@geminga/runtime';

/* The names are controller-runtime's, so that dashboards for other operators work. */
const RECONCILES = counter('controller_runtime_reconcile_total', 'Reconciliations, by their result');
const ERRORS = counter('controller_runtime_reconcile_errors_total', 'Reconciliations that ended in an error');
const DURATIONS = histogram('controller_runtime_reconcile_time_seconds', 'How long a reconciliation takes');
const WORKERS = gauge('controller_runtime_active_workers', 'Reconciliations under way');
const DEPTH = gauge('workqueue_depth', 'Resources that wait for their turn');

export type Result = 'success' | 'requeue_after' | 'requeue' | 'error';

export class QueueMeters {
  private readonly counts: Record<Result, number> = { success: 0, requeue_after: 0, requeue: 0, error: 0 };
  private readonly durations = new Histogram(LATENCY_BOUNDS_MS.filter((ms) => ms >= 5 && ms <= 60_000));

  count(result: Result, durationMs: number): void {
    this.counts[result]++;
    this.durations.observe(durationMs);
  }

  /** `depth` is undefined for a queue that is not being worked off. */
  report(report: Report, controller: string, runningCount: number, depth: number | undefined): void {
    for (const [result, count] of Object.entries(this.counts))
      report.add(RECONCILES, count, { controller, result });
    report.add(ERRORS, this.counts.error, { controller });
    report.addHistogram(DURATIONS, this.durations, { controller });
    report.add(WORKERS, runningCount, { controller });
    if (depth === undefined) report.declare(DEPTH);
    else report.add(DEPTH, depth, { name: controller, controller });
  }
}
