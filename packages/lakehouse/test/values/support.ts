import type { SchemaInfo, SchemaType } from '@geminga/protocol';
import { allFields, type Abilities, type Cell, type ColumnType, type TableSchema } from '../../src/schema.ts';
import { SYSTEM_SCHEMA } from '../../src/system-columns.ts';
import type { Binding } from '../../src/values/api.ts';
import { bind } from '../../src/values/bind.ts';

export const ABLE: Abilities = { hasTime: true, hasLocalTimestamp: true, widens: true };
export const UNABLE: Abilities = { hasTime: false, hasLocalTimestamp: false, widens: false };

export function infoOf(type: SchemaType, definition?: unknown, properties = {}): SchemaInfo {
  return {
    type,
    definition: Buffer.from(definition === undefined ? '' : JSON.stringify(definition)),
    properties,
  };
}

export function record(fields: Record<string, unknown>, name = 'Row') {
  return { type: 'record', name, fields: Object.entries(fields).map(([name, type]) => ({ name, type })) };
}

export const array = (items: unknown) => ({ type: 'array', items });
export const map = (values: unknown) => ({ type: 'map', values });
export const logical = (type: string, logicalType: string) => ({ type, logicalType });
export const decimal = (precision: number, scale: number) => ({
  ...logical('bytes', 'decimal'),
  precision,
  scale,
});
export const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');

export function bound(info: SchemaInfo, abilities = ABLE): Binding {
  return bind(SYSTEM_SCHEMA, info, abilities);
}

export function messageOf(value: Uint8Array | string) {
  return { value: Buffer.from(value), nullValue: false, key: undefined, binaryKey: undefined };
}

/** The cells by their columns' names, with structs as objects. It checks that each fits its column. */
export function rowOf(binding: Binding, value: Uint8Array | string, schema = binding.schema): any {
  const cells = binding.decode(messageOf(value));
  if (cells.length !== binding.columns.length) throw new Error('there is not one cell for each column');
  const fields = binding.columns.map((index) => schema.fields[index]!);
  return valueOf({ kind: 'struct', fields }, cells);
}

function valueOf(type: ColumnType, cell: Cell | undefined): unknown {
  if (cell === null) return null;
  if (!fits(type, cell)) throw new Error(`a ${typeof cell} does not fit a column of kind ${type.kind}`);
  const cells = cell as any[];
  if (type.kind === 'list') return Array.from(cells, (item) => valueOf(type.element.type, item));
  if (type.kind === 'map') return cells.map(([key, item]) => [key, valueOf(type.value.type, item)]);
  if (type.kind !== 'struct') return cell;
  return Object.fromEntries(
    type.fields.map(({ name, type }, index) => [
      name,
      index < cells.length ? valueOf(type, cells[index]) : null,
    ]),
  );
}

function fits(type: ColumnType, cell: any): boolean {
  const isLong = typeof cell === 'bigint' ? BigInt.asIntN(64, cell) === cell : Number.isSafeInteger(cell);
  const isText = (text: unknown) => typeof text === 'string' && Buffer.from(text).toString() === text;
  switch (type.kind) {
    case 'boolean':
      return typeof cell === 'boolean';
    case 'int':
      return typeof cell === 'number' && (cell | 0) === cell;
    case 'long':
      return isLong;
    case 'float':
      return typeof cell === 'number' && Object.is(Math.fround(cell), cell);
    case 'double':
      return typeof cell === 'number';
    case 'string':
      return isText(cell);
    case 'binary':
      return Buffer.isBuffer(cell);
    case 'date':
      return Number.isInteger(cell) && cell >= -719_162 && cell <= 2_932_896;
    case 'time':
      return isLong && cell >= 0 && cell < 86_400e6;
    case 'timestamp':
    case 'local_timestamp':
      return isLong && cell >= -62_135_596_800_000_000n && cell <= 253_402_300_799_999_999n;
    case 'decimal':
      return typeof cell === 'bigint' && String(cell).replace('-', '').length <= type.precision;
    case 'struct':
      return Array.isArray(cell) && cell.length <= type.fields.length;
    case 'list':
      return Array.isArray(cell);
    case 'map':
      return cell.every(([key]: any[]) => isText(key)) && new Map(cell).size === cell.length;
  }
}

/** The columns after the system's, each as `name type`, or as `name(source) type`. */
export function columnsOf({ fields }: TableSchema): string[] {
  return fields.slice(SYSTEM_SCHEMA.fields.length).map(fieldText);
}

function fieldText({ name, source, type }: TableSchema['fields'][number]): string {
  return `${name}${source === undefined ? '' : `(${source})`} ${typeText(type)}`;
}

function typeText(type: ColumnType): string {
  if (type.kind === 'struct') return `{${type.fields.map(fieldText).join(', ')}}`;
  if (type.kind === 'list') return `list<${typeText(type.element.type)}>`;
  if (type.kind === 'map') return `map<${typeText(type.value.type)}>`;
  return type.kind === 'decimal' ? `decimal(${type.precision},${type.scale})` : type.kind;
}

/** Checks what schema.ts promises. */
export function expectSound({ fields }: TableSchema): void {
  const all = [...allFields(fields)];
  expect(all.map(({ id }) => id).sort((a, b) => a - b)).toEqual(all.map((_, index) => index + 1));
  expect(all.filter(({ name }) => !/^[A-Za-z_]\w*$/.test(name))).toEqual([]);
  const structs = [fields, ...all.flatMap(({ type }) => (type.kind === 'struct' ? [type.fields] : []))];
  const isSound = (siblings: typeof fields) =>
    siblings.length > 0 && new Set(siblings.map(({ name }) => name.toLowerCase())).size === siblings.length;
  expect(structs.every(isSound)).toBe(true);
}

export const misfit = (part: string) =>
  expect.objectContaining({ code: 'Malformed', message: expect.stringContaining(part) });
export const invalid = (part: string) =>
  expect.objectContaining({ code: 'InvalidSchema', message: expect.stringContaining(part) });
