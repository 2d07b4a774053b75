import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { Client } from '@geminga/client';
import { type Cycle, NAMESPACES, PATIENCE_MS } from '../cycle.ts';
import { STEADY_TOPICS } from '../steady-flow.ts';
import { consume, MODES, PATIENTLY, publish, subscribe } from './traffic.ts';

const VISITED = [STEADY_TOPICS.plain, STEADY_TOPICS.partitioned];

/** Comes to a topic that lasts, and unsubscribes or leaves that to the namespace's policy. */
export async function visitor(cycle: Cycle): Promise<void> {
  const topic = cycle.random.pick(VISITED);
  const client = cycle.client();
  const consumer = await subscribe(cycle, client, topic);
  const reader = await cycle.open(client.createReader({ topic, start: 'latest' }));
  await publish(cycle, client, topic);
  await consume(cycle, consumer);
  await reader.receive(PATIENTLY);
  if (cycle.random.chance(0.5)) await consumer.unsubscribe();
}

/** Joins the subscription that lasts, and leaves with messages in hand. */
export async function colleague(cycle: Cycle): Promise<void> {
  const options = { subscription: 'steady', mode: 'key_shared', name: cycle.name() } as const;
  const client = cycle.client();
  await cycle.open(client.subscribe({ topic: STEADY_TOPICS.partitioned, ...options }));
  await publish(cycle, client, STEADY_TOPICS.partitioned);
}

/** Its connection is reset, or falls silent until the broker gives up on it. */
export async function vanishingGrpcClient(cycle: Cycle): Promise<void> {
  const topic = cycle.random.pick(VISITED);
  const [near, far]: [Socket[], Socket[]] = [[], []];
  const relay = createServer((socket) => {
    const onward = connectTo(cycle.broker.grpcAddress);
    socket.on('error', () => undefined).pipe(onward, { end: false });
    onward.pipe(socket);
    near.push(socket);
    far.push(onward);
  });
  const { host } = addressOf(cycle.broker.grpcAddress);
  await once(relay.listen(0, host), 'listening');
  const url = `${host}:${(relay.address() as AddressInfo).port}`;
  const client = new Client({ url, routing: 'forwarded', operationTimeoutMs: PATIENCE_MS });
  try {
    const mode = cycle.random.pick(MODES);
    const consumer = await client.subscribe({ topic, subscription: cycle.name(), mode });
    await client.createReader({ topic });
    const producer = await client.createProducer({ topic, name: cycle.name() });
    await producer.send({ value: 'last words' });
    await consumer.receive(PATIENTLY);
  } finally {
    relay.close();
    for (const socket of far) abandon(cycle, socket.unpipe());
    for (const socket of near) socket.destroy();
    // Nothing of this reaches the broker.
    client.close().catch(() => undefined);
  }
}

/** At each door, a connection that ends in the middle of its first request. */
export async function unfinishedRequests(cycle: Cycle): Promise<void> {
  const { pulsarUrl, grpcAddress, httpUrl } = cycle.broker;
  const head = `PUT /admin/v2/tenants/${cycle.name()} HTTP/1.1\r\nHost: soak\r\nContent-Type: application/json`;
  const beginnings = [
    [pulsarUrl, '\0\0\0\x20\0\0'],
    [grpcAddress, 'PRI * HTTP/2.0\r\n'],
    [httpUrl, `${head}\r\nContent-Length: 100\r\n\r\n{`],
  ] as const;
  for (const [address, bytes] of beginnings) {
    const socket = connectTo(address);
    await once(socket, 'connect');
    await new Promise((resolve) => socket.write(bytes, resolve));
    if (cycle.random.chance(0.5)) socket.resume().end();
    else socket.resetAndDestroy();
  }
}

export async function pulsarClient(cycle: Cycle): Promise<void> {
  const { random } = cycle;
  const topic = cycle.topic();
  await cycle.admin.createTopic({ topic, partitions: random.pick([0, 2]) });
  await random.pick(cycle.world.pulsar).run({
    url: cycle.broker.pulsarUrl,
    name: cycle.name(),
    topic,
    lastingTopic: random.pick(VISITED),
    missingTopic: `${NAMESPACES.steady}/${cycle.name()}`,
    mode: random.pick(MODES),
    byPattern: random.chance(0.3),
    vanishes: random.chance(0.5),
  });
}

function abandon(cycle: Cycle, socket: Socket): void {
  if (cycle.random.chance(0.7)) socket.resetAndDestroy();
  else socket.resume().unref();
}

function addressOf(address: string): { host: string; port: number } {
  const [host = '', port] = address.replace(/^.*\/\//, '').split(':');
  return { host, port: Number(port) };
}

function connectTo(address: string): Socket {
  return connect(addressOf(address)).on('error', () => undefined);
}
