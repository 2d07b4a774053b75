import type { Decoder } from '@geminga/client/schema';
import {
  AvroDecoder,
  base64,
  plainDecoder,
  pairDecoder,
  PRIMITIVES,
  toJsonValue,
  withValue,
} from '@geminga/client/schema/internal';
import { GemingaError, notImplemented, type SchemaInfo, splitKeyValueSchema } from '@geminga/protocol';
import { parseAvro } from '@geminga/protocol/avro';
import { newAllowance, VALUES_MAX } from './allowance.ts';
import { guardedType } from './descriptors.ts';

/** Of a value, in UTF-16 units. */
export const SHOWN_LENGTH_MAX = 32 * 1024;

/** Gives JSON text. Text that is longer than is shown may be cut short. */
export function jsonDecoder(schema: SchemaInfo): Decoder<string> {
  const writing =
    (decode: Decoder<unknown>): Decoder<string> =>
    (message) =>
      startOfJson(toJsonValue(decode(message)));
  switch (schema.type) {
    case 'NONE':
      return writing(withValue(base64));
    case 'JSON':
      return withValue(checkedJson);
    case 'AVRO': {
      const type = parseAvro(schema);
      const decoder = new AvroDecoder(type, type, VALUES_MAX);
      return writing(withValue((bytes) => decoder.decode(bytes)));
    }
    case 'PROTOBUF_NATIVE': {
      let spend = newAllowance();
      const decode = withValue(plainDecoder(guardedType(schema, (values) => spend(values))));
      return writing((message) => {
        spend = newAllowance();
        return decode(message);
      });
    }
    case 'KEY_VALUE': {
      const halves = splitKeyValueSchema(schema);
      const decode = pairDecoder(jsonDecoder(halves.key), jsonDecoder(halves.value), halves.encoding);
      return (message) => {
        const { key, value } = decode(message);
        return `{"key":${key ?? 'null'},"value":${value ?? 'null'}}`;
      };
    }
    default: {
      const primitive = PRIMITIVES[schema.type];
      if (!primitive) throw notImplemented(`decoding values of the type ${schema.type}`);
      return writing(primitive.decoder(undefined));
    }
  }
}

/** As it was written: parsing would round its long numbers. */
function checkedJson(bytes: Buffer): string {
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
    JSON.parse(text);
    return text;
  } catch (error) {
    throw new GemingaError('Malformed', `the message is not JSON: ${GemingaError.from(error).message}`);
  }
}

/** A schema's names are repeated for each value, so the whole text can be a million times the message. */
function startOfJson(whole: unknown): string {
  let text = '';
  const write = (value: unknown): void => {
    // `JSON.stringify` would make it null.
    if (value instanceof Date && Number.isNaN(value.getTime()))
      throw new GemingaError('Malformed', 'its time is more than 100,000,000 days from 1970');
    if (typeof value !== 'object' || value === null || value instanceof Date) {
      text += Object.is(value, -0) ? '-0' : JSON.stringify(value);
      return;
    }
    const isList = Array.isArray(value);
    let separator = '';
    text += isList ? '[' : '{';
    for (const [name, member] of isList ? value.entries() : Object.entries(value)) {
      if (text.length > SHOWN_LENGTH_MAX) return;
      text += isList ? separator : `${separator}${JSON.stringify(name)}:`;
      separator = ',';
      write(member);
    }
    text += isList ? ']' : '}';
  };
  write(whole);
  return text;
}
