import { adminOutput, describeWith, Program, run, runCli, startCluster } from '../support/index.ts';

describeWith('etcd', "a broker that is not the topic's owner", () => {
  let cluster;
  beforeAll(async () => (cluster = await startCluster({ brokerArgs: ['--auto-balance=off'] })));
  afterAll(() => cluster.close());

  const admin = async (words: string) => (await adminOutput(cluster.brokers[0].grpcAddress, words)).trim();

  async function move(topic: string, broker) {
    const bundle = (await admin(`topics bundle-range ${topic}`)).replace('_', '-');
    await admin(`namespaces unload ${topic.replace(/\/[^/]*$/, '')} --bundle ${bundle} -d ${broker.id}`);
  }

  test('answers `geminga admin` and the REST paths', async () => {
    const [asked, owner] = cluster.brokers;
    const rest = async (path: string) => (await fetch(asked.httpUrl + path)).json();
    const dump = async () =>
      (await admin('namespaces bundle-dump acme/shop --sorted')).split('\n').map((row) => row.split(/ +/));
    await admin('tenants create acme');
    await admin('namespaces create acme/shop --bundles 1');
    await admin('topics create acme/shop/orders');
    await move('acme/shop/orders', owner);
    await runCli(['produce', 'acme/shop/orders', '-m', 'one', '--url', asked.grpcAddress]);

    expect(await admin('topics list acme/shop')).toBe('persistent://acme/shop/orders');
    expect(await admin('topics lookup acme/shop/orders')).toContain(owner.pulsarUrl);
    expect(await rest('/lookup/v2/topic/persistent/acme/shop/orders')).toMatchObject({
      brokerUrl: owner.pulsarUrl,
    });
    expect(JSON.parse(await admin('topics stats acme/shop/orders --output json')).stats).toMatchObject({
      storedMessages: 1,
    });
    expect(await rest('/admin/v2/persistent/acme/shop/orders/stats')).toMatchObject({
      msgInCounter: 1,
      ownerBroker: owner.id,
    });
    for (const { id } of cluster.brokers) expect(await admin('brokers list')).toContain(id);
    expect((await dump()).slice(1)).toEqual([['0x00000000_0xffffffff', owner.id, '1']]);

    await admin('namespaces split-bundle acme/shop --bundle 0x00000000_0xffffffff');
    const parts = (await dump()).slice(1);
    expect(parts.map(([range]) => range)).toEqual(['0x00000000_0x7fffffff', '0x7fffffff_0xffffffff']);
    expect(parts.map(([, , topics]) => topics).sort()).toEqual(['0', '1']);
    expect(await rest('/admin/v2/namespaces/acme/shop/bundles')).toMatchObject({ numBundles: 2 });
  });

  describeWith('grpcurl', 'for a plain stub', (grpcurl) => {
    test('forwards Publish, Consume and Read, and keeps the streams going while the topic moves', async () => {
      const [asked, other] = cluster.brokers;
      const [topic, format] = ['public/default/forwarded', 'FORMAT_TEXT'];
      const command = (method) => [
        grpcurl,
        '-plaintext',
        '-d',
        '@',
        asked.grpcAddress,
        `geminga.v1.Messaging/${method}`,
      ];
      const publish = (text) =>
        run(command('Publish'), { input: JSON.stringify({ topic, messages: [{ text }] }) });
      await move(topic, other);
      await publish('zero');

      const streams = [new Program(command('Consume')), new Program(command('Read'))];
      const subscribe = { topic, subscription: 's', initialPosition: 'POSITION_EARLIEST', format };
      streams[0]!.child.stdin.write(JSON.stringify({ subscribe, permits: 10 }));
      streams[1]!.child.stdin.end(JSON.stringify({ topic, format }));
      const printed = (text) => Promise.all(streams.map((stream) => stream.printed(new RegExp(`"${text}"`))));
      try {
        await printed('zero');
        for (const [text, owner] of Object.entries({ one: asked, two: other })) {
          await move(topic, owner);
          await publish(text);
          await printed(text);
        }
        for (const { stdout } of streams) {
          expect(stdout.match(/(?<="text": ")\w+/g)).toEqual(['zero', 'one', 'two']);
        }
      } finally {
        await Promise.all(streams.map((stream) => stream.signal('SIGKILL')));
      }
    });
  });
});
