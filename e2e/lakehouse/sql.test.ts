import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { avro, schemas } from '@geminga/client/schema';
import { SeededRandom } from '@geminga/runtime/testing';
import { type LocalS3, startS3 } from '../../packages/lakehouse/test/support/s3.ts';
import { describeWith, GEMINGA, Program, removeDirectory, runCli } from '../support/index.ts';
import { startServer, temporaryDirectory } from '../support/index.ts';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});

async function startWorld(env = {}) {
  const server = await startServer({ env });
  const url = server.grpcAddress;
  const [admin, client] = [new AdminClient({ url }), new Client({ url })];
  const scratch = await temporaryDirectory();
  const options = { env: { ...env, GEMINGA_URL: url, TMPDIR: scratch } };
  const sql = (query, ...flags) => runCli(['sql', query, ...flags], options);
  return {
    ...{ admin, scratch, options, sql },
    async create(topic, policy, partitions = 0) {
      await admin.createTopic({ topic, partitions });
      const value = { commitIntervalMs: 3_600_000, ...policy };
      await admin.setPolicy({ level: 'topic', target: topic, name: 'lakehouse', value });
    },
    async publish(topic, schema, values) {
      const producer = await client.createProducer({ topic, schema });
      await Promise.all(values.map((value, at) => producer.send({ value, key: `k${at >> 7}` })));
      await producer.close();
    },
    async offload(topic) {
      await admin.offloadTopic({ topic });
      while ((await admin.getOffloadStatus({ topic })).lagEntries > 0)
        await new Promise((resolve) => setTimeout(resolve, 20));
    },
    async json(query, ...flags) {
      const { code, stdout, stderr } = await sql(query, '--output=json', '--stats', ...flags);
      expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/^{.*}\n$/) });
      const rows = stdout.split('\n').slice(0, -1);
      return { rows: rows.map((row) => JSON.parse(row)), stats: JSON.parse(stderr) };
    },
    async dispose() {
      admin.close();
      await client.close();
      await server.dispose();
      await removeDirectory(scratch);
    },
  };
}

let world: Awaited<ReturnType<typeof startWorld>>;

async function expectOneColumnIsCheap(policy) {
  const names = range(100).map((at) => `c${at}`);
  const random = new SeededRandom(1);
  const rows = range(2000).map(() => Object.fromEntries(names.map((name) => [name, random.integer(0, 1e9)])));
  await world.create('wide', policy);
  await world.publish(
    'wide',
    avro(record('Wide', Object.fromEntries(names.map((name) => [name, 'long'])))),
    rows,
  );
  await world.offload('wide');
  const { rows: answer, stats } = await world.json('select sum(c42) as total from wide');
  expect(answer).toEqual([{ total: rows.reduce((sum, { c42 }) => sum + c42!, 0) }]);
  expect(stats).toMatchObject({ rows: 1, tailEntries: 0, ms: expect.any(Number) });
  // The column's random bits cannot be read in less.
  expect(stats.bytesRead).toBeGreaterThan(rows.length * 3);
  expect(stats.bytesRead / stats.tableBytes).toBeLessThan(0.05);
}

