import { invalidSchema, splitKeyValueSchema, splitPair, type SchemaInfo } from '@geminga/protocol';
import type { Cell } from '../schema.ts';
import type { Binding } from './api.ts';
import { avroCodec } from './avro/codec.ts';
import type { Budget } from './budget.ts';
import { jsonCodec } from './json/codec.ts';
import { misfit } from './misfit.ts';
import { BYTES, FIXED_WIDTH, stringCodec } from './primitives.ts';
import { protobufCodec } from './protobuf/codec.ts';
import { messageOfDescriptors } from './protobuf/descriptors.ts';
import { messageOfParsingInfo } from './protobuf/parsing-info.ts';
import type { Codec, StructShape } from './shape.ts';

type Message = Parameters<Binding['decode']>[0];

/** Reads a message as a struct, whose members are to be top-level columns. */
export interface RowReader {
  readonly shape: StructShape;
  readonly read: (message: Message) => Cell[];
}

export function rowReader(info: SchemaInfo, budget: Budget): RowReader {
  if (info.type === 'NONE') throw invalidSchema('a schema of type NONE describes no columns');
  try {
    return info.type === 'KEY_VALUE' ? pairReader(info, budget) : valueReader(codecOf(info, budget));
  } catch (error) {
    // Names can lead further than the definition is deep, and overflow the stack.
    throw error instanceof RangeError ? invalidSchema("the schema's types are nested too deeply") : error;
  }
}

function valueReader({ shape, isRecord, read }: Codec): RowReader {
  if (isRecord && shape.kind === 'struct') return { shape, read: ({ value }) => read(value) as Cell[] };
  return {
    shape: { kind: 'struct', members: [{ name: 'value', shape }] },
    read: ({ value }) => [read(value)],
  };
}

function pairReader(info: SchemaInfo, budget: Budget): RowReader {
  const schemas = splitKeyValueSchema(info);
  const [keys, values] = [codecOf(schemas.key, budget), codecOf(schemas.value, budget)];
  const halvesOf = schemas.encoding === 'INLINE' ? inlineHalves : separatedHalves;
  const members = [
    { name: 'key', shape: keys.shape },
    { name: 'value', shape: values.shape },
  ];
  return {
    shape: { kind: 'struct', members },
    read(message) {
      const [key, value] = halvesOf(message);
      return [key && keys.read(key), value && values.read(value)];
    },
  };
}

function inlineHalves({ value, nullValue }: Message): [Buffer | null, Buffer | null] {
  if (nullValue) return [null, null];
  const halves = splitPair(value);
  if (!halves) throw misfit('it is not a key and a value, each after its length');
  return halves;
}

/** The C++ client puts the key into the message's key as text. */
function separatedHalves({ value, nullValue, key, binaryKey }: Message): [Buffer | null, Buffer | null] {
  return [binaryKey ?? (key === undefined ? null : Buffer.from(key)), nullValue ? null : value];
}

function codecOf(info: SchemaInfo, budget: Budget): Codec {
  switch (info.type) {
    case 'NONE':
      return BYTES;
    case 'STRING':
      return stringCodec(info);
    case 'AVRO':
      return avroCodec(info, budget);
    case 'JSON':
      return jsonCodec(info, budget);
    case 'PROTOBUF':
      return protobufCodec(messageOfParsingInfo(info), budget);
    case 'PROTOBUF_NATIVE':
      return protobufCodec(messageOfDescriptors(info), budget);
    case 'KEY_VALUE': {
      const { shape, read } = pairReader(info, budget);
      const readPair = (value: Buffer): Cell =>
        read({ value, nullValue: false, key: undefined, binaryKey: undefined });
      return { shape, isRecord: true, read: readPair };
    }
    default:
      return FIXED_WIDTH[info.type];
  }
}
