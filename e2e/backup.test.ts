import { cp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AdminClient } from '@geminga/client/admin';
import {
  adminOutput,
  removeDirectory,
  type Server,
  startServer,
  temporaryDirectory,
} from './support/index.ts';
import { publishTexts, takeTexts } from './support/messages.ts';

const TOPIC = 'orders';
const PARTS = ['metadata', 'ledgers', 'journal'];

let copies: string;
let server: Server | undefined;
let admin: AdminClient;

/** `cold` has "a". The next run adds "b" before `early`, and "c" in a new ledger before `late`. */
beforeAll(async () => {
  copies = await temporaryDirectory();
  const source = await startServer();
  const copyTo = (name) => cp(source.dataDir, join(copies, name), { recursive: true });
  const snapshot = async (name) => {
    process.kill(source.pid, 'SIGSTOP');
    await copyTo(name).finally(() => process.kill(source.pid, 'SIGCONT'));
  };
  const client = new AdminClient({ url: source.grpcAddress });
  try {
    await takeTexts(source.grpcAddress, TOPIC, 0);
    await publishTexts(source.grpcAddress, TOPIC, ['a']);
    await source.stop();
    await copyTo('cold');
    await source.restart();
    await publishTexts(source.grpcAddress, TOPIC, ['b']);
    await snapshot('early');
    await client.unloadTopic({ topic: TOPIC });
    await publishTexts(source.grpcAddress, TOPIC, ['c']);
    await snapshot('late');
  } finally {
    client.close();
    await source.dispose();
  }
});

afterEach(async () => {
  admin.close();
  await server?.dispose();
});
afterAll(() => removeDirectory(copies));

/** Starts on the metadata of one copy, and the ledgers and journal of another. */
async function startOn(metadata, rest, prepare?: (dataDir: string) => Promise<void>) {
  const dataDir = join(copies, 'restored');
  await rm(dataDir, { recursive: true, force: true });
  for (const part of PARTS)
    await cp(join(copies, part === 'metadata' ? metadata : rest, part), join(dataDir, part), {
      recursive: true,
    });
  await prepare?.(dataDir);
  server = await startServer({ dataDir });
  admin = new AdminClient({ url: server.grpcAddress });
  return server.grpcAddress;
}

test('a snapshot of a running server starts as after a crash', async () => {
  const url = await startOn('late', 'late');
  expect(await admin.getRestore({})).toMatchObject({ state: 'none' });
  expect(await takeTexts(url, TOPIC, 3)).toEqual(['a', 'b', 'c']);
});

test('a cold copy that is declared as restored goes on with new ids', async () => {
  const url = await startOn('cold', 'cold', (dataDir) => writeFile(join(dataDir, 'RESTORED'), ''));
  expect(await adminOutput(url, 'restore accept')).toMatch(/accepted.*Topics with losses: +0/s);
  await admin.finishRestore({});
  const [id] = await publishTexts(url, TOPIC, ['d']);
  expect(id.ledgerId).toBeGreaterThan(1e9);
  expect(await takeTexts(url, TOPIC, 2)).toEqual(['a', 'd']);
  expect(await readdir(server!.dataDir)).not.toContain('RESTORED');
});

test('a plain copy whose metadata came first says so, and what it does not know is kept', async () => {
  const url = await startOn('early', 'late');
  const { state, reason, unknownLedgers } = await admin.getRestore({});
  expect([state, reason]).toEqual(['found', expect.stringContaining('the metadata does not name')]);
  expect(server!.output).toContain('no topic is served until `geminga admin restore accept`');
  await admin.acceptRestore({});
  expect(await takeTexts(url, TOPIC, 2)).toEqual(['a', 'b']);
  const ledgerIds = unknownLedgers.filter(({ messages }) => messages > 0).map(({ ledgerId }) => ledgerId);
  await admin.adoptLedgers({ topic: 'found', ledgerIds });
  expect(await takeTexts(url, 'found', 1)).toEqual(['c']);
});

test('ledgers that are older than the metadata say so, and the topic goes on with what they have', async () => {
  const url = await startOn('late', 'cold');
  expect(await admin.getRestore({})).toMatchObject({ state: 'found' });
  const segments = async (directory) => {
    const names = (await readdir(directory)).filter((name) => name.endsWith('.segment'));
    // Past the header, whose mark each start writes.
    return Promise.all(
      names.map(async (name) => (await readFile(join(directory, name))).subarray(4096, 65_536)),
    );
  };
  expect(await segments(join(server!.dataDir, 'journal'))).toEqual(
    expect.arrayContaining(await segments(join(copies, 'cold/journal'))),
  );
  await admin.acceptRestore({});
  expect((await admin.getRestore({})).losses).toMatchObject([{ ledgers: 1, entries: 1 }]);
  await publishTexts(url, TOPIC, ['d']);
  expect(await takeTexts(url, TOPIC, 2)).toEqual(['a', 'd']);
});
