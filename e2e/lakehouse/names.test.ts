import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { avro } from '@geminga/client/schema';
import { parseTopicName } from '@geminga/protocol';
import { Closer } from '@geminga/runtime';
import { goodNames } from '../../packages/broker/test/names/table.ts';
import { directoryOf, identifierOf } from '../../packages/lakehouse/src/names.ts';
import { serve, TestCatalog } from '../../packages/lakehouse/test/formats/iceberg/catalog.ts';
import { startReaders } from '../../packages/lakehouse/test/support/readers.ts';
import { startS3 } from '../../packages/lakehouse/test/support/s3.ts';
import { eventually } from '../cluster/load.ts';
import { describeWith, runCli, startServer } from '../support/index.ts';

describe('the spelling of names', () => {
  const good = goodNames('topic');
  const withImitations = (spell) => [
    ...new Set([...good, ...good.map(spell), 'orders-latest', 'orders__latest', 'a.']),
  ];

  test('in a catalog is plain, and shared by no two tables', () => {
    const tables = withImitations(identifierOf)
      .map(identifierOf)
      .flatMap((name) => [name, `${name}__latest`]);
    expect(tables.filter((name) => !/^[a-z][a-z0-9_]{0,99}$/.test(name))).toEqual([]);
    expect(new Set(tables).size).toBe(tables.length);
  });

  test('in a store is plain, and shared by no two, also where case is ignored', () => {
    const spell = (local) => directoryOf(parseTopicName(local), '').split('/')[2]!.slice(0, -1);
    const directories = withImitations(spell).map(spell);
    expect(directories.filter((name) => !/^[a-z0-9][a-z0-9_.-]{0,99}(?<!\.)$/.test(name))).toEqual([]);
    expect(new Set(directories).size).toBe(directories.length);
  });

  test.each([
    ['team_a', 'team_a', 'team_a'],
    ['team-a', 'team-a', 'team__a'],
    ['orders.v2', 'orders.v2', 'orders_v2___ace4ce8e'],
    ['Orders', 'orders--b7e8acdd', 'orders___b7e8acdd'],
    ['订单', 'x--3d5436ea', 'x___3d5436ea'],
  ])('never changes: %s is %s, and %s in a catalog', (name, directory, identifier) => {
    expect(directoryOf(parseTopicName(name), '0123456789')).toBe(`public/default/${directory}-01234567`);
    expect(identifierOf(name)).toBe(identifier);
  });
});

const FORMATS = ['iceberg', 'delta', 'hudi'] as const;
const FIELDS = {
  名字: 'u540du5b57',
  a$b: 'a_b',
  id: 'id',
  ID: 'ID_2',
  constructor: 'constructor',
  select: 'select',
};
const SCHEMA = avro({
  type: 'record',
  name: 'Row',
  fields: Object.keys(FIELDS).map((name) => ({ name, type: 'string' })),
});

/** Each has a look-alike, which is deleted. */
const PAIRS = [
  [`shop/eu/it's "50%2F" a\\b?#*`, `shop/eu/it's "50%2f" a\\b?#*`],
  [`shop/eu/${'订'.repeat(85)}`, `shop/eu/${'订'.repeat(84)}単`],
  ['Team.A/a=b/caf\u00e9.csv', 'Team.A/a=b/cafe\u0301.csv'],
  ['team-a/_n/Orders', 'team_a/_n/Orders'],
] as const;

