import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { AdminClient } from '@geminga/client/admin';
import { describeWith, HOST, portOf, Program, ROOT, startCluster } from '../support/index.ts';
import { eventually, readTopic } from './load.ts';

/** They are in different bundles. */
const TOPICS = ['orders', 'payments'];

const relayPortOf = (broker) => portOf(/^ {2}Relay +(\S+)$/m.exec(broker.output)![1]!);

/** A load balancer at its simplest: each new connection goes to `port`. */
async function startForwarder(port: number) {
  const server = createServer((near) => {
    forwarder.connectionCount++;
    pipeline(near, connect(forwarder.port, HOST), near, () => undefined);
  });
  await once(server.listen(0, HOST), 'listening');
  const address = `${HOST}:${(server.address() as AddressInfo).port}`;
  const forwarder = { address, port, connectionCount: 0, close: () => server.close() };
  return forwarder;
}

function startClient(python, address, logFile) {
  const program = new Program([
    python,
    `${ROOT}e2e/cluster/pulsar_relayed.py`,
    `pulsar://${address}`,
    logFile,
    ...TOPICS,
  ]);
  const log = () => readFileSync(logFile, 'utf8');
  const tallies = TOPICS.map((topic) => ({ topic, confirmed: new Set(), consumed: new Set() }));
  const failures: string[] = [];
  let sentCount;
  createInterface(program.child.stdout).on('line', (line) => {
    const [event, topic, number] = JSON.parse(line);
    if (event === 'sent') sentCount = number;
    else if (event !== 'confirmed' && event !== 'consumed') failures.push(line);
    else tallies[TOPICS.indexOf(topic)]![event].add(number);
  });
  const counts = () => tallies.flatMap(({ confirmed, consumed }) => [confirmed.size, consumed.size]);
  const reach = (count) =>
    eventually(
      () => Math.min(...counts()) >= count(),
      () =>
        `only ${counts().join()} of ${count()}\n${failures.join()}\n${program.stderr}${log().slice(-3000)}`,
    );

  return {
    program,
    /** The far end of each connection that it has made, by its own account. */
    dialled: () => [...log().matchAll(/ -> (\S+)\] Connected to broker/g)].map(([, farEnd]) => farEnd),
    /** Waits for more receipts and deliveries on every topic than could have been on their way. */
    goesOn() {
      const count = Math.max(...counts()) + 100;
      return reach(() => count);
    },
    /** Resolves to the numbers that were sent to each topic, once all are confirmed and consumed. */
    async finish() {
      program.child.stdin.write('\n');
      await reach(() => sentCount);
      expect(failures).toEqual([]);
      return Array.from({ length: sentCount }, (_, number) => String(number));
    },
  };
}

describeWith('etcd', 'a cluster behind one address', () => {
  describeWith('python', 'serves the official Python client', (python) => {
    let cluster, admin, forwarder, client, entrance, far;

    async function move(topic, broker) {
      const { bundle } = await admin.getBundleRange({ topic });
      await admin.unloadNamespace({ namespace: 'public/default', bundle, destinationBroker: broker.id });
    }

    async function place(...owners) {
      const ownerOf = async (topic) => (await admin.lookupTopic({ topic })).locations[0].broker;
      for (const [index, topic] of TOPICS.entries()) {
        if ((await ownerOf(topic)) !== owners[index].id) await move(topic, owners[index]);
      }
      expect(await Promise.all(TOPICS.map(ownerOf))).toEqual(owners.map(({ id }) => id));
    }

    async function expectAllThroughForwarder({ mayRepeat }) {
      const sent = await client.finish();
      const grpcUrl = cluster.brokers.find(({ isRunning }) => isRunning).grpcAddress;
      for (const topic of TOPICS) {
        const log = await readTopic({ grpcUrl }, topic);
        expect(mayRepeat ? [...new Set(log)] : log).toEqual(sent);
      }
      expect(client.dialled()).toEqual(Array(forwarder.connectionCount).fill(forwarder.address));
    }

    beforeEach(async () => {
      cluster = await startCluster({
        brokerArgs: ['--auto-balance=off', '--pulsar-relay-port=0', '--lease-ttl=4s'],
      });
      [entrance, far] = cluster.brokers;
      admin = new AdminClient({ url: entrance.grpcAddress });
      await place(entrance, far);
      forwarder = await startForwarder(relayPortOf(entrance));
      client = startClient(python, forwarder.address, `${cluster.directory}/client.log`);
      await client.goesOn();
    });

    afterEach(async () => {
      await client?.program.signal('SIGKILL');
      forwarder?.close();
      admin?.close();
      await cluster?.close();
    });

    test('while topics change owners, and when an owner stops', async () => {
      await place(far, entrance);
      await client.goesOn();
      expect(await far.stop()).toBe(0);
      await client.goesOn();
      await expectAllThroughForwarder({ mayRepeat: false });
    });

    test('when the broker that relays stops', async () => {
      forwarder.port = relayPortOf(far);
      expect(await entrance.stop()).toBe(0);
      await client.goesOn();
      await expectAllThroughForwarder({ mayRepeat: true });
    });

    test('when an owner freezes', async () => {
      far.pause();
      await eventually(() => /cannot relay to broker \S+ it has left the cluster/.test(entrance.output));
      await client.goesOn();
      await expectAllThroughForwarder({ mayRepeat: true });
    });
  });
});
