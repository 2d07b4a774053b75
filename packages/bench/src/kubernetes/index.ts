export * from './commands.ts';
export * from './release.ts';
export * from './write-counter.ts';
