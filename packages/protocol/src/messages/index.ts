export * from './chunk-assembler.ts';
export { CHUNKED_BYTES_MAX, UNCOMPRESSED_BYTES_MAX } from '../limits.ts';
export { COMPRESSIONS, decompress, loadCodec } from './compression.ts';
export type { Codec, Compression } from './compression.ts';
export * from './field-writer.ts';
export * from './message.ts';
export * from './open-entry.ts';
export * from './seal-entry.ts';
