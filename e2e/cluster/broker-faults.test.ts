import { Client } from '@geminga/client';
import { eventually } from './load.ts';
import { describeUnderLoad, TOPIC } from './rig.ts';

describeUnderLoad('when a broker or etcd fails', (rig) => {
  const otherThan = (broker) => rig.cluster.brokers.find((other) => other !== broker)!;
  const statusOf = async (broker) => (await fetch(`${broker.httpUrl}/readyz`)).status;

  test('unloads and a rolling restart store nothing twice, and fail no call', async () => {
    for (let round = 0; round < 2; round++) {
      await rig.admin.unloadNamespace({ namespace: 'public/default' });
      await rig.load.goesOn();
      const owner = await rig.owner();
      expect(await owner.stop()).toBe(0);
      await rig.load.goesOn();
      await owner.start();
    }
    await rig.load.finish({ mayRepeat: false });
  });

  test('the owner is killed, and then the next one', async () => {
    for (let round = 0; round < 2; round++) {
      const owner = await rig.owner();
      await owner.kill();
      await rig.load.goesOn();
      expect(otherThan(owner).output).toContain('a broker has gone; ending its lease');
      await owner.start();
    }
    await rig.load.finish({ mayRepeat: true });
  });

  test('the owner is stopped past its lease, and continues with writes in its sockets', async () => {
    const owner = await rig.owner();
    owner.pause();
    // Pulsar's client stays with a silent broker until its own keep-alive gives up.
    await rig.load.goesOn(['grpc']);
    owner.resume();
    await rig.load.goesOn();
    expect(await rig.owner()).not.toBe(owner);

    await eventually(() => owner.output.includes('joined again'));
    await rig.moveTo(owner);
    await rig.load.goesOn();
    await rig.load.finish({ mayRepeat: true });
  });

  test('etcd is away for longer than a lease, and service resumes by itself', async () => {
    const { brokers, etcd } = rig.cluster;
    await etcd.members[0]!.kill();
    for (const broker of brokers) await eventually(async () => (await statusOf(broker)) === 503);
    await etcd.members[0]!.restart();
    await etcd.compact();
    await rig.load.goesOn();
    for (const broker of brokers) await eventually(async () => (await statusOf(broker)) === 200);
    await rig.load.finish({ mayRepeat: true });
  });

  test('a bundle moves though its close stalls, and comes back to a topic that was trimmed meanwhile', async () => {
    const first = await rig.owner();
    const frozen = rig.cluster.bookies.slice(1);
    for (const bookie of frozen) bookie.pause();
    const client = new Client({ url: first.grpcAddress, operationTimeoutMs: 50_000 });
    const halfOpen = client
      .subscribe({ topic: TOPIC, subscription: 'late' })
      .then((late) => late.unsubscribe());
    await rig.moveTo(otherThan(first));
    expect(first.output).toContain('did not close in time');
    for (const bookie of frozen) bookie.resume();
    await halfOpen;
    await rig.load.goesOn();
    await rig.load.finish({ mayRepeat: true });

    for (const subscription of ['grpc', 'pulsar', 'keeper']) {
      await rig.admin.deleteSubscription({ topic: TOPIC, subscription, force: true });
    }
    await rig.admin.unloadTopic({ topic: TOPIC });
    const consumer = await client.subscribe({ topic: TOPIC, subscription: 'new' });
    await eventually(
      async () => (await rig.admin.getTopicStats({ topic: TOPIC })).stats.storedMessages === 0,
    );
    await rig.moveTo(first);
    await (await client.createProducer({ topic: TOPIC })).send({ value: 'home again' });
    expect(String((await consumer.receive()).value)).toBe('home again');
    expect((await rig.admin.getTopicStats({ topic: TOPIC })).stats).toMatchObject({ storedMessages: 1 });
    await client.close();
  });
});
