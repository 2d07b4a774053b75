export * from './perf/perf.ts';
export * from './perf/table.ts';
