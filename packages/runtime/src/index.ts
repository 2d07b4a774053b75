export * from './byte-budget.ts';
export * from './clock.ts';
export * from './disk.ts';
export * from './invariant.ts';
export * from './logger.ts';
export * from './node-disk.ts';
export * from './serial-queue.ts';
