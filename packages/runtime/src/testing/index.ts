export * from './fuzz.ts';
export * from './manual-clock.ts';
export * from './mutator.ts';
export * from './seeded-random.ts';
export * from './simulated-disk.ts';
export { SECTOR_BYTES } from './simulated-file.ts';
