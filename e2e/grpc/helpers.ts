import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@geminga/client';
import { startServer } from '../support/index.ts';

/** One server for the file, and a client and a topic for each test. */
export function useServer(options = {}) {
  const world = {
    server: undefined!,
    client: undefined!,
    topic: '',
    connect(clientOptions = {}) {
      clients.push(new Client({ url: world.server.grpcAddress, ...clientOptions }));
      return clients.at(-1);
    },
    /** Runs `work` while the server's process is frozen. */
    async whileFrozen(work) {
      process.kill(world.server.pid, 'SIGSTOP');
      try {
        return await work();
      } finally {
        process.kill(world.server.pid, 'SIGCONT');
      }
    },
    async crash() {
      await world.server.kill();
      await world.server.restart();
    },
  };
  const clients = [];
  let testCount = 0;
  beforeAll(async () => (world.server = await startServer(options)));
  afterAll(() => world.server.dispose());
  beforeEach(() => {
    world.topic = `topic-${++testCount}`;
    world.client = world.connect();
  });
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));
  return world;
}

export const range = (count, first = 0) => Array.from({ length: count }, (_, n) => String(first + n));
export const values = (messages) => messages.map(({ value }) => value.toString());

export async function until(condition) {
  while (!condition()) await sleep(2);
}

/** Sends in one turn, so that neighbours with the same key become a batch. */
export async function sendAll({ client, topic }, texts, options = {}) {
  const producer = await client.createProducer({ topic, ...options });
  const ids = await Promise.all(texts.map((value) => producer.send({ value })));
  await producer.close();
  return ids;
}

export async function take(receiver, count) {
  const messages = [];
  while (messages.length < count) {
    messages.push(...(await receiver.receiveMany(count - messages.length, { timeoutMs: 30_000 })));
  }
  return messages;
}

export async function readAll({ client, topic }, options = {}) {
  const reader = await client.createReader({ topic, ...options });
  const messages = [];
  while (await reader.hasMessageAvailable()) messages.push(...(await reader.receiveMany(10_000)));
  await reader.close();
  return messages;
}

/** What subscription `s` still has. A message published now marks the end of it. */
export async function backlog(world) {
  await sendAll(world, ['end']);
  const consumer = await world.client.subscribe({
    topic: world.topic,
    subscription: 's',
    initialPosition: 'earliest',
  });
  const seen = [];
  for await (const { value } of consumer) {
    if (value.toString() === 'end') await consumer.close();
    else seen.push(value.toString());
  }
  return seen;
}
