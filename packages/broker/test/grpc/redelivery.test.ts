import { openEntry } from '@geminga/protocol/messages';
import { entryOf } from '../pulsar-client.ts';
import { idsOf, recordSchema, refused, SHARED, useScenes } from './scenes.ts';
import { numbered, OK, texts, until } from './stub.ts';

const { scene, atBoth } = useScenes();
const countsOf = (messages) => messages.map(({ redeliveryCount }) => redeliveryCount);
const withDeadLetters = (fields = {}) => ({ ...SHARED, deadLetter: { maxRedeliveries: 1, ...fields } });
const emptied = (world, topic?) => until(async () => (await world.subscription(topic)).backlogEntries === 0);

/** Refuses each message as it comes. */
function refuseAll(consumer) {
  const refuse = (messages) => messages.length > 0 && consumer.call.write({ negativeAck: idsOf(messages) });
  refuse(consumer.all('messages'));
  consumer.call.on('data', ({ messages }) => refuse(messages));
}

atBoth('negative acknowledgements back off', async ({ publish, subscribe }) => {
  const [id] = await publish(numbered(1));
  const consumer = await subscribe({ negativeAckDelay: { minMs: 50, maxMs: 300, multiplier: 3 } });
  for (const [at, delayMs] of [50, 150, 300].entries()) {
    await consumer.atLeast(at + 1);
    const sentMs = performance.now();
    consumer.call.write({ negativeAck: [id] });
    await consumer.atLeast(at + 2);
    expect(performance.now() - sentMs).toBeGreaterThanOrEqual(delayMs - 2);
  }
  consumer.call.write({ giveBack: [id] });
  expect(countsOf(await consumer.atLeast(5))).toEqual([0, 1, 2, 3, 3]);
});

atBoth('an ack timeout brings back the rest of a batch, and nothing else', async (world) => {
  const consumer = await world.subscribe({ ...SHARED, ackTimeoutMs: 400 }, 0);
  const ids = [
    ...(await world.publish([{ text: 'done' }])),
    ...(await world.publish(numbered(3), { batching: true })),
  ];
  const startMs = performance.now();
  consumer.call.write({ permits: 4 });
  await consumer.atLeast(4);
  await consumer.ask({ ack: [ids[0], ids[1], ids[3]] });
  consumer.call.write({ permits: 1 });
  expect((await consumer.atLeast(5)).slice(4)).toMatchObject([{ text: 'm1', redeliveryCount: 1 }]);
  expect(performance.now() - startMs).toBeGreaterThanOrEqual(398);
});

atBoth('redelivery counts survive a handover', async ({ publish, subscribe, handOver }) => {
  const [id] = await publish(numbered(1));
  const consumer = await subscribe(SHARED);
  await consumer.atLeast(1);
  consumer.call.write({ negativeAck: [id] });
  await consumer.atLeast(2);
  await handOver();
  expect(countsOf(await consumer.atLeast(3))).toEqual([0, 1, 1]);
});

