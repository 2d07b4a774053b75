import { counter, Histogram, histogram, type Report } from '@geminga/runtime';
import { IO_BOUNDS_MS } from '../meters.ts';

const DURATIONS = histogram(
  'geminga_ledger_write_duration_seconds',
  'From sending a run of entries to a bookie to hearing that it is synced',
);
const FAILURES = counter(
  'geminga_ledger_write_failures_total',
  'Runs that a bookie refused or did not answer',
);

export interface WriteMeter {
  readonly durations: Histogram;
  failures: number;
}

/** How each bookie answers this process's appends. By address, which outlasts a wiped disk and names the pod. */
export class WriteMeters {
  private readonly byAddress = new Map<string, WriteMeter & { readonly links: Set<object> }>();

  join(address: string, link: object): WriteMeter {
    const meter = this.byAddress.get(address) ?? {
      durations: new Histogram(IO_BOUNDS_MS),
      failures: 0,
      links: new Set(),
    };
    this.byAddress.set(address, meter);
    meter.links.add(link);
    return meter;
  }

  /** An address is forgotten with its last link. */
  leave(address: string, link: object): void {
    const links = this.byAddress.get(address)?.links;
    if (links?.delete(link) && links.size === 0) this.byAddress.delete(address);
  }

  report(report: Report): void {
    report.declare(DURATIONS);
    report.declare(FAILURES);
    for (const [bookie, { durations, failures }] of this.byAddress) {
      report.addHistogram(DURATIONS, durations, { bookie });
      report.add(FAILURES, failures, { bookie });
    }
  }
}
