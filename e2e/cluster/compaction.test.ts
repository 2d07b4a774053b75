import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { compact, readCompacted } from '../compacting.ts';
import { describeWith, GEMINGA, startCluster } from '../support/index.ts';
import { Terminal } from '../support/terminal.ts';
import { eventually } from './load.ts';

const topic = 'balances';

describeWith('etcd', 'a compacted ledger', () => {
  test('is drained and repaired, under its owner and for the next one', async () => {
    const cluster = await startCluster({ brokers: 1 });
    const client = new Client({ url: cluster.grpcUrl });
    const admin = new AdminClient({ url: cluster.grpcUrl });
    try {
      const producer = await client.createProducer({ topic });
      for (const [key, value] of ['a1', 'b2', 'a3']) await producer.send({ key, value: value! });
      await producer.close();
      await compact(admin, topic);

      // No bookie that was given the ledger keeps it: one is drained, one is wiped, and one is killed.
      const [drained, wiped, killed] = cluster.bookies;
      const heir = await cluster.addBookie();
      const words = ['admin', 'bookies', 'decommission', drained!.address, `--url=${cluster.grpcUrl}`];
      const terminal = new Terminal([...GEMINGA, ...words]);
      expect(await terminal.ended).toBe(0);
      expect(terminal.written).toMatch(/Draining {2}.*\d+s (so far|left)/);
      expect(terminal.screen).toMatch(/^ADDRESS .*\n.* decommissioned .*$/m);
      expect(terminal.screen).not.toMatch(/draining/i);
      await Promise.all([drained!.wipe(), wiped!.wipe()]);
      await wiped!.start();
      await eventually(async () => {
        const { bookies, underReplicatedLedgers } = await admin.listBookies();
        // Until its lease ends, the wiped bookie's old self counts as running, and nothing seems amiss.
        return bookies.filter(({ running }) => running).length === 3 && underReplicatedLedgers === 0;
      });
      await killed!.kill();
      expect(await readCompacted(client, topic)).toEqual(['b=2', 'a=3']);

      await heir.kill();
      await admin.unloadTopic({ topic });
      expect(await readCompacted(client, topic)).toEqual(['b=2', 'a=3']);
    } finally {
      admin.close();
      await client.close();
      await cluster.close();
    }
  });
});