describeWith('table-readers', 'tables of topics with awkward names', (python) => {
  describeWith('seaweedfs', 'on a disk and in S3', () => {
    const parts = new Closer();
    let s3, server, admin, client, readers;
    beforeAll(async () => {
      readers = startReaders(python);
      parts.add({ close: () => readers.stop() });
      s3 = await startS3();
      parts.add({ close: () => s3.stop() });
      server = await startServer({ env: s3.env });
      parts.add({ close: () => server.dispose() });
      admin = parts.add(new AdminClient({ url: server.grpcAddress }));
      client = parts.add(new Client({ url: server.grpcAddress }));
      const names = PAIRS.flat().map(parseTopicName);
      for (const tenant of new Set(names.map((name) => name.tenant))) await admin.createTenant({ tenant });
      for (const namespace of new Set(names.map((name) => `${name.tenant}/${name.namespace}`)))
        await admin.createNamespace({ namespace, bundles: 1 });
    });
    afterAll(() => parts.close());

    async function tableOf(topic, policy) {
      await admin.createTopic({ topic, partitions: 1 });
      const value = { commitIntervalMs: 3_600_000, ...policy };
      await admin.setPolicy({ level: 'topic', target: topic, name: 'lakehouse', value });
      const producer = await client.createProducer({ topic, schema: SCHEMA });
      const row = Object.fromEntries(Object.keys(FIELDS).map((field) => [field, field]));
      await producer.send({ value: row, key: topic, properties: { ['__proto__']: topic } });
      await producer.close();
      await admin.offloadTopic({ topic });
      await eventually(async () => (await admin.getOffloadStatus({ topic })).state === 'caught_up');
      return (await admin.getOffloadStatus({ topic })).table.location;
    }

    const rowOf = (topic) => ({
      ...Object.fromEntries(Object.entries(FIELDS).map(([field, column]) => [column, field])),
      _key: topic,
      _properties: [['__proto__', topic]],
    });

    test.each([
      ['a disk', 0],
      ['S3', 1],
    ])('in %s are read by other people and by SQL, and outlast their look-alikes', async (store, turn) => {
      const location = store === 'S3' ? `s3://${s3.bucket}/tables` : undefined;
      const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = s3.env;
      const access = location && { s3: { endpoint: s3.endpoint, accessKeyId, secretAccessKey } };
      const tables = await Promise.all(
        PAIRS.map(async ([topic, lookAlike], at) => {
          const format = FORMATS[(at + turn) % 3]!;
          const [kept, gone] = await Promise.all(
            [topic, lookAlike].map((name) => tableOf(name, { format, location })),
          );
          await admin.deleteTopic({ topic: lookAlike, force: true });
          return {
            topic,
            kept: { format, location: kept, ...access },
            gone: { format, location: gone, ...access },
          };
        }),
      );
      for (const { topic, kept, gone } of tables) {
        await eventually(() =>
          readers.read(gone).then(
            () => false,
            () => true,
          ),
        );
        expect((await readers.read(kept)).rows).toMatchObject([rowOf(topic)]);
      }

      const query = tables
        .map(({ topic }) => `select _key, u540du5b57 from "${topic.replaceAll('"', '""')}"`)
        .join(' union all ');
      const { stdout, stderr } = await runCli(['sql', query, '--output=json', '--stats'], {
        env: { ...s3.env, GEMINGA_URL: server.grpcAddress },
      });
      expect(stderr).toContain(`"filesRead":${tables.length}`);
      expect(
        new Set(
          stdout
            .trimEnd()
            .split('\n')
            .map((line) => JSON.parse(line)),
        ),
      ).toEqual(new Set(tables.map(({ topic }) => ({ _key: topic, u540du5b57: '名字' }))));
      for (const { topic } of tables) await admin.deleteTopic({ topic, force: true });
    });

    test('of the tenants team-a and team_a are apart in a catalog', async () => {
      const catalog = new TestCatalog();
      const listener = await serve((call) => catalog.answer(call));
      parts.add({ close: () => listener.stop() });
      const policy = { format: 'iceberg', catalog: `${listener.origin}?warehouse=house` };
      await Promise.all(['team-a/_n/t', 'team_a/_n/t'].map((topic) => tableOf(topic, policy)));
      const namespace = identifierOf('_n');
      expect([...catalog.tables.keys()].sort()).toEqual([`team__a.${namespace}.t`, `team_a.${namespace}.t`]);
    });
  });
});
