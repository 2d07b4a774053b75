import { roleFrom } from '../../src/auth/sign-in/roles.ts';
import { encoded, formEncoded, type Rig } from './rig.ts';

/* Each way to bring in a name of each kind. It resolves to true if accepted and false if refused as a bad name. */

export const HOME = 'public/default';
export const JAVA = 'Pulsar-Java-v4.2.4';
const TOPIC = `persistent://${HOME}/shared`;
const PATH = `persistent/${HOME}/shared`;

function verdict(outcome, accepted: unknown[], refused: unknown[], whole) {
  return accepted.includes(outcome) || (refused.includes(outcome) ? false : JSON.stringify(whole));
}

async function ofClient(work: () => Promise<any>) {
  try {
    await (await work())?.close?.();
    return true;
  } catch (error: any) {
    const refused = ['InvalidArgument', 'InvalidTopicName', 'Malformed'];
    return verdict(error.code, ['AlreadyExists'], refused, String(error));
  }
}

/** OK or ALREADY_EXISTS, and INVALID_ARGUMENT. */
const ofStub = (answer) => verdict(answer.status, [undefined, 0, 6], [3], answer);

export function doorsOf(rig: Rig): Record<string, Record<string, (name: string) => Promise<unknown>>> {
  const { admin, client, stub } = rig;
  const rest = async (method, path, body?, userAgent?) => {
    const answer = await rig.rest(method, path, body, userAgent);
    // Without its last segment, a path is another one.
    const refused = path.endsWith('/') ? [405, 412, 501] : [400, 412];
    return verdict(answer.status, [200, 204, 409], refused, answer);
  };
  const pulsar = (command, body) =>
    rig.withPulsar(body.topic, async (connection) => {
      const ids = { requestId: 1, producerId: 1, consumerId: 1 };
      const answer = await connection.ask(command, { ...ids, ...body });
      const closing = { producerSuccess: 'closeProducer', success: 'closeConsumer' }[answer.name];
      if (closing) await connection.ask(closing, ids);
      return verdict(answer.error, [undefined], ['InvalidTopicName', 'NotAllowedError'], answer);
    });
  const consume = async (subscribe) =>
    ofStub(await stub.consume({ subscribe: { mode: 'SUBSCRIPTION_MODE_SHARED', ...subscribe } }).end());
  const publish = async (request) => ofStub(await stub.publish({ messages: [{ text: 'x' }], ...request }));
  const adminCall = (method, requestOf) => ({
    'the admin client': (name) => ofClient(() => admin[method](requestOf(name))),
    'a plain admin stub': async (name) => ofStub(await rig.plainAdmin(method, requestOf(name))),
  });
  const topicDoors = (topicOf, pathOf) => ({
    'a Pulsar lookup': (name) => pulsar('lookup', { topic: topicOf(name) }),
    'a plain stub': async (name) => ofStub(await stub.lookup({ topic: topicOf(name) })),
    'an HTTP lookup': (name) => rest('GET', `/lookup/v2/topic/persistent/${pathOf(encoded(name))}`),
  });
  const inside = (template) => (name) => template.replace('*', () => name);
  const shared = { topic: TOPIC, mode: 'shared' } as const;

  return {
    tenant: {
      REST: (name) => rest('PUT', `tenants/${encoded(name)}`, {}),
      ...adminCall('createTenant', (tenant) => ({ tenant })),
      "a namespace's name": (name) =>
        ofClient(() => admin.createNamespace({ namespace: `${name}/n`, bundles: 1 })),
      ...topicDoors(inside('persistent://*/n/t'), inside('*/n/t')),
    },
    namespace: {
      REST: (name) => rest('PUT', `namespaces/public/${encoded(name)}`, { bundles: { numBundles: 1 } }),
      ...adminCall('createNamespace', (name) => ({ namespace: `public/${name}` })),
      ...topicDoors(inside('public/*/t'), inside('public/*/t')),
    },
    topic: {
      REST: (name) => rest('PUT', `persistent/${HOME}/${encoded(name)}`),
      'REST from Java': (name) => rest('PUT', `persistent/${HOME}/${formEncoded(name)}`, undefined, JAVA),
      ...adminCall('createTopic', (topic) => ({ topic })),
      ...topicDoors((name) => name, inside(`${HOME}/*`)),
      'a Pulsar producer': (name) => pulsar('producer', { topic: `persistent://${HOME}/${name}` }),
      'the client': (topic) => ofClient(() => client.createProducer({ topic })),
      'a non-persistent name': (name) => publish({ topic: `non-persistent://${HOME}/${name}` }),
      "a partition's name": (name) =>
        pulsar('partitionedMetadata', { topic: `${HOME}/${name}${name && '-partition-9999'}` }),
    },
    subscription: {
      REST: (name) => rest('PUT', `${PATH}/subscription/${encoded(formEncoded(name))}`),
      'REST for a namespace': (name) => rest('POST', `namespaces/${HOME}/clearBacklog/${encoded(name)}`),
      ...adminCall('createSubscription', (subscription) => ({ topic: TOPIC, subscription })),
      'a Pulsar consumer': (subscription) => pulsar('subscribe', { ...shared, subscription }),
      'a Pulsar reader': (subscription) =>
        pulsar('subscribe', { topic: `${TOPIC}-read`, mode: 'exclusive', durable: false, subscription }),
      'a plain stub': (subscription) => consume({ topic: TOPIC, subscription }),
      'the client': (subscription) => ofClient(() => client.subscribe({ ...shared, subscription })),
    },
    producer: {
      Pulsar: (producerName) => pulsar('producer', { topic: TOPIC, producerName }),
      'a plain stub': (producerName) => publish({ topic: TOPIC, producerName }),
      'the client': (name) => ofClient(() => client.createProducer({ topic: TOPIC, name })),
    },
    consumer: {
      Pulsar: (consumerName) => pulsar('subscribe', { ...shared, subscription: 'x', consumerName }),
      'a plain stub': (consumerName) => consume({ topic: TOPIC, subscription: 'x', consumerName }),
      'the client': (name) => ofClient(() => client.subscribe({ ...shared, subscription: 'x', name })),
    },
    role: {
      REST: (name) => rest('POST', `${PATH}/permissions/${encoded(name)}`, ['consume']),
      'REST from Java': (name) => rest('POST', `${PATH}/permissions/${formEncoded(name)}`, ['consume'], JAVA),
      'a JSON body': (name) => rest('POST', `namespaces/${HOME}/permissions/subscription/reserved`, [name]),
      'the admin client': (role) =>
        ofClient(() => admin.grantPermission({ level: 'topic', target: TOPIC, role, actions: ['consume'] })),
      'a credential': (name) =>
        Promise.resolve(name)
          .then((role) => roleFrom('it', role) === name)
          .catch(({ code }) => code !== 'Unauthenticated'),
    },
    cluster: {
      REST: (name) => rest('PUT', `clusters/${encoded(name)}`, { brokerServiceUrl: 'pulsar://127.0.0.1:1' }),
      'the admin client': (cluster) =>
        ofClient(() => admin.createCluster({ cluster, pulsarUrl: 'pulsar://127.0.0.1:1' })),
    },
  };
}
