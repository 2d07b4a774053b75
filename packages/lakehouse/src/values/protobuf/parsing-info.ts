import { invalidSchema, quote, type SchemaInfo } from '@geminga/protocol';
import { isJsonObject, parseAvro, type AvroField, type AvroType } from '@geminga/protocol/avro';
import { entryOf, FIELD_TYPES, WELL_KNOWN } from './model.ts';
import type { ProtoField, ProtoMessage, ProtoScalar, ProtoType } from './model.ts';

/*
 * A PROTOBUF schema is an Avro definition, which has no field numbers. The Java client adds a property with the
 * numbers and types of the top-level fields. Nothing has those of nested messages or of an enum's symbols, and a
 * guess would put values under the wrong names. So a nested message stays bytes, and an enum stays a number.
 */

const PROPERTY = '__PARSING_INFO__';
const ZEROS: readonly unknown[] = [0, false, ''];

/** The Avro types that stand for only one Protobuf type. An int may be any of five. */
const UNAMBIGUOUS: Partial<Record<AvroType['kind'], ProtoScalar>> = {
  boolean: 'BOOL',
  float: 'FLOAT',
  double: 'DOUBLE',
  string: 'STRING',
  bytes: 'BYTES',
};

export function messageOfParsingInfo(info: SchemaInfo): ProtoMessage {
  const record = parseAvro(info);
  if (record.kind !== 'record') throw invalidSchema('the definition of a PROTOBUF schema must be a record');
  const fields = listOf(info.properties[PROPERTY]).map((json): ProtoField => {
    const { name, number, type, label } = isJsonObject(json) ? json : {};
    const kind = FIELD_TYPES.find((known) => known === type);
    if (typeof name !== 'string' || typeof number !== 'number' || kind === undefined || kind === 'GROUP') {
      throw invalidSchema(`${PROPERTY} has a field without a name, a number or a known type`);
    }
    const field = record.fields.get(name);
    if (!field) throw invalidSchema(`the definition lacks the field ${quote(name)} of ${PROPERTY}`);
    return {
      name,
      number,
      type: kind === 'MESSAGE' ? nestedType(field) : kind === 'ENUM' ? 'INT32' : kind,
      label: label === 'LABEL_REPEATED' ? 'repeated' : defaultsToZero(field) ? 'implicit' : 'optional',
    };
  });
  return { role: 'record', fields };
}

function listOf(text: string | undefined): unknown[] {
  if (text === undefined) {
    throw invalidSchema(`the PROTOBUF schema has no ${PROPERTY}, so the numbers of its fields are unknown`);
  }
  try {
    const json: unknown = JSON.parse(text);
    if (Array.isArray(json)) return json;
  } catch {
    // Refused below, like any other text that is not a list.
  }
  throw invalidSchema(`${PROPERTY} is not a JSON list`);
}

function defaultsToZero({ type, default: value }: AvroField): boolean {
  return type.kind === 'enum' ? value === type.symbols.values().next().value : ZEROS.includes(value);
}

function nestedType({ name, type }: AvroField): ProtoType {
  const inner = type.kind === 'union' ? type.branches.at(-1) : 'element' in type ? type.element : type;
  if (inner?.kind !== 'record') return 'BYTES';
  const wellKnown = WELL_KNOWN.get(inner.fullName.replace(/^com\./, ''));
  if (wellKnown) return wellKnown;

  const isEntry =
    type.kind === 'array' &&
    inner.name.toLowerCase() === `${name.replaceAll('_', '')}entry`.toLowerCase() &&
    [...inner.fields.keys()].join() === 'key,value';
  const [key, value] = [...inner.fields.values()].map((field) => UNAMBIGUOUS[field.type.kind]);
  return isEntry && key && value ? entryOf(key, value) : 'BYTES';
}
