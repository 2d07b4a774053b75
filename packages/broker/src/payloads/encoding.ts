import { schemas } from '@geminga/client/schema';
import { encodeAvro, expected, misfit, PRIMITIVES } from '@geminga/client/schema/internal';
import {
  GemingaError,
  joinPair,
  notImplemented,
  quote,
  type SchemaInfo,
  type SchemaType,
  splitKeyValueSchema,
} from '@geminga/protocol';
import { type AvroType, isJsonObject, parseAvro } from '@geminga/protocol/avro';
import { parse, stringify } from 'lossless-json';
import { newAllowance, type Spend } from './allowance.ts';
import type { Encoded } from './api.ts';
import { guardedType } from './descriptors.ts';
import { bigintFrom, bytesFrom, dateFrom, doubleFrom, floatFrom } from './json-scalars.ts';
import { encodeProtobuf } from './protobuf-values.ts';

const LONE_SURROGATE = /\p{Surrogate}/u;

const PRIMITIVE_FROM: Partial<Record<SchemaType, (json: unknown) => unknown>> = {
  INT64: bigintFrom,
  FLOAT: floatFrom,
  DOUBLE: doubleFrom,
  DATE: dateFrom,
  TIME: dateFrom,
  TIMESTAMP: dateFrom,
};

/** Encodes JSON text, in the form in which browsing shows a value. Throws `InvalidArgument` if it does not fit. */
export function encodeText(schema: SchemaInfo, text: string): Encoded {
  try {
    const encoded = encodeJson(schema, parseExactly(text), () => parse(text), newAllowance());
    return schema.type === 'JSON' ? { value: Buffer.from(text) } : encoded;
  } catch (error) {
    // Nesting that is too deep for the stack ends here too.
    throw error instanceof GemingaError ? error : misfit(GemingaError.from(error).message);
  }
}

/** A whole number that is too long for a `number` becomes a bigint. */
function parseExactly(text: string): unknown {
  try {
    JSON.parse(text, (name, value: unknown) => {
      // The exact parser would make it the object's prototype.
      if (name === '__proto__') throw misfit('a member cannot be called "__proto__"');
      if (LONE_SURROGATE.test(name) || (typeof value === 'string' && LONE_SURROGATE.test(value)))
        throw misfit('it has half of a surrogate pair, which UTF-8 cannot hold');
      if (value === Infinity || value === -Infinity)
        throw misfit(`the number at ${quote(name)} is too large`);
      return value;
    });
  } catch (error) {
    throw error instanceof SyntaxError ? misfit(`it is not JSON: ${error.message}`) : error;
  }
  return parse(text, null, (digits) =>
    /^-?\d{16,40}$/.test(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits),
  );
}

/** `verbatim` gives the same value with each number as it was written. */
function encodeJson(schema: SchemaInfo, json: unknown, verbatim: () => unknown, spend: Spend): Encoded {
  switch (schema.type) {
    case 'NONE':
      return schemas.bytes.encode(bytesFrom(json) as Uint8Array);
    case 'JSON':
      writeAvro(schema, json, spend, standInFor);
      return { value: Buffer.from(stringify(verbatim()) ?? '') };
    case 'AVRO':
      return { value: writeAvro(schema, json, spend, avroValueOf) };
    case 'PROTOBUF_NATIVE':
      return { value: encodeProtobuf(guardedType(schema, spend), json) };
    case 'KEY_VALUE':
      return encodePair(schema, json, verbatim, spend);
    default: {
      const primitive = PRIMITIVES[schema.type];
      if (!primitive) throw notImplemented(`encoding JSON as the type ${schema.type}`);
      return primitive.encode(PRIMITIVE_FROM[schema.type]?.(json) ?? json);
    }
  }
}

function encodePair(schema: SchemaInfo, json: unknown, verbatim: () => unknown, spend: Spend): Encoded {
  const halves = splitKeyValueSchema(schema);
  if (!isJsonObject(json) || Object.keys(json).sort().join() !== 'key,value') {
    throw misfit(expected('an object with a key and a value', json));
  }
  const encodeHalf = (half: 'key' | 'value'): Uint8Array | null => {
    if (json[half] === null) return null;
    try {
      const verbatimHalf = (): unknown => (verbatim() as typeof json)[half];
      const { value, binaryKey } = encodeJson(halves[half], json[half], verbatimHalf, spend);
      if (binaryKey) throw misfit('a separated pair cannot be a half of another pair');
      return value;
    } catch (error) {
      const { code, message } = GemingaError.from(error, 'InvalidArgument');
      throw new GemingaError(code, `in the pair's ${half}, ${message}`);
    }
  };
  const [key, value] = [encodeHalf('key'), encodeHalf('value')];
  return halves.encoding === 'INLINE'
    ? { value: joinPair(key, value) }
    : { value, binaryKey: key ?? undefined };
}

/** Defaults, and unions that try each branch, can make any amount of work from a few bytes. */
function writeAvro(
  schema: SchemaInfo,
  json: unknown,
  spend: Spend,
  convert: (type: AvroType, json: unknown) => unknown,
): Buffer {
  const adapt = (type: AvroType, value: unknown): unknown => {
    spend(typeof value === 'string' ? 1 + (value.length >> 6) : 1);
    return convert(type, value);
  };
  return encodeAvro(parseAvro(schema), json, { adapt, spend });
}

function avroValueOf({ kind }: AvroType, json: unknown): unknown {
  if (kind === 'bytes' || kind === 'fixed') return bytesFrom(json);
  if (kind === 'float') return floatFrom(json);
  if (kind === 'double') return doubleFrom(json);
  // Shorter digits in quotes are text, which a union may also take.
  return kind === 'long' && typeof json === 'string' && !Number.isSafeInteger(Number(json))
    ? bigintFrom(json)
    : json;
}

/** A JSON value is only checked. Pulsar's clients each have their own way to write bytes and logical types in it. */
function standInFor(type: AvroType, json: unknown): unknown {
  if (json === null || json === undefined || type.kind === 'union') return json;
  if (type.kind === 'bytes') return Buffer.alloc(0);
  if (type.kind === 'fixed') return Buffer.alloc(Math.min(type.size, 64));
  if ((type.kind === 'int' || type.kind === 'long') && 'logicalType' in type.attributes) return 0;
  return avroValueOf(type, json);
}
