import { readdirSync } from 'node:fs';
import { protoPath } from '@geminga/protocol';
import { ADMIN_METHODS, adminService, requestFromJson } from '@geminga/protocol/admin';
import { decodeCommand, encodeCommand } from '@geminga/protocol/pulsar';
import { Client, credentials, Metadata } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { allRoutes } from '../../src/http/routes/all.ts';
import { ackFrame, entryOf, sendFrame } from '../pulsar-client.ts';
import * as rules from './rules.ts';
import { startSecuredWorld } from './support.ts';

const { OUTSIDERS, ROLES } = rules;
let world, shop, grpc;

beforeAll(async () => {
  world = await startSecuredWorld();
  shop = await world.newShop();
  await world.publish(shop.topic, 3);
  await shop.grant('producer', ['produce']);
  await shop.grant('consumer', ['consume']);
  await shop.grant('billing', ['consume'], { subscriptions: ['billing'] });
  await shop.grant('peer-cluster', ['replicate']);
  // Its name starts as the other's does.
  await world.root.createTenant({ tenant: 'sho', adminRoles: ['neighbour'] });
  const permissions = [{ role: 'neighbour', actions: ['produce', 'consume', 'replicate'] }];
  await world.root.createNamespace({
    namespace: shop.namespace.replace('shop', 'sho'),
    bundles: 1,
    permissions,
  });
  // Not the owner, so that what is allowed has to be allowed again there.
  grpc = new Client(world.servers[1].endpoints.grpcAddress, credentials.createInsecure());
});
afterAll(async () => {
  grpc.close();
  await world.close();
});

async function whoIsLetIn(isRefused: (role: string) => Promise<boolean>) {
  const allowed: string[] = [];
  for (const role of ROLES) if (!(await isRefused(role))) allowed.push(role);
  return allowed.sort();
}

describe('gRPC', () => {
  const root = protobuf.loadSync(
    readdirSync(protoPath('geminga/v1')).map((name) => protoPath(`geminga/v1/${name}`)),
  );
  const servicesIn = (node): any[] =>
    node.methodsArray ? [node] : (node.nestedArray ?? []).flatMap(servicesIn);
  const methods = servicesIn(root.resolveAll()).flatMap((service) =>
    service.methodsArray.map((method) => [`${service.fullName.slice(1)}/${method.name}`, method]),
  );

  /** Whatever an admin request needs. What is let in finds little to change. */
  function requestFor(path, { name }) {
    const { topic, namespace } = shop;
    const opening = { topic, subscription: 's', fromCluster: 'far', toCluster: 'test', logId: 1 };
    if (path.includes('peer.Peer')) {
      const target = { topic, role: 'root' };
      return { ...target, target, open: { target }, subscribe: { target } };
    }
    if (!path.includes('Admin')) {
      const messages = [{ text: 'x' }];
      const first = {
        Produce: { open: opening },
        Replicate: { open: opening },
        Consume: { subscribe: opening },
      };
      return first[name] ?? { topic, topics: [topic], pattern: `${namespace}/.*`, messages, stopAtEnd: true };
    }
    return {
      ...{ cluster: 'none', tenant: 'shop', adminRoles: ['shop-admin'], namespace, topic: `${topic}-other` },
      ...{
        subscription: /Reserve|Release/.test(name) ? 'kept' : 's',
        role: 'x',
        roles: ['x'],
        actions: ['consume'],
      },
      ...{ level: 'namespace', target: namespace, name: 'deduplication', valueJson: 'false' },
      ...{ bookie: 'none', bundle: 'none', position: 'none' },
    };
  }

  /** The code of the status or of the first refusal, or nothing once it has answered in another way. */
  function outcomeOf(path, method, role, headers = {}): Promise<string | undefined> {
    const { resolvedRequestType: request, resolvedResponseType: response } = method;
    const metadata = new Metadata();
    for (const [name, value] of Object.entries(headers)) metadata.set(name, value as never);
    if (role) metadata.set('authorization', `Bearer ${role}`);
    const encode = (message) => request.encode(request.fromObject(message)).finish();
    const call = grpc.makeBidiStreamRequest(`/${path}`, encode, (bytes) => response.decode(bytes), metadata);
    call.write(requestFor(path, method));
    call.end();
    return new Promise<string | undefined>((resolve) => {
      call.on('data', (answer) => resolve(/PermissionDenied/.exec(JSON.stringify(answer))?.[0]));
      call.on('error', (error) => resolve(error.metadata.get('geminga-error-code')[0] ?? error.message));
      call.on('end', () => resolve(undefined));
    }).finally(() => call.cancel());
  }

  test('every RPC has a rule, and every rule an RPC', () => {
    expect(methods.map(([path]) => path).sort()).toEqual(Object.keys(rules.RPC_RULES).sort());
  });

  test.each(methods)('%s lets in those whom its rule names, and no others', async (path, method) => {
    const refusals = path.includes('peer.Peer')
      ? /^(Unauthenticated|PermissionDenied)$/
      : /^PermissionDenied$/;
    expect(await outcomeOf(path, method, undefined)).toMatch(/^(Unauthenticated|PermissionDenied)$/);
    const allowed = await whoIsLetIn(async (role) =>
      refusals.test((await outcomeOf(path, method, role)) ?? ''),
    );
    expect(allowed).toEqual([...rules.RPC_RULES[path]!].sort());
  });

  test.each(methods)(
    '%s does not believe an outsider who says that it acts for a superuser',
    async (path, method) => {
      const headers = { 'geminga-on-behalf-of-bin': Buffer.from('root'), 'geminga-member': 'root' };
      expect(await outcomeOf(path, method, 'neighbour', headers)).toMatch(
        /^(Unauthenticated|PermissionDenied)$/,
      );
    },
  );
});

