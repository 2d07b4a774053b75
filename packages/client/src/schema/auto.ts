import { GemingaError, splitKeyValueSchema, type SchemaInfo, type SchemaType } from '@geminga/protocol';
import type { Decoder, Schema } from './api.ts';
import { avro } from './avro.ts';
import { json } from './json.ts';
import { pairDecoder } from './key-value.ts';
import * as primitives from './primitives.ts';
import { describedDecoder } from './protobuf.ts';
import { withValue } from './codec.ts';

export const PRIMITIVES: Partial<Record<SchemaType, Schema<unknown>>> = {
  STRING: primitives.string,
  BOOLEAN: primitives.boolean,
  INT8: primitives.int8,
  INT16: primitives.int16,
  INT32: primitives.int32,
  INT64: primitives.int64,
  FLOAT: primitives.float,
  DOUBLE: primitives.double,
  DATE: primitives.date,
  TIME: primitives.time,
  TIMESTAMP: primitives.timestamp,
};

/**
 * For consumers and readers of any topic: reads each message by the version that it was written with. One that
 * has none, or whose type has no decoder here, is given as bytes.
 */
export function auto(): Schema<unknown> {
  return {
    info: undefined,
    needsWriterSchema: true,
    encode() {
      throw new GemingaError('InvalidArgument', 'auto() only reads: a producer needs a schema of its own');
    },
    decoder: (writer) => (writer ? decoderOf(writer) : primitives.bytes.decoder(undefined)),
  };
}

function decoderOf(writer: SchemaInfo): Decoder<unknown> {
  switch (writer.type) {
    case 'AVRO':
      return avro(Buffer.from(writer.definition).toString()).decoder(undefined);
    case 'JSON':
      return json(Buffer.from(writer.definition).toString()).decoder(undefined);
    case 'PROTOBUF_NATIVE':
      return withValue(describedDecoder(writer));
    case 'KEY_VALUE': {
      const { key, value, encoding } = splitKeyValueSchema(writer);
      return pairDecoder(decoderOf(key), decoderOf(value), encoding);
    }
    default:
      return (PRIMITIVES[writer.type] ?? primitives.bytes).decoder(writer);
  }
}
