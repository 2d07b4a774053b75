export * from './json.ts';
export type * from './methods.ts';
export * from './service.ts';
export type * from './types.ts';
