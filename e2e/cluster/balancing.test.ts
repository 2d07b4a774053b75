import { Client } from '@geminga/client';
import { adminOutput } from '../support/index.ts';
import { eventually } from './load.ts';
import { describeUnderLoad, TOPIC } from './rig.ts';

const namespace = 'public/default';
const CLUSTER = { brokerArgs: ['--auto-balance=on', '--balance-interval=200ms', '--split-message-rate=100'] };

describeUnderLoad(
  'the leader',
  (rig) => {
    const bundles = async (of = namespace) => (await rig.admin.listBundles({ namespace: of })).bundles;
    const heldBy = async ({ id }) => (await bundles()).filter(({ broker }) => broker === id);
    const admin = (words: string) => adminOutput(rig.cluster.grpcUrl, words);

    test('hears of the load, and gives a new broker its share', async () => {
      const newcomer = await rig.cluster.addBroker();
      await eventually(async () => (await heldBy(newcomer)).length >= 4);
      await eventually(async () => {
        const { brokers } = await rig.admin.listBrokers();
        return brokers.some(({ load }) => load?.messagesPerSecond && load.cpu > 0 && load.memoryBytes > 0);
      });
      await rig.load.finish({ mayRepeat: false });
    });

    test('cuts a hot bundle between its two busy topics', async () => {
      await admin('namespaces create public/hot --bundles 1');
      const client = new Client({ url: rig.cluster.grpcUrl });
      const topics = ['public/hot/left', 'public/hot/right'];
      const producers = await Promise.all(topics.map((topic) => client.createProducer({ topic })));
      const sends: Promise<unknown>[] = [];
      const sending = setInterval(() => sends.push(...producers.map((each) => each.send({ value: 'x' }))), 2);
      await eventually(async () => (await bundles('public/hot')).length > 1).finally(() =>
        clearInterval(sending),
      );
      await Promise.all(sends);
      await client.close();

      expect(await bundles('public/hot')).toMatchObject([{ topics: 1 }, { topics: 1 }]);
      for (const topic of topics) {
        expect((await rig.admin.getTopicStats({ topic })).stats.storedMessages).toBe(sends.length / 2);
      }
    });

    test('pins one topic, and then its namespace, to brokers by label', async () => {
      const gold = await rig.cluster.addBroker(['--label=tier=gold']);
      await admin(`topics set-isolation ${TOPIC} --label tier=gold`);
      await eventually(async () => (await rig.owner()) === gold && (await heldBy(gold)).length === 1);
      await rig.load.goesOn();

      await admin(`namespaces set-isolation ${namespace} --label tier=gold`);
      await eventually(async () => (await bundles()).every(({ broker }) => broker === gold.id));
      await rig.load.finish({ mayRepeat: false });
    });
  },
  CLUSTER,
);
