import { open, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { adminOutput } from '../support/index.ts';
import { eventually, readTopic } from './load.ts';
import { describeUnderLoad, TOPIC } from './rig.ts';

const ZONES = ['a', 'a', 'a', 'b', 'c'];
const CLUSTER = {
  bookies: ZONES.length,
  bookieArgs: (index) => [`--zone=${ZONES[index]}`],
  brokerArgs: ['--ledger-size=1Gi', '--repair-delay=8s'],
};

describeUnderLoad(
  'with spare bookies in three zones',
  (rig) => {
    const ledgers = async () => (await rig.admin.getTopicInternals({ topic: TOPIC })).ledgers;
    const openLedger = async () => (await ledgers()).findLast(({ kind }) => kind === 'data')!;
    const bookiesOf = ({ bookies }) => bookies.map(({ id }) => rig.cluster.bookies.find((b) => b.id === id));
    const writers = async () => bookiesOf((await openLedger()).fragments.at(-1)!);
    const zoneOf = (bookie) => ZONES[rig.cluster.bookies.indexOf(bookie)];
    const isNamed = async (bookie) =>
      (await ledgers()).some(({ fragments }) => fragments.flatMap(bookiesOf).includes(bookie));
    const listBookies = () => adminOutput(rig.cluster.grpcUrl, 'bookies list');

    /** By an ensemble change: rolling over to a new ledger would leave it out too. */
    async function expectReplaced(bookie, fault) {
      const { ledgerId } = await openLedger();
      await fault();
      await eventually(async () => !(await writers()).includes(bookie));
      expect(
        (await ledgers()).find((ledger) => ledger.ledgerId === ledgerId)!.fragments.length,
      ).toBeGreaterThan(1);
    }

    test('a ledger spans the zones, takes a spare for a dead bookie, and is repaired after the grace', async () => {
      const before = await writers();
      expect(before.map(zoneOf).sort()).toEqual(['a', 'b', 'c']);
      const victim = before.find((bookie) => zoneOf(bookie) === 'a');
      await expectReplaced(victim, () => victim.kill());
      expect((await writers()).map(zoneOf).sort()).toEqual(['a', 'b', 'c']);
      await rig.load.goesOn();
      const log = await rig.load.finish({ mayRepeat: false });
      await rig.admin.unloadTopic({ topic: TOPIC });

      await eventually(async () => /repair starts in \d+ s/.test(await listBookies()));
      expect(await isNamed(victim)).toBe(true);
      await eventually(async () => !(await isNamed(victim)));
      await rig.repaired();
      for (const bookie of before) await bookie.kill();
      expect(await readTopic(rig.cluster, TOPIC)).toEqual(log);
    });

    test('at 4/2/2, entries are striped, a frozen bookie is replaced, and reads do without it', async () => {
      const value = { ensemble: 4, writeQuorum: 2, ackQuorum: 2 };
      await rig.admin.setPolicy({ level: 'topic', target: TOPIC, name: 'persistence', value });
      await eventually(async () => (await openLedger()).writeQuorum === 2);
      expect(await writers()).toHaveLength(4);
      await eventually(async () => (await openLedger()).entries! > 600);

      const [, slow] = await writers();
      await expectReplaced(slow, () => slow.pause());
      await rig.load.goesOn();
      await rig.admin.unloadTopic({ topic: TOPIC });
      await rig.load.finish({ mayRepeat: false });
    });

    test('a bookie whose journal is damaged keeps its id, and is filled again', async () => {
      const [victim, ...others] = await writers();
      const log = await rig.load.finish({ mayRepeat: false });
      await rig.repaired();
      const { id } = victim;
      await victim.stop();
      await zeroOut(join(victim.dataDir, 'journal'));
      await victim.start();
      expect(victim.id).toBe(id);
      expect(victim.output).toContain('has lost synced records');

      await rig.repaired();
      for (const other of others) await other.kill();
      expect(await readTopic(rig.cluster, TOPIC)).toEqual(log);
    });
  },
  CLUSTER,
);

/** Leaves each segment's header alone. */
async function zeroOut(journal) {
  for (const name of await readdir(journal)) {
    if (!name.endsWith('.segment')) continue;
    const file = await open(join(journal, name), 'r+');
    await file.write(Buffer.alloc(4096), 0, 4096, 16_384);
    await file.close();
  }
}