describe('the admin service as JSON', () => {
  async function statusOf(method, role?) {
    const headers = { ...(role && { authorization: `Bearer ${role}` }), 'content-type': 'application/json' };
    const { namespace, topic } = shop;
    const known = {
      tenant: 'shop',
      cluster: 'none',
      namespace,
      topic,
      level: 'namespace',
      target: namespace,
    };
    const fields = Object.keys(requestFromJson(method, {}));
    const body = JSON.stringify(
      Object.fromEntries(Object.entries(known).filter(([name]) => fields.includes(name))),
    );
    const response = await fetch(world.servers[1].endpoints.httpUrl + adminService[method].path, {
      method: 'POST',
      headers,
      body,
    });
    await response.arrayBuffer();
    return response.status;
  }

  test.each(ADMIN_METHODS)('%s needs sign-in, and refuses an outsider as its rule says', async (method) => {
    expect(await statusOf(method)).toBe(401);
    const isLetIn = (await statusOf(method, 'neighbour')) !== 403;
    expect(isLetIn).toBe(rules.RPC_RULES[adminService[method].path.slice(1)]!.includes('neighbour'));
  });
});

describe('the Pulsar protocol', () => {
  const nameOf = (type) => {
    try {
      return [decodeCommand(type, new Uint8Array()).name];
    } catch (error: any) {
      return /^malformed (\w+) command/.exec(error.message)?.slice(1) ?? [];
    }
  };
  const commands: any[] = [...Array.from({ length: 128 }, (_, type) => nameOf(type)).flat(), 'send', 'ack'];
  let ids = 0;

  function frameFor(name) {
    const id = ++ids;
    if (name === 'send') return sendFrame(1, 0, entryOf('x'));
    if (name === 'ack') return ackFrame(1, { ledgerId: 1, entryId: 0 }, { requestId: id });
    const { topic, namespace } = shop;
    const handles = {
      requestId: id,
      producerId: 1,
      consumerId: 1,
      watcherId: 1,
      permits: 10,
      publishTimeMs: 0,
    };
    const names = {
      topic,
      namespace,
      pattern: `${namespace}/.*`,
      subscription: 's',
      mode: name === 'subscribe' ? 'shared' : undefined,
    };
    return encodeCommand(name, { ...handles, ...names, lastMessageId: { ledgerId: 1, entryId: 0 } });
  }

  /** All that is said until a later request has been answered. */
  async function repliesTo(name, role) {
    const client = await world.pulsarAs(role);
    client.write(frameFor(name), encodeCommand('lookup', { topic: 'sho/x/y', requestId: 0 }));
    const replies = [await client.next()];
    while (!replies.some((reply) => reply.name === 'closed' || reply.requestId === 0))
      replies.push(await client.next());
    client.socket.destroy();
    return replies.filter(({ requestId }) => requestId !== 0);
  }

  test('every rule has a command', () => {
    const ruled = [
      ...Object.keys(rules.COMMAND_RULES),
      ...rules.COMMANDS_OF_A_CONNECTION,
      ...rules.COMMANDS_NOT_IMPLEMENTED,
    ];
    expect(commands).toEqual(expect.arrayContaining(ruled));
  });

  test.each(commands)('%s ends a connection that has not signed in', async (name) => {
    const replies = await repliesTo(name, undefined);
    expect(replies.filter((reply) => reply.error === undefined)).toEqual([{ name: 'closed' }]);
  });

  test.each(commands.filter((name) => rules.COMMAND_RULES[name]))(
    '%s lets in those whom its rule names, and no others',
    async (name) => {
      const allowed = await whoIsLetIn(async (role) => {
        const client = await world.pulsarAs(role);
        client.write(frameFor(name));
        const { error } = await client.next();
        client.socket.destroy();
        return error === 'AuthorizationError';
      });
      expect(allowed).toEqual([...rules.COMMAND_RULES[name]!].sort());
    },
  );

  test.each(commands.filter((name) => rules.COMMANDS_OF_A_CONNECTION.includes(name)))(
    "%s does not reach another connection's producer or consumer",
    async (name) => {
      const owner = await world.pulsarAs('root');
      const opening = { topic: shop.topic, requestId: 1, producerId: 1, consumerId: 1, mode: 'exclusive' };
      await owner.ask('subscribe', { ...opening, subscription: `own-${name}`, initialPosition: 'earliest' });
      await owner.ask('producer', opening);
      const look = async () => {
        const { subscriptions, producers, published } = (
          await world.root.getTopicStats({ topic: shop.topic })
        ).stats;
        const { backlogEntries, consumers } = subscriptions.find((each) => each.name === `own-${name}`);
        return [
          backlogEntries,
          consumers.map(({ permits }) => permits),
          producers.length,
          published.messages,
        ];
      };
      const before = await look();
      const replies = await repliesTo(name, 'neighbour');
      const telling = replies.filter((reply) => !reply.error && !/^(closed?|pong|success)/.test(reply.name));
      expect(telling).toEqual([]);
      expect(await look()).toEqual(before);
      await owner.ask('closeProducer', opening);
      owner.socket.destroy();
    },
  );

  const others = commands.filter(
    (name) => !rules.COMMAND_RULES[name] && !rules.COMMANDS_OF_A_CONNECTION.includes(name),
  );
  test.each(others)('%s has no rule, and so is not served', async (name) => {
    const refusal = rules.COMMANDS_NOT_IMPLEMENTED.includes(name)
      ? { message: expect.stringContaining('does not implement') }
      : { name: 'closed' };
    expect(await repliesTo(name, 'root')).toMatchObject([refusal]);
  });
});

