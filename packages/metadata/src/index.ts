export * from './record.ts';
export * from './store.ts';
