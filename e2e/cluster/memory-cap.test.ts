import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { describeWith, run, startCluster } from '../support/index.ts';
import { eventually } from './load.ts';
import { makeMemoryCgroup, peakResidentBytes } from './memory-cap/cgroup.ts';
import { UnrulyClients } from './memory-cap/unruly-clients.ts';

const CAP_BYTES = 512_000_000;
const MiB = 1024 * 1024;
/** Short of the time after which the broker gives up on them, and on its producers. */
const PAUSE_MS = 3000;
const CROWD = 200;
const CROWD_MS = 1500;
const PATIENCE_MS = 120_000;
const ARGS = ['--auto-balance=off', '--auto-split=off', '--lease-ttl=30s', '--ledger-size=32Mi'];

describeWith('etcd', 'a broker with 512 MB', () => {
  let cgroup, cluster, broker, client, admin, unruly;

  const unlessItDies = (work) =>
    Promise.race([
      work,
      broker.ended.then((code) => {
        throw new Error(
          `the broker died of ${code === null ? 'a signal' : `exit code ${code}`}: ${broker.output.slice(-2000)}`,
        );
      }),
    ]);

  function expectPeakWithinCap() {
    const peak = peakResidentBytes(broker.pid);
    console.log(`the broker's peak was ${Math.round(peak / 1e6)} MB resident`);
    expect(peak).toBeLessThan(CAP_BYTES);
  }

  beforeAll(async () => {
    cgroup = makeMemoryCgroup(CAP_BYTES);
    cluster = await startCluster({ brokers: 1, brokerArgs: ARGS });
    // Its budgets follow from the memory that it finds, so without a cgroup it is told what that would be.
    const pretend = [
      'env',
      `NODE_OPTIONS=--import=data:text/javascript,process.constrainedMemory=()=>${CAP_BYTES}`,
    ];
    broker = await cluster.addBroker([], cgroup?.launcher ?? pretend);
    client = new Client({ url: broker.grpcAddress });

    admin = new AdminClient({ url: broker.grpcAddress });
    for (const [namespace, { id }] of [
      ['public/here', broker],
      ['public/there', cluster.brokers[0]],
    ] as const) {
      await admin.createNamespace({ namespace, bundles: 1 });
      await admin.createTopic({ topic: `${namespace}/backlog` });
      await admin.lookupTopic({ topic: `${namespace}/backlog` });
      await admin.unloadNamespace({ namespace, bundle: '0x00000000_0xffffffff', destinationBroker: id });
      const topic = `${namespace}/backlog`;
      expect((await admin.lookupTopic({ topic })).locations).toMatchObject([{ broker: id }]);
      await (await client.subscribe({ topic, subscription: 'keeper' })).close();
      const producer = await client.createProducer({ topic });
      for (let index = 0; index < 24; index++)
        await producer.send({ value: Buffer.alloc((1 + (index % 4)) * MiB, index) });
    }
  }, 120_000);

  beforeEach(() => (unruly = new UnrulyClients(broker)));
  afterEach(() => unruly.stop());

  afterAll(async () => {
    admin?.close();
    await client?.close().catch(() => undefined);
    await cluster?.close();
    cgroup?.remove();
  });

  test('serves a client among deaf consumers, tireless producers and half-open connections', async () => {
    const topic = 'public/here/steady';
    const consumer = await client.subscribe({ topic, subscription: 's' });
    const producer = await client.createProducer({ topic, sendTimeoutMs: Infinity });
    let round = 0;
    /** A small message and a large one get through, and so do a probe and a new client. */
    async function isServed() {
      for (const bytes of [100, 200_000]) {
        const value = Buffer.alloc(bytes, ++round);
        await producer.send({ value });
        // What was sent again after a failure may come twice.
        for (let message; !message?.value.equals(value);)
          consumer.acknowledge((message = await consumer.receive()));
      }
      // On a connection of its own, as the kubelet's is. An idle one can be closed just as it is used again.
      const probe = await fetch(`${broker.httpUrl}/healthz`, { headers: { connection: 'close' } });
      expect(probe.status).toBe(200);
      const newcomer = new AdminClient({ url: broker.grpcAddress, connectTimeoutMs: PATIENCE_MS });
      expect(await newcomer.listTenants({}).finally(() => newcomer.close())).toMatchObject({
        tenants: ['public'],
      });
    }
    const deaf = (count) =>
      Promise.all([
        unruly.pulsarConsumers(count, 'public/here/backlog'),
        unruly.grpcConsumers(0.8 * count, 'public/here/backlog'),
        unruly.grpcConsumers(0.2 * count, 'public/there/backlog'),
      ]);

    await unlessItDies(
      Promise.all([deaf(100), unruly.halfOpen(400), unruly.unfinished(60, topic)]).then(isServed),
    );
    for (const [count, bytes] of [
      [10, 100],
      [40, 64 * 1024],
      [40, 4 * MiB],
    ] as const) {
      void unruly.pulsarProducers(count, `public/here/pulsar-${bytes}`, bytes);
      void unruly.grpcProducers(0.8 * count, `public/here/grpc-${bytes}`, bytes);
      void unruly.grpcProducers(0.2 * count, `public/there/grpc-${bytes}`, bytes);
    }
    await unlessItDies(
      eventually(() => unruly.opened.pulsarProducers >= 90 && unruly.opened.grpcProducers >= 90),
    );
    unruly.startSending();
    await unlessItDies(eventually(() => unruly.sentBytes > CAP_BYTES));
    await unlessItDies(isServed());

    for (const bookie of cluster.bookies) bookie.pause();
    // Many of the first have been dropped by now.
    const more = Promise.all([deaf(50), unruly.unfinished(40, topic), unruly.halfOpen(50)]);
    await sleep(PAUSE_MS);
    for (const bookie of cluster.bookies) bookie.resume();
    await unlessItDies(Promise.all([more, isServed()]).then(isServed));

    unruly.stop();
    expectPeakWithinCap();
    if (cgroup) {
      const script = 'v8.getHeapStatistics().heap_size_limit';
      const { stdout } = await run([...cgroup.launcher, process.execPath, '--print', script]);
      // Node goes by the cgroup, and leaves the rest for buffers.
      expect(parseInt(stdout)).toBeLessThan(0.6 * CAP_BYTES);
    }
    expect(unruly.opened.pulsarConsumers + unruly.opened.grpcConsumers).toBeGreaterThanOrEqual(200);
    expect(unruly.connectionCount).toBeGreaterThan(3000);
    expect(broker.output).toContain('dropped a Pulsar connection');
  }, 240_000);

  test.each([
    ['at another broker', { namespace: 'there', count: 3, bytes: 4 * MiB }],
    ['in many partitions at another broker', { namespace: 'there', partitions: 8, count: 8, bytes: 4 * MiB }],
    [
      'that inflate at another broker',
      { namespace: 'there', bytes: 24 * MiB, options: { chunking: true, compression: 'zlib' } },
    ],
    ['in chunks at another broker', { namespace: 'there', bytes: 16 * MiB, options: { chunking: true } }],
    ['in chunks', { bytes: 16 * MiB, options: { chunking: true } }],
    ['that inflate', { bytes: 24 * MiB, options: { chunking: true, compression: 'zlib' } }],
  ])(
    'survives a crowd of deaf consumers that all get large messages %s',
    async (name, { namespace = 'here', partitions = 0, count = 1, bytes, options }) => {
      const topic = `public/${namespace}/${name.replaceAll(' ', '-')}`;
      await admin.createTopic({ topic, partitions });
      await unlessItDies(unruly.grpcConsumers(CROWD, topic, ['bytes']));
      expect(unruly.opened.grpcConsumers).toBe(CROWD);
      const producer = await client.createProducer({ topic, ...options });
      for (let left = count; left > 0; left--)
        await unlessItDies(producer.send({ value: Buffer.alloc(bytes) }));
      // The last would be given theirs only after many rounds of dropping the others.
      await unlessItDies(sleep(CROWD_MS));
      expectPeakWithinCap();
    },
    120_000,
  );
});
