import { systemClock } from '@geminga/runtime';
import type { TablePlace } from '../../src/api.ts';
import { openTable } from '../../src/formats/open.ts';
import { ParquetFile, sourceOf } from '../../src/parquet/file.ts';
import type { ObjectStore } from '../../src/stores/api.ts';
import { SYSTEM } from '../../src/system-columns.ts';

/* For the tests of other packages. */

export { faulty, MemoryStore } from './stores.ts';

/** Of messages that have no schema, in the order of partition and offset. */
export async function payloadsIn(table: TablePlace, store: ObjectStore): Promise<string[]> {
  const opened = await openTable(table, { clock: systemClock, openStore: () => Promise.resolve(store) });
  const rows: any[] = [];
  for (const { path } of (await opened.open().load())?.files ?? []) {
    const file = await ParquetFile.open(sourceOf(await store.read(path)));
    for (const group of file.rowGroups.keys()) {
      const fields = [SYSTEM.partition, SYSTEM.offset, SYSTEM.value];
      const [partitions, offsets, values]: any = await file.read(group, fields);
      for (let row = 0; row < values.length; row++)
        rows.push([partitions[row] * 1e6 + Number(offsets[row]), Buffer.from(values[row]).toString()]);
    }
  }
  return rows.sort(([one], [other]) => one - other).map(([, text]) => text);
}
