import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { dialBookie } from '@geminga/bookie/link';
import { AdminClient } from '@geminga/client/admin';
import { StoredMemberKey } from '@geminga/metadata';
import { EtcdStore } from '@geminga/metadata/etcd';
import { silentLogger as logger, systemClock as clock } from '@geminga/runtime';
import {
  adminOutput,
  describeWith,
  type LocalCluster,
  run,
  runAdmin,
  startCluster,
} from '../support/index.ts';
import { publishTexts, takeTexts } from '../support/messages.ts';
import { eventually } from './load.ts';

// These follow the steps of docs/backup.md.
describeWith('etcd', 'a cluster', () => {
  describeWith('etcdctl', 'whose etcd is restored from a snapshot', (etcdctlPath) => {
    let cluster: LocalCluster;
    let admin: AdminClient;
    let url: string;
    const snapshotFile = () => join(cluster.directory, 'backup.db');

    beforeEach(async () => {
      cluster = await startCluster({ brokers: 1 });
      admin = new AdminClient({ url: (url = cluster.grpcUrl) });
    });
    afterEach(() => {
      admin.close();
      return cluster.close();
    });

    async function succeed(...command: string[]) {
      const { code, stdout, stderr } = await run(command);
      expect({ code, stderr }).toMatchObject({ code: 0 });
      return stdout;
    }
    const etcdctl = (...args) =>
      succeed(etcdctlPath, `--endpoints=${cluster.etcd.members[0]!.endpoint}`, ...args);

    async function restoreEtcd() {
      const member = cluster.etcd.members[0]!;
      const [{ name, peerURLs }] = JSON.parse(await etcdctl('member', 'list', '--write-out=json')).members;
      const directory = join(cluster.directory, name);
      await member.kill();
      await rm(directory, { recursive: true });
      // From 3.6 on, only etcdutl restores.
      const isOld = /version: 3\.[45]\./.test(await succeed(etcdctlPath, 'version'));
      await succeed(
        ...[isOld ? etcdctlPath : etcdctlPath.replace(/ctl$/, 'utl'), 'snapshot', 'restore', snapshotFile()],
        ...[`--name=${name}`, `--data-dir=${directory}`, `--initial-cluster=${name}=${peerURLs[0]}`],
        `--initial-advertise-peer-urls=${peerURLs[0]}`,
      );
      await member.restart();
    }

    /** By bookie, what it has deleted and the bytes of each entry that it holds, over its own link. */
    async function onBookies() {
      const metadata = await EtcdStore.open({ url: cluster.etcd.url, clock, logger });
      const memberKey = await StoredMemberKey.open({ metadata, clock, logger });
      const found = {};
      for (const { id, address } of cluster.bookies.filter(({ isRunning }) => isRunning)) {
        const link = dialBookie({ memberKey, clock, logger })(id, address);
        const [held, deleted] = await link.census();
        const entries = {};
        for (const ledgerId of held.flatMap(each)) {
          for (const entryId of (await link.holdings([ledgerId]))[0]!.flatMap(each)) {
            const request = {
              ledgerId,
              firstEntryId: entryId,
              lastEntryId: entryId,
              bytesMax: 1,
              fence: false,
            };
            entries[`${ledgerId}:${entryId}`] = ((await link.read(request)) as any).bytes.toString('hex');
          }
        }
        found[id] = { deleted, entries };
        link.close();
      }
      memberKey.close();
      await metadata.close();
      return found;
    }

    test('waits for its operator, says what is gone, and deletes or changes nothing on the bookies', async () => {
      const policy = { level: 'topic', target: 'kept', name: 'retention' } as const;
      for (const topic of ['orders', 'kept', 'moved']) await takeTexts(url, topic, 0);
      await publishTexts(url, 'orders', ['a', 'b']);
      await admin.trimTopic({ topic: 'orders' });
      await publishTexts(url, 'orders', ['c']);
      await publishTexts(url, 'kept', ['k']);
      await publishTexts(url, 'moved', ['m']);
      await etcdctl('snapshot', 'save', snapshotFile());

      // By the backup's policy, this would go as soon as its topic is loaded.
      await admin.setPolicy({ ...policy, value: { timeSeconds: -1, sizeBytes: -1 } });
      await takeTexts(url, 'kept', 1, { acks: true });
      await admin.unloadTopic({ topic: 'orders' });
      await takeTexts(url, 'orders', 2, { acks: true });
      await admin.trimTopic({ topic: 'orders' });
      const [since] = await publishTexts(url, 'orders', ['d']);
      const [first, , , joined] = [...cluster.bookies, await cluster.addBookie()];
      await first.stop();
      await publishTexts(url, 'moved', ['n']);
      await first.start();
      await eventually(async () => (await etcdctl('get', '--prefix', '/geminga/tombstone')) === '');

      await cluster.brokers[0]!.stop();
      const before = await onBookies();
      await Promise.all(cluster.bookies.map((bookie) => bookie.stop()));
      await restoreEtcd();
      await etcdctl('put', '/geminga/restore/state', '{"format":1,"state":"found"}');
      const others = cluster.bookies.filter((bookie) => bookie !== first);
      await Promise.all([...others, ...cluster.brokers].map((node) => node.start()));

      expect(await runAdmin(url, 'restore accept')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`bookie ${first.id} does not answer`),
      });
      await first.start();
      await eventually(async () => (await admin.getRestore({})).awayBookies.length === 0);
      const report = await adminOutput(url, 'restore accept');
      expect(report).toMatch(/orders +1 ledger, at least 2 entries, its subscriptions/);
      expect(report).toMatch(new RegExp(`^${since.ledgerId} +1 +1 `, 'm'));

      const [fresh] = await publishTexts(url, 'orders', ['e']);
      expect(fresh.ledgerId).toBeGreaterThan(since.ledgerId);
      expect(await takeTexts(url, 'orders', 2)).toEqual(['c', 'e']);
      expect(await takeTexts(url, 'moved', 2)).toEqual(['m', 'n']);
      await adminOutput(url, `restore adopt found --ledgers ${since.ledgerId}`);
      expect(await takeTexts(url, 'found', 1)).toEqual(['d']);
      await admin.unloadTopic({ topic: 'kept' });
      await admin.getTopicStats({ topic: 'kept' });
      await admin.unloadTopic({ topic: 'kept' });
      expect(Object.keys(before)).toContain(joined!.id);
      expect(await onBookies()).toMatchObject(before);

      await admin.setPolicy({ ...policy, value: { timeSeconds: -1, sizeBytes: -1 } });
      await adminOutput(url, 'restore finish');
      const reading = { subscription: 'late', initialPosition: 'earliest' };
      expect(await takeTexts(url, 'kept', 1, reading)).toEqual(['k']);
      const { unknownLedgers } = await admin.getRestore({});
      expect(await adminOutput(url, 'restore delete-unknown --all')).toMatch(/^[1-9]\d* ledger/);
      const isLeft = (found) => JSON.stringify(found).includes(`"${unknownLedgers[0]!.ledgerId}:0"`);
      expect(isLeft(before)).toBe(true);
      await eventually(async () => !isLeft(await onBookies()));
    });

    test('under running processes ends them, and is noticed although nobody declares it', async () => {
      await publishTexts(url, 'orders', ['a']);
      await etcdctl('snapshot', 'save', snapshotFile());
      await cluster.bookies[0]!.restart();
      await publishTexts(url, 'orders', ['b']);
      for (let index = 0; index < 30; index++) await admin.createTopic({ topic: `since-${index}` });
      await restoreEtcd();

      const nodes = [...cluster.bookies, ...cluster.brokers];
      expect(await Promise.all(nodes.map(({ ended }) => ended))).toEqual([1, 1, 1, 1]);
      for (const { output } of nodes) expect(output).toContain('etcd has gone back');
      await Promise.all(nodes.map((node) => node.start()));
      await eventually(async () => (await admin.getRestore({})).awayBookies.length === 0);
      expect(await admin.getRestore({})).toMatchObject({
        state: 'found',
        reason: expect.stringContaining('older than bookie'),
      });
      await admin.acceptRestore({});
      expect(await takeTexts(url, 'orders', 2)).toEqual(['a', 'b']);
    });
  });
});

function each([first, last]: readonly [number, number]) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
