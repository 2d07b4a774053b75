import { createHash } from 'node:crypto';
import { decodeFooter, footerByteCountOf } from '../../src/parquet/footer.ts';
import { pagesOf } from '../../src/parquet/pages.ts';
import { ParquetWriter } from '../../src/parquet/writer.ts';
import type { Cell } from '../../src/schema.ts';
import { decimal, field, list, map, oneColumn, open, readAll, type Sample, struct, write } from './tables.ts';

const noise = (byteCount: number) => createHash('shake128', { outputLength: byteCount }).digest();
const times = <T>(length: number, make: (at: number) => T) => Array.from({ length }, (_, at) => make(at));
const boundsOf = (sample: Sample) => write(sample).stats.map((stats) => stats.bounds);

async function cellsOf(sample: Sample) {
  return (await readAll(write(sample).bytes, sample.fields)).flatMap(([cells]) => cells);
}

function firstChunkOf(sample: Sample) {
  const { bytes } = write(sample);
  const chunk = decodeFooter(bytes.subarray(-footerByteCountOf(bytes, bytes.length))).rowGroups[0]!
    .chunks[0]!;
  return {
    ...chunk,
    pages: pagesOf(bytes.subarray(chunk.start, chunk.start + chunk.byteCount), chunk.entryCount),
  };
}

test('what is left out is null', async () => {
  const fields = [
    field(struct(field('int'), field('int'))),
    field(map('int')),
    field('int'),
    field(list('int')),
  ];
  const writer = new ParquetWriter({ fields });
  writer.add(2, [[[1], []], undefined, [7]]);
  expect(await readAll(writer.finish({}).bytes, fields)).toEqual([
    [
      [
        [1, null],
        [null, null],
      ],
      [null, null],
      [7, null],
      [null, null],
    ],
  ]);
});

test('a file can have no rows, and keeps its properties', async () => {
  const properties = JSON.parse('{"__proto__": "é😀", "empty": ""}');
  const writer = new ParquetWriter({ fields: [field('int')] });
  writer.add(0, []);
  const file = await open(writer.finish(properties).bytes);
  expect(file.rowGroups).toEqual([]);
  expect(Object.entries(file.properties)).toEqual(Object.entries(properties));
});

test('a long is read as a number where that is safe, and its bounds are bigints', async () => {
  const sample = oneColumn('long', [5n, -0, 2 ** 53 - 1, 2n ** 53n, 1 - 2 ** 53, -(2n ** 53n)]);
  expect(await cellsOf(sample)).toEqual([5, 0, 2 ** 53 - 1, 2n ** 53n, 1 - 2 ** 53, -(2n ** 53n)]);
  expect(boundsOf(oneColumn('timestamp', [3], [null], [-4]))).toEqual([{ lower: -4n, upper: 3n }]);
});

test('a byte order mark is kept', async () => {
  expect(await cellsOf(oneColumn('string', ['\ufeffa']))).toEqual(['\ufeffa']);
});

test('a lone surrogate becomes U+FFFD in values, bounds and keys', async () => {
  const strings = oneColumn('string', ['a\ud800', 'a\udfff', 'a\ue000']);
  expect(await cellsOf(strings)).toEqual(['a\ufffd', 'a\ufffd', 'a\ue000']);
  expect(boundsOf(strings)).toEqual([{ lower: 'a\ue000', upper: 'a\ufffd' }]);
  const entries = ['\ud800', 'b', '\ud801'].map((key, at) => [key, at]);
  expect(await cellsOf(oneColumn(map('int'), [entries]))).toEqual([
    [
      ['\ufffd', 2],
      ['b', 1],
    ],
  ]);
});

test.each([
  ['x'.repeat(65), 'x'.repeat(64), `${'x'.repeat(63)}y`],
  [`${'x'.repeat(62)}😀`, 'x'.repeat(62), `${'x'.repeat(61)}y`],
  [`${'x'.repeat(61)}\ud7ffx`, `${'x'.repeat(61)}\ud7ff`, `${'x'.repeat(61)}\ue000`],
  [`a${'\u{10ffff}'.repeat(20)}`, `a${'\u{10ffff}'.repeat(15)}`, 'b'],
])('the bounds of a long string are cut between characters (%#)', (value, lower, upper) => {
  expect(boundsOf(oneColumn('string', [value]))).toEqual([{ lower, upper }]);
});