describe('dead letters', () => {
  atBoth('keep their keys, properties and schema, and say where they are from', async (world) => {
    const { grpc, topic, publish, subscribe } = world;
    const schema = recordSchema({ name: 'a', type: 'int' });
    await publish([{}], {
      topic: `${topic}-s-DLQ`,
      schema: recordSchema({ name: 'a', type: 'int' }, { name: 'b', type: 'int', default: 1 }),
    });
    const fields = { key: 'k', orderingKey: Buffer.from('o'), properties: { a: 'b' }, eventTimeMs: '7' };
    const ids = await publish(numbered(2, fields), {
      schema,
      batching: true,
      compression: 'COMPRESSION_ZSTD',
    });
    const consumer = await subscribe(withDeadLetters({ initialSubscription: 'audit' }), 4);
    await consumer.atLeast(2);
    consumer.call.write({ ack: [ids[0]], negativeAck: [ids[1]] });
    await consumer.atLeast(3);
    consumer.call.write({ negativeAck: [ids[1]] });
    await emptied(world);

    const [, copy, ...more] = await grpc.readAll({ topic: `${topic}-s-DLQ` });
    const origin = `${ids[1].ledgerId}:${ids[1].entryId}:-1:1`;
    const properties = { a: 'b', REAL_TOPIC: topic, REAL_SUBSCRIPTION: 's', ORIGIN_MESSAGE_ID: origin };
    expect([copy, more]).toMatchObject([{ ...fields, text: 'm1', properties }, []]);
    const { schemaVersion } = copy;
    expect(await grpc.getSchema({ topic: `${topic}-s-DLQ`, schemaVersion })).toMatchObject({ schema });
    expect((await world.stats(`${topic}-s-DLQ`)).subscriptions).toMatchObject([{ name: 'audit' }]);
    // The permit that the dead letter took is back.
    await publish([{ text: 'next' }]);
    expect(texts(await consumer.atLeast(4))).toEqual(['m0', 'm1', 'm1', 'next']);
    expect(await consumer.end()).toEqual(OK);
  });

  scene('are acknowledged only once the copy is stored', async (world) => {
    const { admin, grpc, nameOf, publish, subscribe } = world;
    const deadLetterTopic = nameOf('dead');
    await admin.createTopic({ topic: deadLetterTopic });
    await admin.terminateTopic({ topic: deadLetterTopic });
    await publish(numbered(1));
    const failing = await subscribe(withDeadLetters({ deadLetterTopic }));
    refuseAll(failing);
    expect(await failing.ended).toMatchObject(
      refused('TopicTerminated', `cannot copy a message to ${deadLetterTopic}`),
    );
    expect((await world.subscription()).backlogEntries).toBe(1);

    await subscribe(withDeadLetters({ deadLetterTopic: nameOf('other') }));
    await emptied(world);
    expect(texts(await grpc.readAll({ topic: nameOf('other') }))).toEqual(['m0']);
  });

  scene('come of ack timeouts, and a pattern does not take its own', async (world) => {
    const { admin, grpc, namespace, topic, publish, subscribe } = world;
    await admin.createTopic({ topic, partitions: 2 });
    await publish(numbered(2));
    await subscribe({ ...withDeadLetters(), topicPattern: `${namespace}/.*`, ackTimeoutMs: 100 });
    await emptied(world);
    const copies = await grpc.readAll({ topic: `${topic}-s-DLQ` });
    expect(new Set(texts(copies))).toEqual(new Set(['m0', 'm1']));
    expect(copies[0].properties.REAL_TOPIC).toBe(topic);
    await publish([{}], { topic: world.nameOf('later') });
    await until(() => world.subscription(world.nameOf('later')));
    expect(await world.subscription(`${topic}-s-DLQ`)).toBeUndefined();
  });

  scene('let go of their topic when a pattern loses their origin', async (world) => {
    const { admin, namespace, topic, publish, subscribe, stats } = world;
    await publish(numbered(1));
    refuseAll(await subscribe({ ...withDeadLetters(), topicPattern: `${namespace}/.*` }));
    await emptied(world);
    const producerCount = async () => (await stats(`${topic}-s-DLQ`)).producers.length;
    expect(await producerCount()).toBe(1);
    await admin.deleteTopic({ topic, force: true });
    await until(async () => (await producerCount()) === 0);
  });

  scene('take an entry that cannot be opened as it is', async (world) => {
    const { grpc, topic, produce, subscribe } = world;
    const encrypted = entryOf('secret', [13, Buffer.from([10, 1, 107, 18, 0])]);
    (await produce()).call.write({ entries: [encrypted] });
    refuseAll(await subscribe(withDeadLetters()));
    const [{ unreadable }] = await grpc.read({ topic: `${topic}-s-DLQ` }).atLeast(1);
    expect(unreadable.error.message).toContain('encrypted');
    expect(unreadable.entry.toString('latin1')).toMatch(/REAL_TOPIC.*secret$/s);
  });

  scene('work on a direct call with packed entries', async (world) => {
    const { grpc, topic, publish, subscribe, direct } = world;
    await publish(numbered(2));
    const consumer = await subscribe({ ...withDeadLetters(), format: 'FORMAT_PACKED' }, 10, direct());
    const [first, second] = await consumer.atLeast(2, 'entries');
    const [{ value }] = openEntry(first.entry).messages;
    expect(await consumer.ask({ deadLetter: [{ id: first, value }], negativeAck: [second] })).toBeNull();
    await consumer.atLeast(3, 'entries');
    consumer.call.write({ negativeAck: [second] });
    await emptied(world);
    expect(texts(await grpc.readAll({ topic: `${topic}-s-DLQ` }))).toEqual(['m0', 'm1']);
  });

  for (const isCounted of [true, false]) {
    atBoth(`a consumer that vanishes is counted: ${isCounted}`, async (world) => {
      const { grpc, topic, policy, publish, subscribe, subscription } = world;
      await policy('redeliveryCountOnDisconnect', isCounted);
      await publish(numbered(1));
      const counts = [];
      for (const isOrderly of [true, false, false]) {
        const stub = await world.fragile();
        const consumer = await subscribe(withDeadLetters(), 1, stub);
        counts.push(...countsOf(await consumer.atLeast(1)));
        if (isOrderly) await consumer.end();
        stub.cut();
        await until(async () => (await subscription()).consumers.length === 0);
        await world.handOver();
      }
      expect(counts).toEqual([0, 0, Number(isCounted)]);
      const last = await subscribe(withDeadLetters());
      const stream = isCounted ? grpc.read({ topic: `${topic}-s-DLQ`, format: 'FORMAT_TEXT' }) : last;
      expect(texts(await stream.atLeast(1))).toEqual(['m0']);
    });
  }
});

