import { GemingaError } from '@geminga/protocol';
import type { ColumnType, Field, ScalarKind, TableSchema } from '../../schema.ts';

export interface SchemaJson extends StructJson {
  readonly 'schema-id': number;
}

interface StructJson {
  readonly type: 'struct';
  readonly fields: readonly FieldJson[];
}

interface FieldJson {
  readonly id: number;
  readonly name: string;
  readonly required: boolean;
  readonly type: TypeJson;
  readonly doc?: string | null;
}

type TypeJson =
  | string
  | StructJson
  | { type: 'list'; 'element-id': number; element: TypeJson; 'element-required': boolean }
  | {
      type: 'map';
      'key-id': number;
      key: TypeJson;
      'value-id': number;
      value: TypeJson;
      'value-required': boolean;
    };

const SCALAR_NAMES: Record<ScalarKind, string> = {
  boolean: 'boolean',
  int: 'int',
  long: 'long',
  float: 'float',
  double: 'double',
  string: 'string',
  binary: 'binary',
  date: 'date',
  time: 'time',
  timestamp: 'timestamptz',
  local_timestamp: 'timestamp',
};
const SCALAR_KINDS = new Map(Object.entries(SCALAR_NAMES).map(([kind, name]) => [name, kind as ScalarKind]));

/** A field's source is kept in its comment, which every catalog stores and every engine shows. */
const SOURCE_PREFIX = 'In messages: ';

export function schemaToJson({ fields }: TableSchema, schemaId: number): SchemaJson {
  return { type: 'struct', 'schema-id': schemaId, fields: fields.map(fieldToJson) };
}

export function schemaFromJson({ fields }: SchemaJson): TableSchema {
  try {
    return { fields: fields.map(fieldFromJson) };
  } catch (cause) {
    if (cause instanceof GemingaError) throw cause;
    throw new GemingaError('DataDamaged', 'An Iceberg table has a schema that cannot be read', { cause });
  }
}

/** However a catalog has spelled it. */
export function describesSchema(json: SchemaJson, schema: TableSchema): boolean {
  const spell = (each: TableSchema): string => JSON.stringify(schemaToJson(each, 0));
  return spell(schemaFromJson(json)) === spell(schema);
}

function fieldToJson({ id, name, type, source }: Field): FieldJson {
  const doc = source === undefined ? {} : { doc: SOURCE_PREFIX + JSON.stringify(source) };
  return { id, name, required: false, type: typeToJson(type), ...doc };
}

function fieldFromJson({ id, name, type, doc }: FieldJson): Field {
  const field = { id, name, type: typeFromJson(type) };
  if (!doc?.startsWith(SOURCE_PREFIX)) return field;
  return { ...field, source: JSON.parse(doc.slice(SOURCE_PREFIX.length)) as string };
}

function typeToJson(type: ColumnType): TypeJson {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision}, ${type.scale})`;
    case 'struct':
      return { type: 'struct', fields: type.fields.map(fieldToJson) };
    case 'list':
      return {
        type: 'list',
        'element-id': type.element.id,
        element: typeToJson(type.element.type),
        'element-required': false,
      };
    case 'map':
      return {
        type: 'map',
        'key-id': type.key.id,
        key: typeToJson(type.key.type),
        'value-id': type.value.id,
        value: typeToJson(type.value.type),
        'value-required': false,
      };
    default:
      return SCALAR_NAMES[type.kind];
  }
}

function typeFromJson(json: TypeJson): ColumnType {
  if (typeof json === 'string') return scalarFromJson(json);
  switch (json.type) {
    case 'struct':
      return { kind: 'struct', fields: json.fields.map(fieldFromJson) };
    case 'list':
      return {
        kind: 'list',
        element: { id: json['element-id'], name: 'element', type: typeFromJson(json.element) },
      };
    case 'map':
      return {
        kind: 'map',
        key: { id: json['key-id'], name: 'key', type: typeFromJson(json.key) },
        value: { id: json['value-id'], name: 'value', type: typeFromJson(json.value) },
      };
  }
}

function scalarFromJson(name: string): ColumnType {
  const kind = SCALAR_KINDS.get(name);
  if (kind !== undefined) return { kind };
  const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name) ?? [];
  if (precision === undefined) {
    throw new GemingaError(
      'DataDamaged',
      `An Iceberg table has a column of type ${name}, which we never write`,
    );
  }
  return { kind: 'decimal', precision: Number(precision), scale: Number(scale) };
}
