export * from './batch-mask.ts';
export * from './entry-run.ts';
export * from './entry.ts';
export * from './errors.ts';
export * from './murmur3.ts';
export * from './names.ts';
export * from './proto-reader.ts';
export * from './proto-writer.ts';
