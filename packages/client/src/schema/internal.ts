/* What Geminga's own command and broker build on. It can change in any release. */

export { PRIMITIVES } from './auto.ts';
export { AvroDecoder } from './avro-decoder.ts';
export { encodeAvro } from './avro-encoder.ts';
export { expected, misfit, withValue } from './codec.ts';
export * from './json-value.ts';
export { pairDecoder } from './key-value.ts';
export { describedType, plainDecoder } from './protobuf.ts';