describe('REST', () => {
  const routes = allRoutes(() => true, 'test').map((route): any => [`${route.method} ${route.path}`, route]);
  /** A request is read before its rights are looked at, so each route needs one of these to be understood. */
  const BODIES = [
    undefined,
    1,
    true,
    ['consume'],
    {},
    { ledgerId: 1, entryId: 1 },
    { type: 'STRING', schema: '', properties: {} },
    { limitSize: 1, limitTime: 1, policy: 'producer_exception' },
  ];

  async function send({ method, path, query = [] }, role, body?) {
    const [tenant, namespace] = shop.namespace.split('/');
    const names = {
      tenant,
      namespace,
      topic: 'orders',
      domain: 'persistent',
      cluster: 'test',
      bundle: '0x0_0x1',
    };
    const filled = path.replace(/:(\w+)/g, (_, name) => names[name] ?? '1');
    const search = query.includes('applied') ? '?applied=true' : '';
    const response = await fetch(world.servers[1].endpoints.httpUrl + filled + search, {
      method,
      headers: { 'content-type': 'application/json', ...(role && { authorization: `Bearer ${role}` }) },
      body: body === undefined ? null : JSON.stringify(body),
    });
    return { status: response.status, text: await response.text() };
  }

  async function statusFor(route, role) {
    const reading = routes.find(([name]) => name === `GET ${route.path}`)?.[1];
    const shown = route.takesBody && reading ? await send(reading, 'root') : undefined;
    const bodies =
      route.takesBody && route.method !== 'GET'
        ? [...BODIES, ...(shown?.status === 200 ? [JSON.parse(shown.text)] : [])]
        : [undefined];
    const statuses = new Set<number>();
    for (const body of bodies) statuses.add((await send(route, role, body)).status);
    // Those say that the request makes no sense, or asks for what does not exist here.
    const others = [...statuses].filter((status) => ![400, 406, 412, 501].includes(status));
    return others.length === 0 && statuses.has(501) ? ['not implemented'] : others;
  }

  test.each(routes)('%s', async (name, route) => {
    const isOpen = rules.ROUTES_FOR_ANYONE.includes(name);
    expect((await send(route, undefined)).status).toBe(isOpen ? 200 : 401);
    const wanted = isOpen || rules.ROUTES_FOR_ANY_ROLE.includes(name) ? /^200$/ : /^(403|not implemented)$/;
    for (const role of OUTSIDERS) expect(String(await statusFor(route, role))).toMatch(wanted);
  });
});
