import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { AdminClient } from '@geminga/client/admin';
import { startReaders } from '../../packages/lakehouse/test/support/readers.ts';
import { eventually } from '../cluster/load.ts';
import { adminOutput, describeWith, run, startServer } from '../support/index.ts';

const PEER = fileURLToPath(new URL('upsert_peer.py', import.meta.url));
const sorted = (pairs) => pairs.toSorted(([one], [other]) => one.localeCompare(other));

describeWith('table-readers', 'upsert tables', (readersPython) => {
  describeWith('python', 'with the official client', (python) => {
    let server, admin, readers;
    beforeAll(async () => {
      server = await startServer();
      admin = new AdminClient({ url: server.grpcAddress });
      readers = startReaders(readersPython);
    });
    afterAll(async () => {
      admin.close();
      await Promise.all([readers.stop(), server.dispose()]);
    });

    async function peer(command, topic, input = {}) {
      const { code, stdout, stderr } = await run([python, PEER, command, server.pulsarUrl, topic], {
        input: JSON.stringify(input),
      });
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      return stdout;
    }

    test.each(['iceberg', 'delta', 'hudi'])(
      '%s has each key once, also when the history is gone',
      async (format) => {
        const topic = `accounts-${format}`;
        const command = (words) => adminOutput(server.grpcAddress, `topics ${words}`);
        const balances = new Map<string, number>();
        const change = async (changes) => {
          await peer('write', topic, changes);
          for (const [key, balance] of Object.entries<any>(changes))
            if (balance === null) balances.delete(key);
            else balances.set(key, balance);
          return command(`offload ${topic}`);
        };
        await admin.createTopic({ topic, partitions: 2 });
        await command(`set-lakehouse ${topic} --format ${format}`);
        await change(Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`k${index}`, index])));
        await command(
          `set-lakehouse ${topic} --format ${format} --upsert --retention-time 0 --bookie-time 0`,
        );
        await change({ k1: 100, k2: null, ключ: 7 });
        expect(await change({ k3: 300, k1: 101, k19: null })).toMatch(/Upsert lag:? +0 entries/);

        const { upsertLocation: location } = await admin.getOffloadStatus({ topic });
        const { rows } = await readers.read({ format, location });
        expect(sorted(rows.map((row) => [row._key, Number(row.balance)]))).toEqual(sorted([...balances]));

        await admin.trimTopic({ topic });
        const { partitions } = await admin.getOffloadStatus({ topic });
        expect(partitions.map((each) => each.bytesOnBookies + each.bytesOnlyInTable)).toEqual([0, 0]);
        expect(sorted(JSON.parse(await peer('read', topic)))).toEqual(sorted([...balances]));

        await admin.deleteTopic({ topic, force: true });
        const directory = fileURLToPath(location);
        await eventually(async () => {
          const left = existsSync(directory)
            ? await readdir(directory, { recursive: true }).catch(() => [''])
            : [];
          return left.length === 0;
        });
      },
    );
  });
});
