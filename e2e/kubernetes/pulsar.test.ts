import { ROOT, run } from '../support/index.ts';
import { CLIENT, eventually, resource, tool, useSite } from './support.ts';

const TOPIC = 'persistent://public/default/spread';
const PARTITIONS = 8;

const site = useSite();

beforeAll(async () => {
  await site.release.startClient(CLIENT);
  await site.release.install({ cluster: { externalService: { type: 'NodePort' } } });
  await site.release.apply(
    resource('Topic', 'spread', { tenant: 'public', namespace: 'default', partitions: PARTITIONS }),
  );
  await site.release.waitUntilReady('gcluster/geminga', 'gtopic/spread');
  await site.kubectl('cp', tool('pulsar-go'), `${CLIENT}:/work/pulsar-client`);
  // Whichever broker a client meets, it then needs the other too.
  await eventually(async () => {
    const { locations } = await site.admin(`topics lookup ${TOPIC}`);
    expect(new Set(locations.map(({ broker }) => broker)).size).toBe(2);
  });
});

test.each(['geminga', 'geminga-external'])(
  'the Go client works in a pod, through the Service %s',
  async (service) => {
    const printed = await site.kubectl(
      `exec ${CLIENT} -- /work/pulsar-client pulsar://${service}:6650 ${TOPIC} 80`,
    );
    expect(printed).toContain('received 80');
  },
);

test.each(['geminga', 'geminga-external'])(
  'clients outside need only a port forwarded to %s',
  async (service) => {
    await site.forwarding(`service/${service}`, 6650, async (address) => {
      const script = `${ROOT}e2e/kubernetes/pulsar_outside.py`;
      const { code, stdout, stderr } = await run([tool('python'), script, `pulsar://${address}`, TOPIC]);
      expect({ code, stderr }).toMatchObject({ code: 0 });
      expect(JSON.parse(stdout)).toEqual({ partitions: PARTITIONS, connectedTo: [address] });
    });
  },
);

test('the external Service goes when the spec drops it', async () => {
  await site.release.install();
  await eventually(async () => expect(await site.names('services')).not.toContain('geminga-external'));
});
