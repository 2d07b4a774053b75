import { unopenedMessageOf } from '@geminga/protocol/messages';
import { ParquetFile, sourceOf } from '../../src/parquet/file.ts';
import { ParquetWriter } from '../../src/parquet/writer.ts';
import { footerOf, RawColumn, spanOf } from '../../src/raw-column.ts';
import { EntryGroup } from '../../src/replay/entry-group.ts';
import { readItems } from '../../src/replay/items.ts';
import { RowGroup } from '../../src/rows/row-group.ts';
import type { Field } from '../../src/schema.ts';
import { SYSTEM, SYSTEM_SCHEMA } from '../../src/system-columns.ts';

function itemOf(offset: number, byteCount: number) {
  const item = Buffer.alloc(10 + byteCount, offset);
  item.writeUInt32BE(byteCount, item.writeUIntBE(offset, 0, 6));
  return item;
}

async function columnOf(cells: (Buffer | null)[], checksumError = 0) {
  const span = spanOf(Buffer.concat(cells.filter((cell) => cell !== null)));
  const writer = new ParquetWriter({ fields: [SYSTEM.raw] });
  writer.add(cells.length, [cells]);
  const { bytes } = writer.finish(footerOf([{ ...span, crc32c: span.crc32c + checksumError }]));
  return new RawColumn(await ParquetFile.open(sourceOf(bytes)), 'a.parquet');
}

describe.each([20, 400_000])('entries of %i bytes', (byteCount) => {
  const item = (offset: number) => itemOf(offset, byteCount);
  const cells = [item(7), null, Buffer.concat([item(5), item(8)]), item(6), null, item(10)];

  test('are replayed in order, whichever cells have them', async () => {
    const group = new EntryGroup(await readItems(await columnOf(cells), 0));
    const { count, bytes } = group.read({ from: 6, to: 20, bytesMax: Infinity })!;
    expect(count).toBe(3);
    expect(bytes.equals(Buffer.concat([6, 7, 8].map((offset) => item(offset).subarray(6))))).toBe(true);
    expect(group.read({ from: 9, to: 20, bytesMax: Infinity })).toBeUndefined();
  });

  test("are refused if they fail their row group's checksum", async () => {
    await expect(readItems(await columnOf(cells, 1), 0)).rejects.toThrow('fails the checksum of row group 0');
  });
});

test('rows keep their own ids where a batch starts late or has holes', () => {
  const group = new RowGroup(3);
  const message = unopenedMessageOf(Buffer.alloc(0));
  const rest = { message, schemaVersion: 1, undecoded: undefined, columns: [], cells: [], raw: null };
  const add = (offset: number, batchIndex?: number, batchSize?: number) => {
    const place = { offset, ledgerId: 9, entryId: offset - 100, storedAtMs: offset };
    group.add({ ...rest, place, batchIndex, batchSize }, 0);
  };
  for (const index of [2, 3, 5]) add(100, index, 6);
  add(101, 6, 7);
  add(102);
  add(103, 2, 3);
  const columns = group.finish();
  const cellsOf = (field: Field) => columns[SYSTEM_SCHEMA.fields.indexOf(field)];
  expect(cellsOf(SYSTEM.messageId)).toEqual(
    ['0:2/6', '0:3/6', '0:5/6', '1:6/7', '2', '3:2/3'].map((middle) => `9:${middle}@3`),
  );
  expect(cellsOf(SYSTEM.batchIndex)).toEqual([2, 3, 5, 6, null, 2]);
  expect(cellsOf(SYSTEM.offset)).toEqual([100, 100, 100, 101, 102, 103]);
});
