import type { ConvertedType } from 'hyparquet';
import { ConvertedTypes, FieldRepetitionTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import { logicalType } from 'hyparquet-writer/src/metadata.js';
import { isDeepStrictEqual } from 'node:util';
import type { ColumnType, Field, ScalarKind } from '../schema.ts';
import { plainOf } from './plain.ts';
import { type Node, REPEATED_GROUPS } from './tree.ts';

/** SchemaElement of parquet.thrift. A footer has the tree of them as a list, each before those within it. */
export interface SchemaElement {
  /** type, type_length and repetition_type */
  readonly field_1?: number;
  readonly field_2?: number;
  readonly field_3?: number;
  /** name and num_children */
  readonly field_4: Uint8Array;
  readonly field_5?: number;
  /** converted_type, scale and precision */
  readonly field_6?: number;
  readonly field_7?: number;
  readonly field_8?: number;
  /** field_id and logicalType */
  readonly field_9?: number;
  readonly field_10?: unknown;
}

type LogicalType = Parameters<typeof logicalType>[0];

/** The format asks for the older annotation too, even on times that are not in UTC. */
const ANNOTATIONS: Partial<Record<ColumnType['kind'], readonly [ConvertedType, LogicalType]>> = {
  string: ['UTF8', { type: 'STRING' }],
  date: ['DATE', { type: 'DATE' }],
  time: ['TIME_MICROS', { type: 'TIME', isAdjustedToUTC: false, unit: 'MICROS' }],
  timestamp: ['TIMESTAMP_MICROS', { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' }],
  local_timestamp: ['TIMESTAMP_MICROS', { type: 'TIMESTAMP', isAdjustedToUTC: false, unit: 'MICROS' }],
  list: ['LIST', { type: 'LIST' }],
  map: ['MAP', { type: 'MAP' }],
};

const SCALAR_KINDS: readonly ScalarKind[] = [
  ...(['boolean', 'int', 'long', 'float', 'double', 'string', 'binary'] as const),
  ...(['date', 'time', 'timestamp', 'local_timestamp'] as const),
];

export function elementsOf(columns: readonly Node[]): SchemaElement[] {
  return [{ field_4: Buffer.from('table'), field_5: columns.length }, ...columns.flatMap(elementsOfNode)];
}

function elementsOfNode({ field, children, isRequired }: Node): SchemaElement[] {
  const { type } = field;
  const plain = plainOf(type);
  const group = REPEATED_GROUPS[type.kind];
  const decimal = type.kind === 'decimal' ? { precision: type.precision, scale: type.scale } : undefined;
  const [converted, logical] = decimal
    ? (['DECIMAL', { type: 'DECIMAL', ...decimal }] as const)
    : (ANNOTATIONS[type.kind] ?? []);
  const childCount = group === undefined ? children.length : 1;
  const element = {
    field_1: plain && ParquetTypes.indexOf(plain.physicalType),
    field_2: plain?.physicalType === 'FIXED_LEN_BYTE_ARRAY' ? plain.byteCount : undefined,
    field_3: FieldRepetitionTypes.indexOf(isRequired ? 'REQUIRED' : 'OPTIONAL'),
    field_4: Buffer.from(field.name),
    field_5: plain ? undefined : childCount,
    field_6: converted && ConvertedTypes.indexOf(converted),
    field_7: decimal?.scale,
    field_8: decimal?.precision,
    field_9: field.id,
    field_10: logicalType(logical),
  };
  const within = children.flatMap(elementsOfNode);
  if (group === undefined) return [element, ...within];
  const repeated = FieldRepetitionTypes.indexOf('REPEATED');
  return [element, { field_3: repeated, field_4: Buffer.from(group), field_5: children.length }, ...within];
}

/** The reverse of `elementsOf`. */
export function fieldsOf(elements: readonly SchemaElement[]): Field[] {
  let position = 0;
  const take = (): SchemaElement => elements[position++] as SchemaElement;
  const fieldsIn = (group: SchemaElement): Field[] => Array.from({ length: group.field_5 ?? 0 }, takeField);

  function takeField(): Field {
    const element = take();
    return { id: element.field_9 ?? 0, name: Buffer.from(element.field_4).toString(), type: typeOf(element) };
  }

  function typeOf(element: SchemaElement): ColumnType {
    if (element.field_1 !== undefined) return leafTypeOf(element);
    if (element.field_6 === undefined) return { kind: 'struct', fields: fieldsIn(element) };
    const [first, value] = fieldsIn(take()) as [Field, Field?];
    return value ? { kind: 'map', key: first, value } : { kind: 'list', element: first };
  }

  return fieldsIn(take());
}

function leafTypeOf(element: SchemaElement): ColumnType {
  const { field_1: physical = -1, field_7: scale = 0, field_8: precision } = element;
  if (precision !== undefined) return { kind: 'decimal', precision, scale };
  const kind = SCALAR_KINDS.find(
    (kind) =>
      plainOf({ kind })?.physicalType === ParquetTypes[physical] &&
      isDeepStrictEqual(logicalType(ANNOTATIONS[kind]?.[1]), element.field_10),
  );
  if (kind === undefined)
    throw new Error(`column ${Buffer.from(element.field_4).toString()} has an unknown type`);
  return { kind };
}
