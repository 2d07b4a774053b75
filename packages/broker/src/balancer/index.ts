export { type BalancerContext, startBalancer } from './balancer.ts';
export { mayTakeBundle } from './isolation.ts';
export { type LoadReportContext, startLoadReports } from './load-reports.ts';
export { BALANCING_DEFAULTS, type BalancingOptions } from './options.ts';
export { nodeProcess, type ProcessProbe } from './process-probe.ts';
export { type BundleLoad, type LoadRecord, loadRecords, type ProcessLoad } from './records.ts';
