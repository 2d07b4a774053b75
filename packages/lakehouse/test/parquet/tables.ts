import fc from 'fast-check';
import { ParquetFile, sourceOf } from '../../src/parquet/file.ts';
import { ParquetWriter } from '../../src/parquet/writer.ts';
import type { Cell, ColumnType, Field, ScalarKind } from '../../src/schema.ts';

export interface Sample {
  readonly fields: readonly Field[];
  /** Row groups, each a list of rows. */
  readonly groups: readonly (readonly (readonly Cell[])[])[];
}

let lastId = 0;
export function field(type: ColumnType | ScalarKind, name?: string): Field {
  const id = ++lastId;
  return { id, name: name ?? `f${id}`, type: typeof type === 'string' ? { kind: type } : type };
}
export const decimal = (precision: number, scale: number): ColumnType => ({
  kind: 'decimal',
  precision,
  scale,
});
export const struct = (...fields: Field[]): ColumnType => ({ kind: 'struct', fields });
export const list = (type: ColumnType | ScalarKind): ColumnType => ({
  kind: 'list',
  element: field(type, 'element'),
});
export const map = (type: ColumnType | ScalarKind): ColumnType => ({
  kind: 'map',
  key: field('string', 'key'),
  value: field(type, 'value'),
});

const long = fc
  .oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(-(2n ** 54n), 2n ** 54n), fc.bigInt(-2n, 2n))
  .map((value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value));
const instant = fc.oneof(fc.maxSafeInteger(), fc.constant(253_402_300_799_999_999n));
const awkwardText = fc.constantFrom('a', '\0', 'é', '\ud7ff', '\uffff', '😀', '\u{10ffff}', 'x'.repeat(31));
const text = fc.oneof(fc.string(), fc.string({ unit: awkwardText }), fc.constantFrom('', '__proto__'));
const oddNumber = fc.constantFrom(0, -0, Infinity, -Infinity);

const SCALARS: Record<ScalarKind, fc.Arbitrary<Cell>> = {
  boolean: fc.boolean(),
  int: fc.integer(),
  long,
  float: fc.oneof(fc.float(), oddNumber),
  double: fc.oneof(fc.double(), oddNumber, fc.constant(NaN)),
  string: text,
  binary: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  date: fc.integer({ min: -719_162, max: 2_932_896 }),
  time: fc.integer({ min: 0, max: 86_399_999 }).map((millis) => millis * 1000 + 999),
  timestamp: instant,
  local_timestamp: instant,
};

export const LEAF_TYPES: readonly ColumnType[] = [
  ...Object.keys(SCALARS).map((kind) => ({ kind: kind as ScalarKind })),
  ...[1, 9, 10, 18, 19, 26, 38].map((precision) => decimal(precision, precision >> 1)),
];

function types(depth: number): fc.Arbitrary<ColumnType> {
  const leaf = fc.constantFrom(...LEAF_TYPES);
  if (depth === 0) return leaf;
  const inner = types(depth - 1);
  return fc.oneof(
    leaf,
    inner.map(list),
    inner.map(map),
    fieldLists(inner).map((fields) => struct(...fields)),
  );
}

function fieldLists(type: fc.Arbitrary<ColumnType>): fc.Arbitrary<Field[]> {
  return fc.array(type, { minLength: 1, maxLength: 3 }).map((all) => all.map((each) => field(each)));
}

function cells(type: ColumnType): fc.Arbitrary<Cell> {
  return fc.option(values(type), { freq: 4 });
}

function values(type: ColumnType): fc.Arbitrary<Cell> {
  switch (type.kind) {
    case 'struct':
      return fc.tuple(...type.fields.map((each) => cells(each.type)));
    case 'list':
      return fc.array(cells(type.element.type), { maxLength: 3 });
    case 'map':
      return fc.uniqueArray(fc.tuple(text, cells(type.value.type)), {
        maxLength: 3,
        selector: ([key]) => key,
      });
    case 'decimal': {
      const largest = 10n ** BigInt(type.precision) - 1n;
      return fc.oneof(fc.bigInt(-largest, largest), fc.constantFrom(-largest, -1n, largest));
    }
    default:
      return SCALARS[type.kind];
  }
}

/** Some row groups repeat their rows, and so get dictionaries. */
export function samplesOf(fields: readonly Field[], minLength = 1): fc.Arbitrary<Sample> {
  const rows = fc.array(fc.tuple(...fields.map((each) => cells(each.type))), {
    minLength,
    maxLength: minLength + 9,
  });
  const group = fc.oneof(
    rows,
    rows.map((some) => [...some, ...some, ...some]),
  );
  return fc.array(group, { minLength: 1, maxLength: 3 }).map((groups) => ({ fields, groups }));
}

export const samples = fieldLists(types(3)).chain((fields) => samplesOf(fields));

/** With fields appended and widened at any depth. */
export function evolutionsOf(fields: readonly Field[]): fc.Arbitrary<Field[]> {
  const added = fc.oneof(fc.constant([]), fieldLists(types(2)));
  return fc.tuple(fc.tuple(...fields.map(evolved)), added).map((parts) => parts.flat());
}

function evolved(old: Field): fc.Arbitrary<Field> {
  return evolvedType(old.type).map((type) => ({ ...old, type }));
}

function evolvedType(type: ColumnType): fc.Arbitrary<ColumnType> {
  switch (type.kind) {
    case 'struct':
      return evolutionsOf(type.fields).map((fields) => struct(...fields));
    case 'list':
      return evolved(type.element).map((element) => ({ ...type, element }));
    case 'map':
      return evolved(type.value).map((value) => ({ ...type, value }));
    case 'decimal':
      return fc.integer({ min: type.precision, max: 38 }).map((precision) => ({ ...type, precision }));
    case 'int':
      return fc.constantFrom(type, { kind: 'long' });
    case 'float':
      return fc.constantFrom(type, { kind: 'double' });
    default:
      return fc.constant(type);
  }
}

/** A cell of an older schema, with nulls for the fields that were appended since. */
export function padded(type: ColumnType, cell: Cell | undefined): Cell {
  if (!Array.isArray(cell)) return cell ?? null;
  if (type.kind === 'struct') return type.fields.map((each, at) => padded(each.type, cell[at]));
  if (type.kind === 'map') return cell.map(([key, value]) => [key, padded(type.value.type, value)]);
  return type.kind === 'list' ? cell.map((item) => padded(type.element.type, item)) : cell;
}

export function columnsOf(fields: readonly Field[], rows: Sample['groups'][number]): Cell[][] {
  return fields.map((each, at) => rows.map((row) => padded(each.type, row[at])));
}

export function write({ fields, groups }: Sample) {
  const writer = new ParquetWriter({ fields });
  for (const rows of groups) writer.add(rows.length, columnsOf(fields, rows));
  return writer.finish({});
}

export function oneColumn(type: ColumnType | ScalarKind, ...groups: Cell[][]): Sample {
  return { fields: [field(type)], groups: groups.map((group) => group.map((cell) => [cell])) };
}

export function open(bytes: Buffer): Promise<ParquetFile> {
  return ParquetFile.open(sourceOf(bytes));
}

export async function readAll(bytes: Buffer, fields: readonly Field[]) {
  const file = await open(bytes);
  return Promise.all(file.rowGroups.map((_, index) => file.read(index, fields)));
}
