import { setTimeout as sleep } from 'node:timers/promises';
import { MessageId } from '@geminga/client';
import { backlog, range, readAll, sendAll, take, until, useServer, values } from './helpers.ts';

const world = useServer();
const subscribe = (options = {}) =>
  world.client.subscribe({ topic: world.topic, subscription: 's', initialPosition: 'earliest', ...options });
const expectNothing = (receiver) =>
  expect(receiver.receive({ timeoutMs: 150 })).rejects.toMatchObject({ code: 'Timeout' });

describe('a consumer', () => {
  test('loses no message to a timeout, an abort or a loop that is left', async () => {
    const consumer = await subscribe();
    await expectNothing(consumer);
    const controller = new AbortController();
    const aborted = consumer.receive({ signal: controller.signal });
    controller.abort(new Error('enough'));
    await expect(aborted).rejects.toThrow('enough');

    const waiting = [consumer.receive(), consumer.receive()];
    await sendAll(world, range(4));
    const seen = await Promise.all(waiting);
    for await (const message of consumer) if (seen.push(message) === 3) break;
    expect(values([...seen, await consumer.receive()])).toEqual(range(4));

    const cutOff = expect(consumer.receive()).rejects.toMatchObject({ code: 'Closed' });
    await consumer.close();
    await cutOff;
    expect(() => consumer.acknowledge(seen[0])).toThrow('the consumer is closed');
  });

  test('fetches no further ahead than its receiver queue', async () => {
    await sendAll(world, range(50), { batching: false });
    const idle = await subscribe({ mode: 'shared', receiverQueueSize: 4 });
    await idle.flushAcks();
    const busy = await subscribe({ mode: 'shared', receiverQueueSize: 1 });
    const taken = await take(busy, 46);
    await expectNothing(busy);
    expect(values([...taken, ...(await take(idle, 4))]).sort()).toEqual(range(50).sort());
  });

  test('gets receipts and every message although its queue is full of bytes', async () => {
    await sendAll(world, Array(30).fill('x'.repeat(500_000)));
    const consumer = await subscribe({ receiverQueueBytesMax: 1 });
    for (let n = 0; n < 30; n++) {
      consumer.acknowledge(await consumer.receive());
      if (n % 10 === 5) await consumer.flushAcks();
    }
    await consumer.close();
    expect(await backlog(world)).toEqual([]);
  });

  test('keeps to its bytes however often it waits for receipts', async () => {
    await sendAll(world, Array(80).fill('x'.repeat(1_000_000)));
    const slow = await subscribe({ mode: 'shared', receiverQueueBytesMax: 1_000_000 });
    slow.acknowledge(await slow.receive());
    for (let n = 0; n < 100; n++) await slow.flushAcks();
    const other = await subscribe({ mode: 'shared' });
    // Only what the slow one has not fetched is left for the other.
    expect(await take(other, 50)).toHaveLength(50);
  });

  test.each([true, false])('acknowledges exactly what it says, with batching %s', async (batching) => {
    await sendAll(world, range(10), { batching });
    const consumer = await subscribe();
    const messages = await take(consumer, 10);
    consumer.acknowledge(messages[5]);
    consumer.acknowledge(messages[5]);
    consumer.acknowledgeCumulative(messages[2]);
    consumer.acknowledgeCumulative(messages[1]);
    await consumer.flushAcks();
    consumer.acknowledge(MessageId.parse(String(messages[8].id)));
    await consumer.close();
    await world.crash();
    expect(await backlog(world)).toEqual(['3', '4', '6', '7', '9']);
  });

  test('acknowledgements are repeated after a crash until they are durable', async () => {
    await sendAll(world, range(6));
    const consumer = await subscribe();
    const messages = await take(consumer, 6);
    process.kill(world.server.pid, 'SIGSTOP');
    consumer.acknowledgeCumulative(messages[0]);
    consumer.acknowledge(messages[2]);
    const flushed = consumer.flushAcks();
    await sleep(50);
    await world.server.kill();
    consumer.acknowledge(messages[4]);
    await world.server.restart();
    await flushed;
    expect(values(await take(consumer, 3))).toEqual(['1', '3', '5']);
    await expectNothing(consumer);
  });

  test('close says so when the acknowledgements could not be saved', async () => {
    await sendAll(world, range(1));
    const client = world.connect({ operationTimeoutMs: 1000 });
    const consumer = await client.subscribe({
      topic: world.topic,
      subscription: 's',
      initialPosition: 'earliest',
    });
    const message = await consumer.receive();
    await world.server.kill();
    consumer.acknowledge(message);
    await expect(consumer.close()).rejects.toMatchObject({ code: 'Unavailable' });
    await world.server.restart();
  });

  test('keeps up through many more acknowledgements than it retains', async () => {
    await sendAll(world, range(25_000), { batching: false });
    const consumer = await subscribe();
    for await (const message of consumer) {
      if (Number(message.value) % 5000 !== 0) consumer.acknowledge(message);
      if (Number(message.value) === 24_999) await consumer.close();
    }
    expect(await backlog(world)).toEqual(['0', '5000', '10000', '15000', '20000']);
  });

  test('unsubscribes, unless others are connected and it is not forced', async () => {
    await sendAll(world, range(1));
    const one = await subscribe({ mode: 'shared' });
    const message = await one.receive();
    const other = await subscribe({ mode: 'shared' });
    await expect(subscribe()).rejects.toMatchObject({ code: 'ConsumerBusy' });
    expect(() => one.acknowledgeCumulative(message)).toThrow(/no cumulative/);
    one.acknowledge(message);
    await expect(one.unsubscribe()).rejects.toMatchObject({ code: 'ConsumerBusy' });
    await one.unsubscribe({ force: true });
    await expect(other.receive()).rejects.toMatchObject({ code: 'NotAllowed' });
    expect(await backlog(world)).toEqual(['0']);
  });

  test('in failover mode takes over when the active one closes', async () => {
    await sendAll(world, range(3));
    const changes = [];
    const join = (name) =>
      subscribe({ mode: 'failover', onActiveChange: (active) => changes.push(`${name} ${active}`) });
    const [first, second] = [await join('first'), await join('second')];
    first.acknowledge(await first.receive());
    await first.close();
    expect(values(await take(second, 2))).toEqual(['1', '2']);
    expect(changes).toEqual(['first true', 'second false', 'second true']);
  });

  test('in key_shared mode sees its keys in order, and no other consumer sees them', async () => {
    const consumers = await Promise.all(
      range(3).map(() => subscribe({ mode: 'key_shared', receiverQueueSize: 20 })),
    );
    const seen = consumers.map((consumer) => {
      const messages = [];
      void (async () => {
        for await (const message of consumer) {
          messages.push(message);
          consumer.acknowledge(message);
        }
      })();
      return messages;
    });
    const producer = await world.client.createProducer({ topic: world.topic, compression: 'lz4' });
    const keyOf = (value) => `k${Math.floor(value / 3) % 40}`;
    await Promise.all(range(3000).map((value) => producer.send({ value, key: keyOf(value) })));
    await until(() => seen.flat().length === 3000);
    for (const messages of seen) {
      const keys = new Set(messages.map(({ key }) => key));
      expect(keys.size).toBeGreaterThan(0);
      expect(values(messages)).toEqual(range(3000).filter((value) => keys.has(keyOf(value))));
    }
  });
});

