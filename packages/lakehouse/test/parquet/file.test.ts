import { GemingaError } from '@geminga/protocol';
import { crc32 } from '@node-rs/crc32';
import { ParquetFile, sourceIn, sourceOf } from '../../src/parquet/file.ts';
import { footerByteCountOf } from '../../src/parquet/footer.ts';
import { ParquetWriter } from '../../src/parquet/writer.ts';
import type { ByteRange } from '../../src/stores/api.ts';
import { MemoryStore } from '../support/stores.ts';
import { decimal, field, list, oneColumn, open, readAll, struct, write } from './tables.ts';

const inner = [field('int'), field('string')] as const;
const fields = [field('string'), field('binary'), field(list('boolean')), field(struct(...inner))] as const;
const row = ['a', Buffer.from('bytes'), [true, null], [1, 'b']];
const { bytes } = write({ fields, groups: [[row, [], row]] });
const damage = { code: 'DataDamaged' };

async function openWatched(contents: Buffer) {
  const reads: ByteRange[] = [];
  const file = await ParquetFile.open({
    byteCount: contents.length,
    read(range) {
      reads.push(range);
      return sourceOf(contents).read(range);
    },
  });
  return { file, reads };
}

test('opening takes one read, or two for a large footer', async () => {
  expect((await openWatched(bytes)).reads).toHaveLength(1);
  const properties = { large: 'x'.repeat(100_000) };
  const { file, reads } = await openWatched(new ParquetWriter({ fields }).finish(properties).bytes);
  expect(reads).toHaveLength(2);
  expect(file.properties).toEqual(properties);
});

test('only the chunks asked for are fetched, adjacent ones together', async () => {
  const { file, reads } = await openWatched(bytes);
  const wanted = [fields[3], fields[1], field('int'), fields[0]];
  const columns = await file.read(0, wanted);
  expect(columns.map((cells) => cells![0])).toEqual([row[3], row[1], null, row[0]]);
  const [skipped] = file.rangesOf(0, [fields[2]]);
  const around = [
    { start: 4, end: skipped!.start },
    { start: skipped!.end, end: 4 + file.rowGroups[0]!.byteCount },
  ];
  expect(reads.slice(1)).toEqual(around);
  expect(file.rangesOf(0, wanted)).toEqual(around);
});

test('fields are found by id, whatever their names and order', async () => {
  const file = await open(bytes);
  const renamed = {
    ...fields[3],
    name: 'other',
    type: struct({ ...inner[1], name: inner[0].name }, inner[0]),
  };
  const onlyNew = { ...fields[3], type: struct(field('int', inner[0].name)) };
  expect(await file.read(0, [renamed, onlyNew])).toEqual([
    [['b', 1], null, ['b', 1]],
    [[null], null, [null]],
  ]);
});

test('bytes that were not compressed are read as views', async () => {
  const sample = oneColumn('binary', [Buffer.from('0123456789')]);
  const written = write(sample).bytes;
  const cell = (await readAll(written, sample.fields))[0]![0]![0] as Buffer;
  expect(cell.buffer).toBe(written.buffer);
});

test('a type that is not the stored one or wider is refused, as is a row group that is not there', async () => {
  const sample = oneColumn(decimal(9, 2), [1n]);
  const file = await open(write(sample).bytes);
  for (const type of [decimal(8, 2), decimal(10, 3), list('int')]) {
    await expect(file.read(0, [{ ...sample.fields[0]!, type }])).rejects.toThrow(
      'is stored as decimal(9, 2)',
    );
  }
  await expect(file.read(1, [])).rejects.toThrow('no row group 1');
});

test('any wrong bit is reported as damage', async () => {
  // No reader needs the first four bytes.
  for (let at = 4; at < bytes.length; at++) {
    for (const bit of at < bytes.length - footerByteCountOf(bytes, bytes.length)
      ? [0, 1, 2, 3, 4, 5, 6, 7]
      : [at % 8]) {
      const changed = Buffer.from(bytes);
      changed[at]! ^= 1 << bit;
      const code = await readAll(changed, fields).catch((error) => error.code);
      expect({ at, bit, code }).toEqual({ at, bit, ...damage });
    }
  }
});

test('a file cut short anywhere is reported as damaged', async () => {
  for (let end = 0; end < bytes.length; end++)
    await expect(open(bytes.subarray(0, end))).rejects.toMatchObject(damage);
  const shorter = { ...sourceOf(bytes.subarray(0, 99)), byteCount: bytes.length };
  await expect(ParquetFile.open(shorter)).rejects.toMatchObject(damage);
});

test('damage is not copied, and the error says where it is', async () => {
  const store = new MemoryStore();
  const changed = Buffer.from(bytes);
  changed[(await open(bytes)).rangesOf(0, [fields[1]])[0]!.end - 1]! ^= 1;
  await store.write('a.parquet', changed);
  const file = await ParquetFile.open(sourceIn(store, 'a.parquet', changed.length));
  const writer = new ParquetWriter({ fields });
  await expect(writer.copy(file, 0)).rejects.toThrow(
    `${store.url}/a.parquet is damaged: in column ${fields[1].name} of row group 0, a page fails its checksum`,
  );
  expect(writer.rowCount).toBe(0);
});

test("a store's failure is not taken for damage", async () => {
  const failure = new GemingaError('Unavailable', 'down');
  await expect(ParquetFile.open({ byteCount: 99, read: () => Promise.reject(failure) })).rejects.toBe(
    failure,
  );
});

test('a file of a newer format is refused by name', async () => {
  const newer = Buffer.from(bytes);
  const footer = newer.subarray(-footerByteCountOf(newer, newer.length));
  footer.writeUint32LE(2, 4);
  footer.writeUint32LE(crc32(footer.subarray(4)));
  await expect(ParquetFile.open({ ...sourceOf(newer), name: 'new.parquet' })).rejects.toMatchObject({
    code: 'UnsupportedFormat',
    message: expect.stringContaining('new.parquet has format version 2'),
  });
});
