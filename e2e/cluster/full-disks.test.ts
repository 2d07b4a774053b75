import { randomBytes } from 'node:crypto';
import { rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { take, values } from '../grpc/helpers.ts';
import {
  describeWith,
  Program,
  removeDirectory,
  ROOT,
  startCluster,
  startServer,
  temporaryDirectory,
} from '../support/index.ts';
import { scrapeMetrics } from '../support/metrics.ts';
import { describeWithMounts, mountSmallDisk } from '../support/small-disk.ts';
import { eventually } from './load.ts';

const MIB = 1024 * 1024;
const DISK_BYTES = 24 * MIB;
const RESERVE = '--disk-reserve=8Mi';
const topic = 'orders';
const SUBSCRIPTION = { topic, subscription: 's', mode: 'shared', initialPosition: 'earliest' } as const;

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

async function smallDisks(names: string[]) {
  const directory = await temporaryDirectory();
  cleanups.push(() => removeDirectory(directory));
  for (const name of names) cleanups.push(mountSmallDisk(join(directory, name), DISK_BYTES));
  return directory;
}

function connect(url: string) {
  const [client, admin] = [new Client({ url }), new AdminClient({ url })];
  cleanups.push(
    () => admin.close(),
    // After a failure, it would wait for sends that cannot be stored.
    () => void client.close().catch(() => undefined),
  );
  return { client, admin };
}

const numberOf = (message) => Number.parseInt(message.value.toString('latin1', 0, 10));

/** Fills the disks with messages, has the topic change hands, acknowledges all, and sees publishing resume. */
async function fillAndDrain(
  python: string,
  url: string,
  pulsarUrl: string,
  changeOwner: () => Promise<void>,
) {
  const { client, admin } = connect(url);
  await (await client.subscribe(SUBSCRIPTION)).close();
  // Its few messages lie between the others, so only the mover can win that space back.
  const keeper = await client.subscribe({ topic: 'kept', subscription: 's' });
  await keeper.close();
  const kept = await client.createProducer({ topic: 'kept', sendTimeoutMs: 120_000 });
  let onRetry;
  const refused = new Promise((resolve) => {
    onRetry = (error) => error.code === 'StorageFull' && /resumes/.test(error.message) && resolve(error);
  });
  const producer = await client.createProducer({ topic, sendTimeoutMs: 120_000, onRetry });
  let count = 0;
  let waiting: Promise<unknown>;
  for (; ; count++) {
    const value = Buffer.concat([Buffer.from(`${count};`), randomBytes(MIB / 8)]);
    waiting = Promise.all([producer.send({ value }), count < 40 && kept.send({ value: `${count}` })]);
    if (await Promise.race([waiting.then(() => false), refused])) break;
  }
  expect(count).toBeGreaterThan(60);
  expect(await refused).toMatchObject({ message: expect.stringMatching(/disk is full on \d of \d bookies/) });
  const pulsar = new Program([python, `${ROOT}e2e/cluster/pulsar_one.py`, pulsarUrl, topic]);
  cleanups.push(() => pulsar.signal('SIGKILL'));
  await pulsar.printed(/disk is full on \d of \d bookies; publishing resumes/, 'stderr');

  // Every other one, so that no ledger can go yet.
  const first = await client.subscribe(SUBSCRIPTION);
  for (const message of await take(first, count)) {
    if (numberOf(message) % 2 === 1) continue;
    first.acknowledge(message);
    await first.flushAcks();
  }
  await first.close();
  await changeOwner();

  const second = await client.subscribe(SUBSCRIPTION);
  const odd = [...Array(count).keys()].filter((number) => number % 2 === 1);
  const rest = await take(second, odd.length);
  expect(rest.map(numberOf)).toEqual(odd);
  expect(pulsar.stdout).toBe('');
  for (const message of rest) second.acknowledge(message);
  await second.flushAcks();

  await Promise.all([waiting, pulsar.printed(/confirmed/)]);
  await eventually(async () => (await admin.listBookies()).bookies.every(({ writable }) => writable));
  const again = await client.subscribe({ topic: 'kept', subscription: 's' });
  expect(values(await take(again, 40))).toEqual([...Array(40).keys()].map(String));
  await client.close();
}

describeWithMounts('on small disks', () => {
  describeWith('python', 'with both doors', (python) => {
    describeWith('etcd', 'a cluster', () => {
      test('goes on with one full bookie of four, and with all full still acknowledges, fences and resumes', async () => {
        const directory = await smallDisks([1, 2, 3, 4].map((number) => `bookie-${number}`));
        const options = { bookies: 4, bookieArgs: [RESERVE], brokerArgs: ['--auto-balance=off'] };
        const cluster = await startCluster({ directory, ...options });
        cleanups.push(() => cluster.close());
        const { client, admin } = connect(cluster.grpcUrl);
        const bookies = async () => (await admin.listBookies()).bookies;

        const early = await client.createProducer({ topic: 'early' });
        await (await client.subscribe({ topic: 'early', subscription: 's' })).close();
        await early.send({ value: randomBytes(MIB / 8) });
        await eventually(
          async () => (await bookies()).filter(({ usedBytes }) => usedBytes > MIB / 8).length === 3,
        );
        const { id } = (await bookies()).find(({ usedBytes }) => usedBytes > MIB / 8)!;
        // Another program takes every last block, so the reserve is gone too.
        const { dataDir, httpUrl } = cluster.bookies.find((bookie) => bookie.id === id)!;
        await expect(writeFile(join(dataDir, 'other'), Buffer.alloc(DISK_BYTES))).rejects.toThrow('ENOSPC');
        for (let number = 0; number < 16; number++) await early.send({ value: randomBytes(MIB / 8) });
        await eventually(async () =>
          (await bookies()).every((bookie) => bookie.writable === (bookie.id !== id)),
        );
        const disk = async (figure, labels: Record<string, string> = { directory: 'data' }) =>
          (await scrapeMetrics(httpUrl)).sumOf(`geminga_bookie_disk_${figure}`, labels)!;
        // A write can meet the full disk before the next measurement does.
        await eventually(async () => (await disk('free_bytes')) < (await disk('reserve_bytes')));
        expect([await disk('full', {}), await disk('capacity_bytes')]).toEqual([1, DISK_BYTES]);
        await rm(join(dataDir, 'other'));
        await eventually(async () => (await bookies()).every(({ writable }) => writable));
        await client.close();
        await admin.deleteTopic({ topic: 'early', force: true });

        const { locations } = await admin.lookupTopic({ topic });
        const owner = cluster.brokers.find((broker) => broker.id === locations[0]!.broker)!;
        const heir = cluster.brokers.find((broker) => broker !== owner)!;
        await fillAndDrain(python, cluster.grpcUrl, heir.pulsarUrl, () => owner.kill());
        for (const bookie of cluster.bookies) {
          expect(bookie.output).not.toContain('"level":"error"');
          await eventually(async () => {
            const { bavail, bsize } = await statfs(bookie.dataDir);
            return bavail * bsize > DISK_BYTES / 2;
          });
        }
      }, 120_000);
    });

    test('standalone still acknowledges, starts after a crash and resumes', async () => {
      const server = await startServer({
        dataDir: join(await smallDisks(['data']), 'data'),
        args: [RESERVE],
      });
      cleanups.push(() => server.dispose());
      await fillAndDrain(python, server.grpcAddress, server.pulsarUrl, async () => {
        await server.kill();
        await server.restart();
      });
    }, 120_000);
  });
});