test('bounds cover both zeros, and are left out where they would mislead', () => {
  expect(boundsOf(oneColumn('double', [0], [-0]))).toEqual([{ lower: -0, upper: 0 }]);
  expect(boundsOf(oneColumn('double', [1], [2, NaN]))).toEqual([undefined]);
  expect(boundsOf(oneColumn('string', ['a'], ['\u{10ffff}'.repeat(20)]))).toEqual([undefined]);
  expect(boundsOf(oneColumn(list('int'), [[1]]))).toEqual([undefined]);
  expect(boundsOf(oneColumn(struct(field('int')), [[1], null]))).toEqual([{ lower: 1, upper: 1 }]);
});

test.each<[string, Sample]>([
  [
    'strings',
    oneColumn(
      'string',
      times(3000, (at) => (at % 7 === 0 ? null : `${at}${'€'.repeat(400)}`)),
    ),
  ],
  [
    'too large a dictionary',
    oneColumn(
      'string',
      times(600, (at) => `${at >> 1}${'x'.repeat(5000)}`),
    ),
  ],
  [
    'doubles',
    oneColumn(
      'double',
      times(140_000, (at) => at / 3),
    ),
  ],
  [
    'lists',
    oneColumn(
      list('string'),
      times(900, (at) => times(at % 4, (item) => `${at}-${item}`.repeat(300))),
    ),
  ],
])('pages of %s stay near 1 MiB', async (_, sample) => {
  const sizes = firstChunkOf(sample).pages.map((page) => page.uncompressedByteCount);
  expect(sizes.length).toBeGreaterThan(1);
  expect(Math.max(...sizes)).toBeLessThan(1.02 * 2 ** 20);
  expect(JSON.stringify(await cellsOf(sample)) === JSON.stringify(sample.groups.flat(2))).toBe(true);
});

test('repeated values get a dictionary, and bytes are compressed only if that helps', () => {
  const kindsOf = (cells: Cell[]) => firstChunkOf(oneColumn('long', cells)).pages.map((page) => page.kind);
  expect(kindsOf(times(5000, (at) => at >> 2))).toEqual(['dictionary', 'indexes']);
  expect(kindsOf(times(5000, (at) => at))).toEqual(['values']);
  expect(firstChunkOf(oneColumn('binary', [Buffer.alloc(5000)])).isCompressed).toBe(true);
  expect(firstChunkOf(oneColumn('binary', [noise(5000)])).isCompressed).toBe(false);
});

test('writers that overlap keep their own bytes, also in large files', async () => {
  const fields = [field('binary')];
  const large = Buffer.alloc(34 * 2 ** 20, noise(99_991));
  const values = [large, large.subarray(1, 3_000_000), large.subarray(2, 50)];
  write(oneColumn('int', [1]));
  const writers = values.map(() => new ParquetWriter({ fields }));
  writers.forEach((writer, at) => writer.add(1, [[values[at]!]]));
  const files = writers.map((writer) => writer.finish({}).bytes);
  write(oneColumn('binary', [noise(5000)]));
  for (const [at, bytes] of files.entries()) {
    const cell = (await readAll(bytes, fields))[0]![0]![0] as Buffer;
    expect(cell.equals(values[at]!)).toBe(true);
  }
});

test.each<[Parameters<typeof field>[0], Cell]>([
  ['int', 2 ** 31],
  ['int', 0.5],
  ['long', 2 ** 53],
  ['long', 2n ** 63n],
  ['double', '1'],
  ['boolean', 0],
  ['string', 1],
  ['binary', 'a'],
  [decimal(3, 1), -1000n],
  [list('int'), 1],
  [map('int'), [[null, 1]]],
  [struct(field('int')), ['a']],
])('a cell that does not fit is refused, and its row group leaves no trace (%#)', (type, cell) => {
  const fields = [field('int'), field(type, 'odd')];
  const writer = new ParquetWriter({ fields });
  expect(() => writer.add(1, [[1], [cell]])).toThrow(
    expect.objectContaining({ code: 'InvalidArgument', message: expect.stringContaining('column odd') }),
  );
  writer.add(1, [[2]]);
  expect(writer.finish({})).toEqual(write({ fields, groups: [[[2]]] }));
});

test('a writer counts what it has, and refuses surplus cells and calls after the end', () => {
  const writer = new ParquetWriter({ fields: [field('int')] });
  expect(() => writer.add(1, [[1, 2]])).toThrow('was given more');
  expect(() => writer.add(1, [[1], [2]])).toThrow('was given more');
  expect(() => writer.add(-1, [])).toThrow('cannot have -1 rows');
  writer.add(2, [[1, 2]]);
  const { rowCount, byteCount } = writer;
  expect(writer.finish({})).toMatchObject({ rowCount, stats: [{ valueCount: 2, byteCount: byteCount - 4 }] });
  expect(() => writer.add(1, [[1]])).toThrow('already finished');
  expect(() => writer.finish({})).toThrow('already finished');
});
