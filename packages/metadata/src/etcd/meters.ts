import { counter, Histogram, histogram, LATENCY_BOUNDS_MS, type Report } from '@geminga/runtime';

const DURATIONS = histogram(
  'geminga_metadata_request_duration_seconds',
  'Requests to etcd, with their wait for a batch and whether or not they failed',
);
const FAILURES = counter('geminga_metadata_request_failures_total', 'Requests to etcd that failed');

export class RequestMeter {
  readonly durations = new Histogram(LATENCY_BOUNDS_MS.filter((ms) => ms <= 10_000));
  failures = 0;

  constructor(private readonly operation: 'read' | 'write') {}

  report(report: Report): void {
    const { operation } = this;
    report.addHistogram(DURATIONS, this.durations, { operation });
    report.add(FAILURES, this.failures, { operation });
  }
}
