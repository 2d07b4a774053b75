import { GemingaError } from '@geminga/protocol';
import { chunksOf, entryOf, FORMATS, range, startWorld } from '../offload/world.ts';
import { pathsIn } from '../support/stores.ts';
import { jsonSchema, query } from './support.ts';

const VALUES = 'select decode(_value) from orders';
const valuesOf = async (world, options?, sql = VALUES) => (await query(world, sql, options)).rows.flat();
const isDataRead = ({ operation, path }) => operation === 'read' && /p\d+-\d+-\d+.*\.parquet$/.test(path);

function once(isDue, act) {
  let isDone = false;
  return async (step) => {
    if (isDone || !isDue(step)) return;
    isDone = true;
    await act();
  };
}

describe.each(FORMATS)('%s', (format) => {
  test.each([
    ['the snapshot is loaded', ({ operation }) => ['read', 'list'].includes(operation)],
    ['its files are read', isDataRead],
    ['the tail is read', ({ operation }) => operation === 'readLog'],
  ])('a commit, a merge and a sweep just before %s lose and repeat nothing', async (_, isDue) => {
    const world = startWorld(format, { snapshotSeconds: 0 });
    const committer = world.process();
    for (const turn of range(8)) {
      await committer.catchUp();
      world.publish(entryOf(String(turn)));
    }
    const { files } = (await world.snapshot())!;
    const hook = once(isDue, async () => {
      for (const pass of range(3)) {
        world.clock.advance(5000 * pass);
        await committer.catchUp();
      }
    });
    expect(await valuesOf(world, { hook })).toEqual(range(8).map(String));
    expect(await pathsIn(world.store)).not.toContain(files[0]!.path);
  });

  test('files and a tail of three schemas are the columns that the table will have', async () => {
    const world = startWorld(format);
    const version = (type, ...more) => {
      const item = { type: 'record', name: 'I', fields: [{ name: 'n', type }, ...more] };
      const [list, map] = [
        { type: 'array', items: item },
        { type: 'map', values: 'I' },
      ];
      return jsonSchema({ name: 'n', type }, { name: 'l', type: list }, { name: 'm', type: map }, ...more);
    };
    const added = { name: 'added', type: 'string' };
    world.schemas.push(version('int'), version('int', added), version('long', added));
    const items = [{ n: 1 }, { n: 2, added: 'two' }, { n: 2 ** 40, added: 'three' }];
    for (const [at, item] of items.entries()) {
      await world.process().catchUp();
      world.publish(entryOf(JSON.stringify({ ...item, l: [item], m: { k: item } }), { version: at }));
    }
    const all = "select columns('^[^_]') from orders";
    const { columns, rows } = await query(world, all);
    const cells = items.map(({ n, added = null }) =>
      format === 'iceberg'
        ? { n, added }
        : n < 3
          ? { n, added, n_long: null }
          : { n: null, added, n_long: n },
    );
    expect(rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])))).toEqual(
      cells.map((item) => ({ ...item, l: [item], m: { k: item } })),
    );
    expect(await query(world, all, { isFromBroker: true })).toMatchObject({ columns, rows });
    await world.process().catchUp();
    expect(await query(world, all)).toMatchObject({ columns, rows, stats: { tailEntries: 0 } });
  });
});

test('a chunked message is one row once its last chunk has come, wherever the table ends', async () => {
  const world = startWorld();
  const long = 'x'.repeat(2500);
  const [first, second, last] = chunksOf(long);
  world.publish([first, entryOf('between')]);
  await world.process().catchUp();
  world.publish(second);
  expect(await valuesOf(world)).toEqual(['between']);
  world.publish(last);
  expect(await valuesOf(world)).toEqual(['between', long]);
});

test('a tail of many containers has each message once, and a limit stops it', async () => {
  const world = startWorld('iceberg', { partitions: 2 });
  for (const partition of [0, 1])
    world.publish(
      range(160).map((at) => entryOf(`${partition * 160 + at} `.padEnd(100_000))),
      partition,
    );
  const numbers = 'select decode(_value)::int from';
  expect(await query(world, `${numbers} orders`)).toMatchObject({
    rows: range(320).map((number) => [number]),
    stats: { tailEntries: 320 },
  });
  const { rows, stats } = await query(world, `${numbers} "orders-partition-1" limit 1`);
  expect(rows).toEqual([[160]]);
  expect(stats.tailEntries).toBeLessThan(160);
});

test('a partition has only its own rows of the table', async () => {
  const world = startWorld('iceberg', { partitions: 2 });
  for (const value of ['old', 'new']) {
    await world.process().catchUp();
    for (const partition of [0, 1]) world.publish(entryOf(value), partition);
  }
  const { rows } = await query(world, 'select _message_id, decode(_value) from "orders-partition-1"');
  expect(rows).toEqual([
    ['7:0@1', 'old'],
    ['7:1@1', 'new'],
  ]);
});

test('a schema has columns before any message does, and a deleted one only by its messages', async () => {
  const world = startWorld('iceberg', { partitions: 2 });
  world.schemas.push(...['unused', 'old', 'current'].map((name) => jsonSchema({ name, type: 'int' })));
  for (const partition of [0, 1]) world.publish(entryOf(`{"old":${partition}}`, { version: 1 }), partition);
  expect(await query(world, "select columns('^[^_]') from orders", { deletedVersions: 2 })).toMatchObject({
    columns: ['old', 'current'],
    rows: [0, 1].map((old) => [old, null]),
  });
});

describe('failures', () => {
  async function committed() {
    const world = startWorld();
    world.publish(entryOf('old'));
    await world.process().catchUp();
    world.publish(entryOf('new'));
    return { world, path: (await world.snapshot())!.files[0]!.path };
  }

  test('a broker that fails over is asked again, and one that refuses fails the query', async () => {
    const { world } = await committed();
    const failing = (code) => ({
      hook: once(
        ({ operation }) => operation === 'readLog',
        () => Promise.reject(new GemingaError(code, 'not now')),
      ),
    });
    expect(await valuesOf(world, failing('Unavailable'))).toEqual(['old', 'new']);
    await expect(valuesOf(world, failing('PermissionDenied'))).rejects.toThrow('not now');
  });

  test('a damaged or missing file fails the query, and so does a table that is not there', async () => {
    const { world, path } = await committed();
    const bytes = Buffer.from(await world.store.read(path));
    bytes[bytes.indexOf('old')]! ^= 1;
    await world.store.write(path, bytes);
    await expect(valuesOf(world)).rejects.toThrow(`${path} is damaged`);
    await world.store.delete([path]);
    await expect(valuesOf(world)).rejects.toThrow(path);
    await world.store.delete(await pathsIn(world.store));
    await expect(valuesOf(world)).rejects.toThrow(/there is none at .*--from-broker/);
  });

  test('a topic that is created again is not taken for the old one', async () => {
    const { world } = await committed();
    const hook = once(isDataRead, () => (world.table = { ...world.table, id: 'another' }));
    await expect(valuesOf(world, { hook })).rejects.toThrow('deleted and created again');
  });
});
