import { encodeState, stateOf } from '../src/offload/state.ts';
import { ParquetWriter } from '../src/parquet/writer.ts';
import { RawColumn } from '../src/raw-column.ts';
import { field, open } from './parquet/tables.ts';

const refusalOf = (name) =>
  expect.objectContaining({
    code: 'UnsupportedFormat',
    message: expect.stringContaining(`${name} has format version 2`),
  });

test('a data file whose raw entries have a newer format is refused by name', async () => {
  const file = await open(
    new ParquetWriter({ fields: [field('string')] }).finish({ 'geminga.format': '2' }).bytes,
  );
  expect(() => new RawColumn(file, 'data/new.parquet')).toThrow(refusalOf('data/new.parquet'));
});

test("so are a commit's positions", () => {
  const state = encodeState({ positions: [1], storedAtMs: [1] }).replace('"format":1', '"format":2');
  expect(() => stateOf({ state } as never)).toThrow(refusalOf("the table's state"));
});
