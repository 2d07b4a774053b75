import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import {
  adminOutput,
  describeWith,
  type LocalBookie,
  type LocalCluster,
  startCluster,
} from '../support/index.ts';
import { eventually, readTopic } from './load.ts';

const MIB = 1024 * 1024;

async function fileWith({ dataDir }: LocalBookie, text: string) {
  for (const name of (await readdir(dataDir, { recursive: true })).sort()) {
    if (!/\.(segment|archive)$/.test(name)) continue;
    const position = (await readFile(join(dataDir, name))).indexOf(text);
    if (position >= 0) return { path: join(dataDir, name), position };
  }
  throw new Error(`no file has ${text}`);
}

async function corrupt(bookie: LocalBookie, text: string) {
  const { path, position } = await fileWith(bookie, text);
  const file = await open(path, 'r+');
  await file.write('#', position);
  await file.close();
  return path;
}

describeWith('etcd', 'a damaged file', () => {
  let cluster: LocalCluster, client: Client, admin: AdminClient;
  beforeAll(async () => {
    // Only the second bookie scrubs, so only its mover can find the first one's damage.
    const bookieArgs = (index) =>
      index === 1 ? ['--scrub-interval=1s', '--scrub-rate=64Mi'] : ['--scrub-rate=0'];
    cluster = await startCluster({ brokers: 1, bookieArgs });
    client = new Client({ url: cluster.grpcUrl });
    admin = new AdminClient({ url: cluster.grpcUrl });
  });
  afterAll(async () => {
    admin.close();
    await client.close();
    await cluster.close();
  });

  async function producerOf(topic: string) {
    await (await client.subscribe({ topic, subscription: 's' })).close();
    return client.createProducer({ topic });
  }

  async function expectRepaired(bookie: LocalBookie, path: string, topic: string, texts: string[]) {
    await eventually(() => bookie.output.includes(`"file":"${path}"`));
    expect(bookie.output).toMatch(new RegExp(`"level":"error".*${path} has a damaged`));
    await eventually(() => !existsSync(path));
    await eventually(async () => {
      const { bookies, underReplicatedLedgers } = await admin.listBookies();
      const { damageCount, damagedFileCount } = bookies.find(({ id }) => id === bookie.id)!;
      return damageCount === 1 && damagedFileCount === 0 && underReplicatedLedgers === 0;
    });
    // The proof of repair: with no broker's memory and no other bookie to help, it has every message.
    await admin.unloadTopic({ topic });
    const others = cluster.bookies.filter((other) => other !== bookie);
    for (const other of others) other.pause();
    expect(await readTopic(cluster, topic)).toEqual(texts);
    for (const other of others) other.resume();
  }

  // First, while the mover has no reason to take a file from under `corrupt`.
  test('that nobody reads is found by the scrubber and repaired, although its ledger is open', async () => {
    const bookie = cluster.bookies[1]!;
    const producer = await producerOf('idle');
    const texts = ['the first of an open ledger', 'the second of an open ledger', 'the third'];
    for (const value of texts) await producer.send({ value });
    await expectRepaired(bookie, await corrupt(bookie, texts[1]!), 'idle', texts);
    expect(await adminOutput(cluster.grpcUrl, 'bookies list')).toMatch(
      new RegExp(`${bookie.id} .* \\d{4}-\\S+Z +1 found, cleared`),
    );
  }, 180_000);

  test('that the mover meets is named and repaired from replicas, while other files are still collected', async () => {
    const bookie = cluster.bookies[0]!;
    const [kept, junk] = [await producerOf('kept'), await producerOf('junk')];
    const texts = Array.from({ length: 34 }, (_, number) => `a message that stays, number ${number}.`);
    const value = randomBytes(4 * MIB);
    for (const text of texts) await Promise.all([kept.send({ value: text }), junk.send({ value })]);
    await Promise.all([kept.close(), junk.close(), admin.unloadTopic({ topic: 'kept' })]);
    const damaged = await corrupt(bookie, texts[3]!);
    const sound = (await fileWith(bookie, texts[20]!)).path;
    expect(sound).not.toBe(damaged);

    await admin.deleteTopic({ topic: 'junk', force: true });
    await eventually(() => !existsSync(sound));
    await expectRepaired(bookie, damaged, 'kept', texts);
  }, 180_000);
});