atBoth('a message is retried later, and at last goes to the dead letters', async (world) => {
  const { grpc, topic, publish, subscribe } = world;
  const consumer = await subscribe(withDeadLetters({ maxRedeliveries: 2, retry: true }));
  const [id] = await publish([{ text: 'x', key: 'k' }]);
  for (const count of [1, 2, 3]) {
    const message = (await consumer.atLeast(count))[count - 1];
    expect(Date.now()).toBeGreaterThanOrEqual(Number(message.deliverAtMs));
    const reconsumeLater = [{ message, delayMs: 100, properties: { why: `try ${count}` } }];
    expect(await consumer.ask({ reconsumeLater })).toBeNull();
  }
  const from = { REAL_TOPIC: topic, ORIGIN_MESSAGE_ID: `${id.ledgerId}:${id.entryId}:-1` };
  expect(consumer.all('messages')).toMatchObject([
    { id: { topic } },
    ...['1', '2'].map((times) => ({
      id: { topic: `${topic}-s-RETRY` },
      deliverAtMs: expect.stringMatching(/^\d{13}$/),
      properties: { ...from, RECONSUMETIMES: times, DELAY_TIME: '100', why: `try ${times}` },
    })),
  ]);
  expect(await grpc.readAll({ topic: `${topic}-s-DLQ` })).toMatchObject([
    { text: 'x', key: 'k', deliverAtMs: '0', properties: { ...from, RECONSUMETIMES: '3' } },
  ]);
  for (const name of [topic, `${topic}-s-RETRY`])
    expect((await world.subscription(name)).backlogEntries).toBe(0);
  expect(await consumer.end()).toEqual(OK);
});

scene('retrying needs its policy and a whole message', async ({ publish, subscribe }) => {
  await publish(numbered(1));
  const [plain, unready] = [await subscribe(), await subscribe({ ...withDeadLetters(), subscription: 'b' })];
  const [message] = await plain.atLeast(1);
  for (const consumer of [plain, unready])
    expect(await consumer.ask({ reconsumeLater: [{ message }] })).toMatchObject({ code: 'NotAllowed' });
  expect(await unready.ask({ deadLetter: [{ text: 'no id' }] })).toMatchObject({ code: 'InvalidArgument' });
});

scene('nothing is lost or left over while the topics keep moving', async (world) => {
  const { admin, grpc, topic, policy, produce, subscribe, handOver } = world;
  await admin.createTopic({ topic, partitions: 3 });
  await policy('maxMessageSize', { bytes: 1000 });
  await policy('deduplication', true);
  const numberOf = ({ text }) => parseInt(text);
  const done = new Set();
  const options = { ...withDeadLetters({ retry: true }), negativeAckDelay: { minMs: 5 } };
  const consumers = [await subscribe(options, 0), await subscribe(options, 0)];
  for (const { call } of consumers) {
    call.on('data', ({ messages }) => {
      const [good, refusing, retrying] = [0, 1, 2].map((rest) =>
        messages.filter((m) => numberOf(m) % 3 === rest),
      );
      for (const message of good) done.add(numberOf(message));
      const reconsumeLater = retrying.map((message) => ({ message, delayMs: 5 }));
      const request = {
        ack: idsOf(good),
        negativeAck: idsOf(refusing),
        reconsumeLater,
        permits: messages.length,
      };
      if (messages.length > 0 && call.writable) call.write(request);
    });
    call.write({ permits: 10 });
  }

  const producer = await produce({ batching: true, chunking: true });
  let count = 0;
  for (let round = 0; round < 6; round++) {
    const messages = Array.from({ length: 30 }, () => ({
      text: String(count).padEnd(count++ % 5 ? 5 : 2500),
    }));
    await Promise.all([producer.send(messages), handOver()]);
  }
  for (const name of [topic, `${topic}-s-RETRY`]) await emptied(world, name);
  for (const stream of [producer, ...consumers]) expect(await stream.end()).toEqual(OK);
  expect(await grpc.readAll({ topic })).toHaveLength(count);
  const dead = new Set((await grpc.readAll({ topic: `${topic}-s-DLQ` })).map(numberOf));
  expect([done.size, dead.size, new Set([...done, ...dead]).size]).toEqual([
    count / 3,
    (2 * count) / 3,
    count,
  ]);
});
