export { COMPRESSIONS, loadCodec, UNCOMPRESSED_BYTES_MAX } from './compression.ts';
export type { Codec, Compression } from './compression.ts';
export * from './message.ts';
export * from './open-entry.ts';
export * from './seal-entry.ts';
