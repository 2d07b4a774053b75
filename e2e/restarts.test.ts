import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@geminga/client';
import { SeededRandom } from '@geminga/runtime/testing';
import { startServer } from './support/index.ts';

const TOPIC = 'orders';

test('killed fifty times in the middle of writes, it always starts and keeps what it promised', async () => {
  const random = new SeededRandom(24);
  // Small ledgers put rollovers, checkpoints and deletions in the way of the kills.
  const server = await startServer({ args: ['--ledger-size=1Mi'] });
  const client = new Client({ url: server.grpcAddress, operationTimeoutMs: 60_000 });
  const subscribe = () => client.subscribe({ topic: TOPIC, subscription: 's', initialPosition: 'earliest' });
  const numberOf = (message) => Number(message.value.toString());
  const confirmed = new Map<string, number>();
  const receipted = new Map<string, number>();
  let sentCount = 0;
  let isRunning = true;

  async function produce(producer) {
    while (isRunning) {
      const number = sentCount++;
      const id = await producer.send({ value: String(number).padEnd(random.integer(10, 20_000)) });
      confirmed.set(String(id), number);
    }
  }

  /** Leaves one message in 500 unacknowledged, so that trimming has gaps to respect. Ends at -1. */
  async function consume(consumer) {
    for (let isLast = false; !isLast;) {
      const messages = (await consumer.receiveMany(100)).filter((message) => numberOf(message) % 500 !== 0);
      for (const message of messages) consumer.acknowledge(message);
      await consumer.flushAcks();
      for (const message of messages) receipted.set(String(message.id), numberOf(message));
      isLast = messages.some((message) => numberOf(message) === -1);
    }
    await consumer.close();
  }

  async function crash() {
    await server.kill();
    await server.restart();
  }

  try {
    const producer = await client.createProducer({ topic: TOPIC, batching: false, sendTimeoutMs: Infinity });
    const consuming = consume(await subscribe());
    const producing = Promise.all(Array.from({ length: 16 }, () => produce(producer)));
    for (let round = 0; round < 50; round++) {
      for (const before = confirmed.size; confirmed.size === before;) await sleep(5);
      await sleep(random.integer(0, 60));
      await crash();
    }
    isRunning = false;
    await producing;
    await producer.send({ value: '-1' });
    await consuming;
    await crash();

    await producer.send({ value: '-2' });
    const backlog = new Map<string, number>();
    for await (const message of await subscribe()) {
      if (numberOf(message) === -2) break;
      backlog.set(String(message.id), numberOf(message));
    }
    const lost = [...confirmed].filter(([id, number]) => (backlog.get(id) ?? receipted.get(id)) !== number);
    const cameBack = [...backlog].filter(([id]) => receipted.has(id));
    expect({ lost, cameBack }).toEqual({ lost: [], cameBack: [] });
    expect(backlog.size).toBeGreaterThan(0);
  } finally {
    await client.close();
    await server.dispose();
  }
}, 240_000);

test('eight started together each take a message as soon as they say that they are ready', async () => {
  const servers = await Promise.all(Array.from({ length: 8 }, () => startServer()));
  try {
    for (const { httpUrl, grpcAddress } of servers) {
      expect((await fetch(`${httpUrl}/readyz`)).status).toBe(200);
      const client = new Client({ url: grpcAddress });
      const producer = await client.createProducer({ topic: 'persistent://public/default/first' });
      expect(String(await producer.send({ value: 'hello' }))).toBe('1:0');
      await client.close();
    }
  } finally {
    await Promise.all(servers.map((server) => server.dispose()));
  }
});
