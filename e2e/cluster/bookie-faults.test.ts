import { Client } from '@geminga/client';
import { runAdmin } from '../support/index.ts';
import { scrapeMetrics } from '../support/metrics.ts';
import { eventually, readTopic } from './load.ts';
import { describeUnderLoad, TOPIC } from './rig.ts';

describeUnderLoad('when a bookie fails', (rig) => {
  const atBrokers = async (name, labels = {}) =>
    (await scrapeMetrics(...rig.cluster.brokers.map(({ httpUrl }) => httpUrl))).sumOf(name, labels);

  /** The proof of repair: with no broker's memory and no other bookie to help, it has every message. */
  async function expectAllOn(bookie) {
    const log = await rig.load.finish({ mayRepeat: true });
    await rig.repaired();
    await eventually(async () => (await atBrokers('geminga_under_replicated_ledgers')) === 0);
    expect(await atBrokers('geminga_auditor_active')).toBe(1);
    for (const other of rig.cluster.bookies) if (other !== bookie) await other.kill();
    expect(await readTopic(rig.cluster, TOPIC)).toEqual(log);
  }

  test('one of three is killed: publishing goes on, and it is given what it missed', async () => {
    const [victim] = rig.cluster.bookies;
    const unreachable = async () =>
      (await rig.admin.listBookies()).bookies.filter(({ reachable }) => !reachable).map(({ id }) => id);
    await victim!.kill();
    await rig.load.goesOn();
    await eventually(async () => (await unreachable()).includes(victim!.id));
    const failures = await atBrokers('geminga_ledger_write_failures_total', { bookie: victim!.address });
    expect(failures).toBeGreaterThan(0);
    // A failover needs no third bookie either.
    const owner = await rig.owner();
    await owner.kill();
    await rig.load.goesOn();
    await Promise.all([owner.start(), victim!.start()]);
    await eventually(async () => (await unreachable()).length === 0);
    await rig.load.goesOn();
    await expectAllOn(victim);
  });

  test('two of three are killed: producers are told so, and resume', async () => {
    const victims = rig.cluster.bookies.slice(1);
    await Promise.all(victims.map((bookie) => bookie.kill()));
    await eventually(
      () => rig.load.retries.some((text) => /2 bookies are needed.* 1 /.test(text)),
      () => [...new Set(rig.load.retries)].join('\n'),
    );
    await victims[0]!.start();
    await rig.load.goesOn();
    await rig.load.finish({ mayRepeat: true });
  });

  test('one is wiped: it rejoins at the same address, and is filled again', async () => {
    const [victim] = rig.cluster.bookies;
    const oldId = victim!.id;
    await victim!.wipe();
    await victim!.start();
    expect(victim!.id).not.toBe(oldId);
    await rig.load.goesOn();
    await expectAllOn(victim);
  });

  test('one is decommissioned, with a live ledger, an idle one and one that is deleted midway', async () => {
    const [leaver] = rig.cluster.bookies;
    const url = rig.cluster.brokers[0]!.grpcAddress;
    const decommission = () => runAdmin(url, `bookies decommission ${leaver!.address}`);
    expect(await decommission()).toMatchObject({ code: 1, stderr: expect.stringMatching(/3 .*2 |2 .*3 /) });

    const client = new Client({ url });
    for (const topic of ['idle', 'doomed'])
      await (await client.createProducer({ topic })).send({ value: topic });
    await client.close();
    const heir = await rig.cluster.addBookie();
    const [outcome] = await Promise.all([
      decommission(),
      rig.admin.deleteTopic({ topic: 'doomed', force: true }),
    ]);
    expect(outcome).toMatchObject({ code: 0, stdout: expect.stringContaining('decommissioned') });

    await leaver!.wipe();
    await rig.load.goesOn();
    await rig.admin.unloadTopic({ topic: 'idle' });
    await expectAllOn(heir);
    expect(await readTopic(rig.cluster, 'idle')).toEqual(['idle']);
  });
});
