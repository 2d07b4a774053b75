import { invalidSchema, quote } from '@geminga/protocol';
import type { Cell } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import { ByteReader } from '../byte-reader.ts';
import type { Codec, Member, Shape } from '../shape.ts';
import { MessageReader } from './message-reader.ts';
import { isMessage, type ProtoField, type ProtoMessage, type ProtoScalar, type ProtoType } from './model.ts';
import { enumDecoder, SCALARS, type ScalarDecoder } from './scalars.ts';

const NAME_LENGTH_MAX = 1000;
const FIELD_NUMBER_MAX = 2 ** 29 - 1;
const NOT_KEYS: readonly ProtoScalar[] = ['FLOAT', 'DOUBLE', 'BYTES'];

interface Compiled {
  readonly reader: MessageReader;
  readonly struct: { readonly kind: 'struct'; readonly members: Member[] };
}

export function protobufCodec(root: ProtoMessage, budget: Budget): Codec {
  const input = new ByteReader();
  const compiled = new Map<ProtoMessage, Compiled>();

  /** It starts without fields. */
  function compile(message: ProtoMessage): Compiled {
    const known = compiled.get(message) ?? {
      reader: new MessageReader(message, input, budget),
      struct: { kind: 'struct', members: [] },
    };
    compiled.set(message, known);
    return known;
  }

  function shapeOf(type: ProtoType): Shape {
    if (!isMessage(type)) return scalarOf(type).shape;
    if (type.role === 'entry') throw invalidSchema('the entry of a map is used outside a map');
    if (type.role === 'timestamp') return { kind: 'timestamp' };
    return type.role === 'wrapper' && type.fields[0] ? shapeOf(type.fields[0].type) : compile(type).struct;
  }

  function shapeOfField({ type, label }: ProtoField): Shape {
    if (label !== 'repeated') return shapeOf(type);
    if (isMessage(type) && type.role === 'entry') return { kind: 'map', element: shapeOf(valuesOf(type)) };
    return { kind: 'list', element: shapeOf(type) };
  }

  function scalarOf(type: Exclude<ProtoType, ProtoMessage>): ScalarDecoder {
    return typeof type === 'string' ? SCALARS[type] : enumDecoder(type, budget);
  }

  const rootReader = compile(root).reader;
  // The loop goes on to the messages that it adds, so a long chain of types needs no deep stack.
  for (const [{ fields }, { reader, struct }] of compiled) {
    checkFields(fields);
    for (const field of fields) {
      reader.add(field, isMessage(field.type) ? compile(field.type).reader : scalarOf(field.type));
      struct.members.push({ name: field.name, shape: shapeOfField(field) });
    }
  }
  const readAll = (): Cell => rootReader.readAll();
  return {
    shape: shapeOf(root),
    isRecord: root.role === 'record',
    read: (bytes) => input.whole(bytes, readAll),
  };
}

function checkFields(fields: readonly ProtoField[]): void {
  const seen = new Set<string | number>();
  for (const { name, number } of fields) {
    const isNamed = name !== '' && name.length <= NAME_LENGTH_MAX;
    const isNumbered = Number.isInteger(number) && number >= 1 && number <= FIELD_NUMBER_MAX;
    if (!isNamed || !isNumbered || seen.has(name) || seen.has(number)) {
      throw invalidSchema(`the field ${quote(name)} needs a valid name and number that no other has`);
    }
    seen.add(name).add(number);
  }
}

function valuesOf({ fields }: ProtoMessage): ProtoType {
  const [key, value] = fields;
  const isPlain = fields.every(({ label, oneof }) => label !== 'repeated' && oneof === undefined);
  const hasKey = typeof key?.type === 'string' && !NOT_KEYS.includes(key.type);
  if (fields.length === 2 && isPlain && hasKey && value) return value.type;
  throw invalidSchema('the entry of a map must be a key and a value');
}