describe('a negative acknowledgement', () => {
  test.each(['exclusive', 'shared', 'key_shared'])(
    'brings the message back after its delay, in %s mode',
    async (mode) => {
      await sendAll(world, range(1));
      const consumer = await subscribe({ mode, negativeAckDelayMs: 50 });
      let message = await consumer.receive();
      for (const expected of [1, 2, 3]) {
        const start = performance.now();
        consumer.negativeAcknowledge(message);
        message = await consumer.receive();
        expect(performance.now() - start).toBeGreaterThanOrEqual(50);
        expect(message.redeliveryCount).toBe(expected);
      }
      consumer.negativeAcknowledge(message, { delayMs: 600_000 });
      await expectNothing(consumer);
    },
  );

  test('does not repeat the rest of its batch while that is held, here or on another consumer', async () => {
    await sendAll(world, range(3));
    const holder = await subscribe({ mode: 'shared', negativeAckDelayMs: 0 });
    const messages = await take(holder, 3);
    const other = await subscribe({ mode: 'shared' });
    holder.negativeAcknowledge(messages[1]);
    expect(await holder.receive()).toEqual({ ...messages[1], redeliveryCount: 1 });
    await Promise.all([expectNothing(holder), expectNothing(other)]);
  });

  test('goes to the broker once the rest of its batch is done with, so another consumer can have it', async () => {
    await sendAll(world, range(4));
    // With a queue of one, taking the batch leaves it a single permit, which the next message uses up.
    const failing = await subscribe({ mode: 'shared', receiverQueueSize: 1, negativeAckDelayMs: 20 });
    const messages = await take(failing, 4);
    await sendAll(world, ['blocker']);
    await failing.flushAcks();
    const other = await subscribe({ mode: 'shared' });
    failing.acknowledge(messages[0]);
    failing.negativeAcknowledge(messages[1]);
    failing.negativeAcknowledge(messages[2], { delayMs: 60 });
    failing.negativeAcknowledge(messages[3]);
    failing.acknowledge(messages[3]);
    expect(await take(other, 2)).toEqual([1, 2].map((n) => ({ ...messages[n], redeliveryCount: 1 })));
    await expectNothing(other);
  });
});

describe('a reader', () => {
  test('starts at or after any message, and knows when it has read them all', async () => {
    expect(await readAll(world)).toEqual([]);
    const ids = [...(await sendAll(world, range(1))), ...(await sendAll(world, range(3, 1)))];
    for (const [n, id] of ids.entries()) {
      expect(values(await readAll(world, { start: { at: id } }))).toEqual(range(4).slice(n));
      expect(values(await readAll(world, { start: { after: id } }))).toEqual(range(4).slice(n + 1));
    }
    expect(await readAll(world, { start: 'latest' })).toEqual([]);
    expect(await world.client.getLastMessageId(world.topic)).toEqual(ids[3]);
  });

  test('resumes exactly after a SIGKILL in the middle of reading, and follows on', async () => {
    const texts = range(3000).map((text) => text.padEnd(5000));
    await sendAll(world, texts);
    const reader = await world.client.createReader({ topic: world.topic, receiverQueueBytesMax: 100_000 });
    const messages = await take(reader, 110);
    await world.crash();
    await sendAll(world, ['3000']);
    messages.push(...(await take(reader, 2891)));
    expect(values(messages).map((text) => text.trim())).toEqual(range(3001));
    expect(await reader.hasMessageAvailable()).toBe(false);
  });

  test('that starts at the latest misses nothing if it reconnects before its first message', async () => {
    await sendAll(world, ['old']);
    const reader = await world.client.createReader({ topic: world.topic, start: 'latest' });
    await world.crash();
    await sendAll({ ...world, client: world.connect() }, ['new']);
    expect(values([await reader.receive()])).toEqual(['new']);
  });
});
