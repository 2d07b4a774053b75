export * from './load.ts';
export * from './types.ts';
export * from './yaml-text.ts';
