import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describeWith } from '../../../../e2e/support/tools.ts';
import { openStore } from '../../src/stores/open.ts';
import { type Readers, type ReadRequest, startReaders } from '../support/readers.ts';
import { type LocalS3, startS3 } from '../support/s3.ts';
import { pathsIn, temporaryStore } from '../support/stores.ts';
import { EVOLVED, inOrder, Lake, rowOf } from './delta-lake.ts';
import { DAY, labelsOf, plain } from './fixture.ts';

describeWith('table-readers', 'Delta, as deltalake reads it', (python) => {
  let readers: Readers;
  beforeAll(() => void (readers = startReaders(python)));
  afterAll(() => readers.stop());

  const read = (lake: Lake, more: Partial<ReadRequest> = {}) =>
    readers.read({ format: 'delta', location: lake.store.url, ...more });

  async function expectExactThroughLife(lake: Lake, more: Partial<ReadRequest> = {}): Promise<void> {
    const expectExact = async () => expect(inOrder((await read(lake, more)).rows)).toEqual(lake.rows);
    await lake.commit({});
    await expectExact();
    await lake.commit({
      a: [rowOf(0), rowOf(1)],
      b: [rowOf(2)],
      old: [rowOf(3, false, DAY - 1)],
      kept: [rowOf(4)],
    });
    await expectExact();
    expect(inOrder((await read(lake, { ...more, filter: [] })).rows)).toEqual(lake.rows);
    lake.schema = EVOLVED;
    await lake.commit({ c: [rowOf(5, true)] });
    await expectExact();
    await lake.commit({ ab: [rowOf(0), rowOf(1), rowOf(2)] }, ['a', 'b'], { isRewrite: true });
    await lake.commit({}, ['old']);
    await expectExact();
    await lake.appendUpTo(13);
    await lake.commit({}, ['c']);
    await lake.table.sweep();
    const paths = await pathsIn(lake.store);
    expect(paths.filter((path) => path.startsWith('_delta_log/'))[0]).toMatch(/0009\.checkpoint\.parquet$/);
    expect(paths.filter((path) => /\b(a|b|c|old)_v/.test(path))).toEqual([expect.stringContaining('c_v3_')]);
    await expectExact();
    expect(plain(await lake.open().load())).toEqual(plain(await lake.table.load()));
  }

  test.each([true, false])(
    'has the rows after every kind of change, with isPartitioned %s',
    async (isPartitioned) => {
      const lake = new Lake(temporaryStore(), isPartitioned);
      await expectExactThroughLife(lake);
      expect((await read(lake)).types).toMatchObject({
        _publish_day: 'date',
        _publish_time: 'timestamp',
        _properties: 'map<string, string>',
        _raw: 'binary',
        price: 'decimal(9, 2)',
        items: 'list<struct<x: int, later: string>>',
      });
    },
  );

  test('finds the rows at the very bounds of a file, and does not open the others', async () => {
    const lake = new Lake(temporaryStore());
    const { files } = await lake.commit({ wanted: [rowOf(3), rowOf(4)], other: [rowOf(9, false, DAY + 1)] });
    await lake.store.delete(files.filter(({ label }) => label === 'other').map(({ path }) => path));
    await expect(read(lake)).rejects.toThrow(/other_v1/);
    const cases: [NonNullable<ReadRequest['filter']>[0], number[]][] = [
      [
        ['_publish_day', '=', '2026-01-01'],
        [3, 4],
      ],
      [['_offset', '=', 4], [4]],
      [['_publish_time', '=', '2026-01-01T00:00:04.000999Z'], [4]],
      [['_publish_time', '<=', '2026-01-01T00:00:03.000999Z'], [3]],
      [['a_string', '=', rowOf(4).a_string], [4]],
      [['a_date', '=', '1969-12-27'], [4]],
      [['a_double', '=', 4 / 3], [4]],
      [['a_int', '>=', -4], [3]],
    ];
    for (const [condition, offsets] of cases) {
      const { rows } = await read(lake, { filter: [condition] });
      expect([condition, inOrder(rows).map((row) => Number(row._offset))]).toEqual([condition, offsets]);
    }
    const { rows } = await read(lake, {
      filter: [
        ['_key', '=', rowOf(4)._key],
        ['_offset', '<', 9],
      ],
    });
    expect(rows.map((row) => row._offset)).toEqual([4n]);
  });

  test('is not misled by the entry and the hint that a sleeper leaves', async () => {
    const lake = new Lake(temporaryStore());
    await lake.appendUpTo(12);
    const late = ['_delta_log/_last_checkpoint', '_delta_log/00000000000000000010.json'];
    const saved = await Promise.all(late.map((path) => lake.store.read(path)));
    await lake.commit({}, ['more-11']);
    await lake.appendUpTo(23);
    await lake.table.sweep();
    for (const [index, path] of late.entries()) await lake.store.write(path, saved[index]!);
    expect(inOrder((await read(lake, { filter: [] })).rows)).toEqual(lake.rows);
    expect(plain(await lake.open().load())).toEqual(plain(await lake.table.load()));
  });

  test('goes on after deltalake writes over a checkpoint, vacuums and sets a description', async () => {
    const lake = new Lake(temporaryStore());
    await lake.appendUpTo(9);
    const before = await lake.commit({}, ['more-1']);
    const script = `
import os, sys
from deltalake import DeltaTable
os.remove(sys.argv[1].removeprefix("file://") + "/_delta_log/00000000000000000009.checkpoint.parquet")
os.remove(sys.argv[1].removeprefix("file://") + "/_delta_log/_last_checkpoint")
table = DeltaTable(sys.argv[1])
table.create_checkpoint()
print(table.vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False), flush=True)
table.alter.set_table_description("Orders")
os._exit(0)`;
    const { stdout } = await promisify(execFile)(python, ['-c', script, lake.store.url], { env: {} });
    expect(stdout).toContain('more-1_v1_');
    const after = await lake.open().load();
    expect(after!.version).toBeGreaterThan(before.version);
    expect([labelsOf(after), after!.schema, after!.state]).toEqual([
      labelsOf(before),
      before.schema,
      before.state,
    ]);
    await lake.appendUpTo(24);
    await lake.table.sweep();
    expect(inOrder((await read(lake)).rows)).toEqual(lake.rows);
  });

  describeWith('seaweedfs', 'on S3', () => {
    const environment = { ...process.env };
    let s3: LocalS3;
    beforeAll(async () => {
      s3 = await startS3();
      Object.assign(process.env, s3.env);
    });
    afterAll(async () => {
      process.env = environment;
      await s3.stop();
    });

    test('has the rows after every kind of change, and leaves nothing when dropped', async () => {
      const lake = new Lake(await openStore(`s3://${s3.bucket}/delta`));
      const { AWS_ACCESS_KEY_ID: accessKeyId = '', AWS_SECRET_ACCESS_KEY: secretAccessKey = '' } = s3.env;
      await expectExactThroughLife(lake, { s3: { endpoint: s3.endpoint, accessKeyId, secretAccessKey } });
      await lake.table.drop();
      expect(await pathsIn(lake.store)).toEqual([]);
    });
  });
});
