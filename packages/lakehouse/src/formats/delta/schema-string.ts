import { GemingaError } from '@geminga/protocol';
import type { ColumnType, Field, ScalarKind, TableSchema } from '../../schema.ts';

type DeltaType =
  | string
  | { type: 'struct'; fields: DeltaField[] }
  | { type: 'array'; elementType: DeltaType; containsNull: true }
  | { type: 'map'; keyType: DeltaType; valueType: DeltaType; valueContainsNull: true };

interface DeltaField {
  name: string;
  type: DeltaType;
  nullable: true;
  metadata: Metadata;
}

/**
 * Only a struct's fields have metadata, so they also hold that of the lists and maps directly within them:
 * `geminga.id`, `geminga.source`, `geminga.element.id`, `geminga.element.value.id` and so on.
 */
type Metadata = Record<string, number | string>;

const SCALARS = new Map<ScalarKind, string>([
  ['boolean', 'boolean'],
  ['int', 'integer'],
  ['long', 'long'],
  ['float', 'float'],
  ['double', 'double'],
  ['string', 'string'],
  ['binary', 'binary'],
  ['date', 'date'],
  ['timestamp', 'timestamp'],
]);

export function encodeSchema({ fields }: TableSchema): string {
  return JSON.stringify({ type: 'struct', fields: fields.map(encodeField) });
}

/** Throws if it has a field that `encodeSchema` did not write. */
export function decodeSchema(text: string): TableSchema {
  return { fields: (JSON.parse(text) as { fields: DeltaField[] }).fields.map(decodeField) };
}

function encodeField(field: Field): DeltaField {
  const metadata: Metadata = {};

  function encode({ id, source, type }: Field, prefix: string): DeltaType {
    metadata[`${prefix}.id`] = id;
    if (source !== undefined) metadata[`${prefix}.source`] = source;
    switch (type.kind) {
      case 'struct':
        return { type: 'struct', fields: type.fields.map(encodeField) };
      case 'list':
        return { type: 'array', elementType: encode(type.element, `${prefix}.element`), containsNull: true };
      case 'map': {
        const keyType = encode(type.key, `${prefix}.key`);
        const valueType = encode(type.value, `${prefix}.value`);
        return { type: 'map', keyType, valueType, valueContainsNull: true };
      }
      case 'decimal':
        return `decimal(${type.precision},${type.scale})`;
      default: {
        const name = SCALARS.get(type.kind);
        if (name !== undefined) return name;
        throw new GemingaError('InvalidArgument', `Delta has no type ${type.kind}, for column ${field.name}`);
      }
    }
  }

  return { name: field.name, type: encode(field, 'geminga'), nullable: true, metadata };
}

function decodeField({ name: column, type: columnType, metadata }: DeltaField): Field {
  function decode(name: string, type: DeltaType, prefix: string): Field {
    const [id, source] = [metadata[`${prefix}.id`], metadata[`${prefix}.source`]];
    if (typeof id !== 'number') throw new Error(`column ${column} was not made by Geminga`);
    return { id, name, type: decodeType(type, prefix), ...(typeof source === 'string' && { source }) };
  }

  function decodeType(type: DeltaType, prefix: string): ColumnType {
    const part = (name: string, partType: DeltaType): Field => decode(name, partType, `${prefix}.${name}`);
    if (typeof type === 'string') return decodeScalar(type);
    if (type.type === 'struct') return { kind: 'struct', fields: type.fields.map(decodeField) };
    if (type.type === 'array') return { kind: 'list', element: part('element', type.elementType) };
    return { kind: 'map', key: part('key', type.keyType), value: part('value', type.valueType) };
  }

  return decode(column, columnType, 'geminga');
}

function decodeScalar(name: string): ColumnType {
  const [, precision, scale] = /^decimal\((\d+), ?(\d+)\)$/.exec(name) ?? [];
  if (precision !== undefined) return { kind: 'decimal', precision: Number(precision), scale: Number(scale) };
  for (const [kind, each] of SCALARS) if (each === name) return { kind };
  throw new Error(`type ${name} is not one that Geminga writes`);
}
