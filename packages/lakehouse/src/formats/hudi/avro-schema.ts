import { GemingaError } from '@geminga/protocol';
import type { Abilities, Field, TableSchema } from '../../schema.ts';

/**
 * Spark has no time of day, and hudi-rs panics on a local timestamp. Readers widen a float by way of its decimal
 * text, which changes its value.
 */
export const ABILITIES: Abilities = { hasTime: false, hasLocalTimestamp: false, widens: false };

/** What a commit tells engines of the columns. They match those of older files by name, at every depth. */
export function toAvroSchema(schema: TableSchema, tableName: string): string {
  const record = recordOf(`${tableName}_record`, schema.fields);
  return JSON.stringify({ ...record, namespace: `hoodie.${tableName}` });
}

function recordOf(name: string, fields: readonly Field[]): object {
  return {
    type: 'record',
    name,
    fields: fields.map((field) => ({ name: field.name, type: nullable(field), default: null })),
  };
}

function nullable(field: Field): unknown {
  return ['null', typeOf(field)];
}

/** Avro wants a different name for each record and decimal, and a field's id gives one that lasts. */
function typeOf({ id, name, type }: Field): unknown {
  switch (type.kind) {
    case 'boolean':
    case 'int':
    case 'long':
    case 'float':
    case 'double':
    case 'string':
      return type.kind;
    case 'binary':
      return 'bytes';
    case 'date':
      return { type: 'int', logicalType: 'date' };
    case 'timestamp':
      return { type: 'long', logicalType: 'timestamp-micros' };
    case 'decimal': {
      const { precision, scale } = type;
      const size = Math.ceil((precision * Math.log2(10) + 1) / 8);
      return { type: 'fixed', name: `decimal_${id}`, size, logicalType: 'decimal', precision, scale };
    }
    case 'struct':
      return recordOf(`struct_${id}`, type.fields);
    case 'list':
      return { type: 'array', items: nullable(type.element) };
    case 'map':
      return { type: 'map', values: nullable(type.value) };
    case 'time':
    case 'local_timestamp':
      throw new GemingaError('InvalidArgument', `Hudi has no type for ${name}, which is a ${type.kind}`);
  }
}
