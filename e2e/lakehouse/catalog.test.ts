import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { Closer } from '@geminga/runtime';
import { refusal, serve, TestCatalog } from '../../packages/lakehouse/test/formats/iceberg/catalog.ts';
import { eventually } from '../cluster/load.ts';
import { addressFlags, removeDirectory, runCli, startServer, temporaryDirectory } from '../support/index.ts';

let parts, directory;
beforeAll(async () => {
  parts = new Closer();
  directory = await temporaryDirectory();
  parts.add({ close: () => removeDirectory(directory) });
});
afterAll(() => parts.close());

test('--catalog-credentials-file signs in to its own catalogs only, and is read again when it changes', async () => {
  const file = join(directory, 'catalogs.yaml');
  const catalog = new TestCatalog();
  const shownToStranger = new Set();
  let location = '';
  let token = 'not issued yet';
  const listener = await serve((call) => {
    if (call.url.pathname.startsWith('/stranger/')) shownToStranger.add(call.authorization);
    if (call.authorization !== `Bearer ${token}`) return refusal(401, 'Who are you?');
    return catalog.answer(call, async (path, bytes) => {
      await mkdir(dirname(join(location, path)), { recursive: true });
      await writeFile(join(location, path), bytes);
    });
  });
  parts.add({ close: () => listener.stop() });
  const { origin } = listener;
  await writeFile(file, `${origin}/ours:\n  token: expired-token\n`);
  const server = await startServer({ args: [`--catalog-credentials-file=${file}`] });
  parts.add({ close: () => server.dispose() });
  const admin = parts.add(new AdminClient({ url: server.grpcAddress }));
  const client = parts.add(new Client({ url: server.grpcAddress }));
  const status = (topic) => admin.getOffloadStatus({ topic });

  for (const topic of ['ours', 'stranger']) {
    await (await client.createProducer({ topic })).send({ value: 'a' });
    const value = { format: 'iceberg', catalog: `${origin}/${topic}?warehouse=house` };
    await admin.setPolicy({ level: 'topic', target: topic, name: 'lakehouse', value });
    await eventually(async () => (await status(topic)).state === 'failing');
  }
  const { error, table } = await status('ours');
  expect(error).toContain('Who are you?');

  [location, token] = [fileURLToPath(table.location), 'fresh-token'];
  await writeFile(file, `${origin}/ours:\n  token: fresh-token\n`);
  await admin.offloadTopic({ topic: 'ours' });
  await eventually(async () => (await status('ours')).state === 'caught_up');
  const { snapshots, 'current-snapshot-id': current } = catalog.tables.get('public.default.ours')!.metadata;
  expect(snapshots.find((each) => each['snapshot-id'] === current).summary).toMatchObject({
    'total-records': '1',
  });
  expect([...shownToStranger]).toEqual([undefined]);
  expect(error + server.output).not.toMatch(/(expired|fresh)-token/);
});

test('a --catalog-credentials-file that cannot be read stops the start', async () => {
  const flags = [`--data-dir=${directory}/data`, `--catalog-credentials-file=${directory}/absent.yaml`];
  expect(await runCli(['standalone', ...addressFlags(), ...flags])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--catalog-credentials-file cannot be used'),
  });
});
