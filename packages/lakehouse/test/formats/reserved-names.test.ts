import { SYSTEM_SCHEMA } from '../../src/system-columns.ts';

/** The columns that engines add to a table's own. The Python readers overlook a clash, and Spark does not. */
const RESERVED = {
  iceberg: /^_(file|pos|deleted|spec_id|partition|row_id|last_updated_sequence_number)$/,
  'change feeds': /^_(change_(type|ordinal)|commit_(snapshot_id|version|timestamp))$/,
  hudi: /^_hoodie_/,
  spark: /^_metadata$/,
};

test.each(Object.entries(RESERVED))('no system column has a name that is reserved for %s', (_, reserved) => {
  expect(SYSTEM_SCHEMA.fields.filter(({ name }) => reserved.test(name))).toEqual([]);
});