describe('with local tables', () => {
  beforeAll(async () => {
    world = await startWorld();
  });
  afterAll(() => world.dispose());

  test('the three formats, their tails and a topic without a table can be joined', async () => {
    const schema = avro(record('Order', { id: 'int' }));
    const orders = (from) => range(500).map((at) => ({ id: from + at }));
    for (const format of ['iceberg', 'delta', 'hudi']) {
      await world.create(format, { format, bookieSeconds: 0, bookieBytes: 0 }, 2);
      await world.publish(format, schema, orders(0));
      await world.offload(format);
      await world.publish(format, schema, orders(500));
    }
    await world.admin.createTopic({ topic: 'plain' });
    await world.admin.createSubscription({ topic: 'plain', subscription: 'keeps' });
    await world.publish('plain', schema, [...orders(0), ...orders(500)]);
    const query = `select count(*) as count, sum(id) as total from iceberg join "public/default/delta" using (id)
      join "persistent://public/default/hudi" using (id) join public.default.plain using (id)`;
    const [direct, brokered] = [await world.json(query), await world.json(query, '--from-broker')];
    for (const { rows } of [direct, brokered]) expect(rows).toEqual([{ count: 1000, total: 499_500 }]);
    expect(direct.stats.filesRead).toBeGreaterThanOrEqual(3);
    expect(direct.stats.tailEntries).toBeGreaterThanOrEqual(4);
    expect(brokered.stats.tailEntries).toBeGreaterThan(direct.stats.tailEntries);
    expect(brokered.stats.bytesRead).toBe(0);
  });

  test('each message is there once while commits, merges and sweeps go on', async () => {
    await world.create('busy', { format: 'iceberg', commitIntervalMs: 100, snapshotSeconds: 0 });
    let [confirmed, isDone] = [0, false];
    const publishSome = async () => {
      await world.publish(
        'busy',
        schemas.string,
        range(20).map((at) => String(confirmed + at)),
      );
      confirmed += 20;
    };
    await publishSome();
    const publishing = (async () => {
      while (!isDone) await Promise.all([publishSome(), new Promise((resolve) => setTimeout(resolve, 100))]);
    })();
    try {
      for (let seen = 0; seen < 2;) {
        const count = confirmed;
        const { rows, stats } = await world.json(
          `select count(*) - count(distinct value) as repeats, count(*) filter (value::int < ${count}) as count from busy`,
        );
        expect(rows).toEqual([{ repeats: 0, count }]);
        if (stats.filesRead > 0) seen++;
      }
    } finally {
      isDone = true;
      await publishing;
    }
  });

  test('one column of a hundred costs under 5% of the bytes', () =>
    expectOneColumnIsCheap({ format: 'delta' }));

  describe('output', () => {
    const query = `select 9223372036854775807 as long, -0.000000000000000000010::decimal(38, 21) as exact,
      0.1::float as float, 'nan'::double as nan, timestamptz '2024-05-01 14:00:00.5+02' as "at",
      {l: [0.1::float, null], m: map {'k': date '2024-05-01'}} as nested, '\\xFF'::blob as bytes,
      chr(65279) || chr(27) || '[2J"a",' || chr(10) || chr(155) as text, '' as empty, null as empty`;
    const numbers = ['9223372036854775807', '-0.000000000000000000010', '0.1'];
    const nested = '{"l":[0.1,null],"m":{"k":"2024-05-01"}}';
    const printed = async (format) => (await world.sql(query, `--output=${format}`)).stdout;

    test('json', async () => {
      expect(await printed('json')).toBe(
        `{"long":${numbers[0]},"exact":${numbers[1]},"float":0.1,"nan":"NaN","at":"2024-05-01T12:00:00.500000Z",` +
          `"nested":${nested},"bytes":"/w==","text":"\ufeff\\u001b[2J\\"a\\",\\n\x9b","empty":"","empty:1":null}\n`,
      );
    });

    test('csv', async () => {
      expect(await printed('csv')).toBe(
        `long,exact,float,nan,at,nested,bytes,text,empty,empty:1\n${numbers.join()},NaN,2024-05-01T12:00:00.500000Z,` +
          `"${nested.replaceAll('"', '""')}",/w==,"\ufeff\x1b[2J""a"",\n\x9b","",\n`,
      );
    });

    test('table', async () => {
      const [header = '', row = '', ...rest] = (await printed('table')).split('\n');
      expect(row.split(/ {2,}/)).toEqual([
        ...[...numbers, 'NaN', '2024-05-01T12:00:00.500000Z', nested, 'base64:/w=='],
        ...['\ufeff\\u001b[2J"a",\\n\\u009b', 'NULL'],
      ]);
      expect([header.indexOf('empty:1'), rest]).toEqual([row.indexOf('NULL'), ['']]);
    });
  });

  test.each([
    ['from absent', /^geminga: persistent:\/\/public\/default\/absent does not exist\n$/],
    [
      "select case when range < 9000000 then 0 else error(chr(27) || '[2J') end from range(9000001) offset 8990000",
      /^geminga: Invalid Input Error: \\u001b\[2J\n$/,
    ],
  ])('%s fails with its cause', async (query, message) => {
    expect(await world.sql(query)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(await readdir(world.scratch)).toEqual([]);
  });

  test.each([
    ['a closed pipe', 0, (program) => program.child.stdout.destroy()],
    ['SIGINT', null, (program) => program.child.kill('SIGINT')],
  ])('%s ends an endless result quietly, and leaves no file', async (_, code, end) => {
    const query = 'select range from range(1000000000000000)';
    const program = new Program([...GEMINGA, 'sql', query, '--output=csv'], world.options);
    await program.printed(/^range\n0\n/);
    expect(await readdir(world.scratch)).toHaveLength(1);
    end(program);
    expect(await program.ended).toMatchObject({ code, stderr: '' });
    expect(await readdir(world.scratch)).toEqual([]);
  });

  test('without DuckDB, it says what is missing', async () => {
    const directory = await temporaryDirectory();
    const hooks = `export const resolve = (name, context, next) => next(name.replace('@duckdb/', '@absent/'), context);`;
    await writeFile(join(directory, 'hooks.mjs'), hooks);
    const env = { NODE_OPTIONS: `--no-warnings --experimental-loader=${join(directory, 'hooks.mjs')}` };
    const result = await runCli(['sql', 'select 1'], { env }).finally(() => removeDirectory(directory));
    expect(result).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('SQL needs the optional package @duckdb/node-api'),
    });
  });
});

describeWith('seaweedfs', 'with a table in S3', () => {
  let s3: LocalS3;
  beforeAll(async () => {
    s3 = await startS3();
    world = await startWorld(s3.env);
  });
  afterAll(async () => {
    await world.dispose();
    await s3.stop();
  });

  test('one column of a hundred costs under 5% of the bytes, and the brokers serve whoever the store refuses', async () => {
    await expectOneColumnIsCheap({ format: 'iceberg', location: `s3://${s3.bucket}/tables` });
    const stranger = { env: { ...world.options.env, AWS_SECRET_ACCESS_KEY: 'wrong' } };
    const count = ['sql', 'select count(*) as count from wide', '--output=csv'];
    expect(await runCli(count, stranger)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/cannot read the table of .*wide: .*--from-broker/),
    });
    expect(await runCli([...count, '--from-broker'], stranger)).toMatchObject({ stdout: 'count\n2000\n' });
  });
});
