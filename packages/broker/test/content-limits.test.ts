import { readFileSync } from 'node:fs';
import { Client } from '@geminga/client';
import { avro } from '@geminga/client/schema';
import * as limits from '@geminga/protocol';
import { adminService } from '@geminga/protocol/admin';
import { DEFINITION_DEPTH_MAX } from '@geminga/protocol/avro';
import { COMPRESSIONS, loadCodec, openEntry } from '@geminga/protocol/messages';
import { decodeAck, decodeCommand, FrameReader } from '@geminga/protocol/pulsar';
import { jest } from '@jest/globals';
import protobuf from 'protobufjs';
import { RE2JS } from 're2js';
import { SCHEMA_BYTES_MAX } from '../src/schemas/definition.ts';
import { HISTORY_BYTES_MAX, VERSIONS_MAX } from '../src/schemas/history.ts';
import * as patterns from '../src/topic-pattern.ts';
import { startSecuredWorld } from './auth/support.ts';
import { numbered } from './grpc/stub.ts';
import { entryOf, frameOf, sendFrame } from './pulsar-client.ts';

const { BATCH_MESSAGES_MAX, KEY_BYTES_MAX, METADATA_BYTES_MAX, PROPERTIES_MAX } = limits;
const MiB = 1024 * 1024;

let world, grpc;
beforeAll(async () => {
  world = await startSecuredWorld();
  grpc = world.stubAs('root');
});
afterAll(() => world.close());

const text = (bytes) => 'x'.repeat(bytes);
const propertiesOf = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}`, '']));
const pairsOf = (properties) => Object.entries(properties).map(([key, value]) => ({ key, value }));
const written = (write) => Buffer.from(write(protobuf.Writer.create()).finish());
const propertyFields = (properties) =>
  pairsOf(properties).map(({ key, value }) => [
    4,
    written((to) => to.uint32(10).string(key).uint32(18).string(value)),
  ]);
/** It claims to be a compressed batch, and is none. */
const liarOf = (count) => entryOf('lie', [8, 2], [9, 6 * count], [11, count]);
const ackOf = (ids, write = (to) => to) =>
  frameOf(
    10,
    written((to) =>
      write(ids.reduce((each, id) => each.uint32(26).bytes(id), to.uint32(8).uint32(1).uint32(16).uint32(0))),
    ),
  );
const idOf = ({ ledgerId, entryId }, words = 0) =>
  written((to) =>
    to.uint32(8).uint64(ledgerId).uint32(16).uint64(entryId).uint32(42).bytes(Buffer.alloc(words, 1)),
  );

async function openPulsar(topic, subscribe = {}) {
  const client = await world.pulsarAs('root');
  await client.ask('producer', { topic, producerId: 1, requestId: 1 });
  const fields = { subscription: 's', mode: 'shared', initialPosition: 'earliest', ...subscribe };
  await client.ask('subscribe', { topic, consumerId: 1, requestId: 2, ...fields });
  return client;
}

test.each([
  [
    'properties',
    (n) => ({ properties: propertiesOf(n) }),
    (n) => propertyFields(propertiesOf(n)),
    PROPERTIES_MAX,
    0,
  ],
  ['a key', (n) => ({ key: text(n) }), (n) => [[6, Buffer.alloc(n)]], KEY_BYTES_MAX, 0],
  [
    'an ordering key',
    (n) => ({ orderingKey: Buffer.alloc(n) }),
    (n) => [[18, Buffer.alloc(n)]],
    KEY_BYTES_MAX,
    0,
  ],
  [
    'a schema version',
    (n) => ({ schemaVersion: Buffer.alloc(n) }),
    (n) => [[16, Buffer.alloc(n)]],
    limits.LABEL_BYTES_MAX,
    0,
  ],
  [
    'clusters',
    (n) => ({ replicateTo: Array(n).fill('a') }),
    (n) => Array(n).fill([7, Buffer.from('a')]),
    limits.REPLICATE_TO_MAX,
    0,
  ],
  [
    'metadata',
    (n) => ({ properties: { a: text(n) } }),
    (n) => propertyFields({ a: text(n) }),
    METADATA_BYTES_MAX,
    2048,
  ],
])('both doors take %s up to one limit, and name it', async (_, messageOf, fieldsOf, limit, overhead) => {
  const { topic } = await world.newShop();
  const [fits, exceeds] = [limit - overhead, limit + 1];
  const publish = (size) =>
    grpc.publish({ topic, batching: true, messages: [messageOf(size), messageOf(size)] });
  expect(await publish(exceeds)).toMatchObject({
    code: 'MessageTooLarge',
    details: expect.stringContaining(`limit is ${limit}`),
  });
  expect((await publish(fits)).ids).toHaveLength(2);

  const pulsar = await openPulsar(topic);
  pulsar.write(...[exceeds, fits].map((size, n) => sendFrame(1, n, entryOf('v', ...fieldsOf(size)))));
  expect(await pulsar.take(2)).toMatchObject([
    { name: 'sendError', message: expect.stringContaining(`limit is ${limit}`) },
    { name: 'receipt' },
  ]);
});

test.each([
  [propertiesOf(PROPERTIES_MAX + 1), 'limit is 1000'],
  [{ a: text(limits.ATTACHED_PROPERTIES_BYTES_MAX) }, 'limit is 16384'],
])(
  'what is attached to producers, consumers and subscriptions has limits: %#',
  async (properties, reason) => {
    const { topic } = await world.newShop();
    const pulsar = await world.pulsarAs('root');
    const subscribe = { topic, subscription: 's', mode: 'shared', consumerId: 1, requestId: 1 };
    const refusals = [
      await pulsar.ask('producer', { topic, producerId: 1, requestId: 1, metadata: pairsOf(properties) }),
      await pulsar.ask('subscribe', { ...subscribe, metadata: pairsOf(properties) }),
      await pulsar.ask('subscribe', { ...subscribe, subscriptionProperties: pairsOf(properties) }),
      await grpc.produce({ open: { topic, metadata: properties } }).ended,
      await grpc.consume({ subscribe: { topic, subscription: 's', subscriptionProperties: properties } })
        .ended,
      await world.root.createSubscription({ topic, subscription: 's', properties }).catch((error) => error),
    ];
    for (const { message, details } of refusals) expect(message ?? details).toContain(reason);
  },
);

test("a schema's properties are counted", async () => {
  const { topic } = await world.newShop();
  const schema = { type: 'SCHEMA_TYPE_STRING', properties: propertiesOf(PROPERTIES_MAX + 1) };
  expect((await grpc.produce({ open: { topic, schema } }).ended).details).toContain('1001 properties');
});

test('a request of very many parts is refused before it is decoded', () => {
  const frameIn = (bytes): any => {
    let found;
    new FrameReader((frame) => (found = frame)).push(bytes);
    return found;
  };
  const ids = (count, id) => Array(count).fill(id);
  const one = { ledgerId: 1, entryId: 1 };
  const words = BATCH_MESSAGES_MAX / 64;
  expect(() => decodeAck(frameIn(frameOf(10, Buffer.alloc(1_000_002, '1a00', 'hex'))))).toThrow(
    'more than 500000',
  );
  expect(() => decodeAck(frameIn(ackOf([idOf(one, words + 1)])))).toThrow('longer than any batch');
  expect(() => decodeAck(frameIn(ackOf(ids(1025, idOf(one, words)))))).toThrow(
    'add up to more than 16777216',
  );
  for (const command of [
    Buffer.alloc(600_006, '120408011001', 'hex'),
    written((to) => to.uint32(18).bytes(idOf(one, 100_001))),
  ])
    expect(() => decodeCommand(20, command)).toThrow('more than 100000');
  const { requestSerialize, requestDeserialize } = adminService.createTenant;
  expect(() => requestDeserialize(requestSerialize({ tenant: 't', adminRoles: ids(100_001, '') }))).toThrow(
    'more than 100000',
  );
});

test('a consumer that claims huge batches cannot fill the broker with their masks', async () => {
  const { topic } = await world.newShop();
  const { ids } = await grpc.publish({ topic, messages: numbered(1025) });
  const ack = ids.map((id) => ({ ...id, batchIndex: 1, batchSize: BATCH_MESSAGES_MAX }));
  const subscribe = { topic, subscription: 's', initialPosition: 'POSITION_EARLIEST' };
  const greedy = grpc.consume({ subscribe, ack: ack.slice(1) });
  greedy.call.write({ ack: ack.slice(0, 1) });
  expect(await greedy.ended).toMatchObject({
    code: 'NotAllowed',
    details: expect.stringContaining('16777216'),
  });
  const next = grpc.consume({ subscribe, permits: 1025 });
  await next.atLeast(1025);
  // The batches that have a mask can be worked off, a message at a time.
  next.call.write({ ack: [{ ...ack[1], batchIndex: 2 }], requestId: 1 });
  next.call.write({ ack: ids.slice(1), requestId: 2 });
  next.call.write({ ack: ack.slice(0, 1), requestId: 3 });
  expect((await next.atLeast(3, 'receipts')).map(({ error }) => error)).toEqual([null, null, null]);
});

describe('a batch that lies about its count', () => {
  test('does not use up the permits of a Pulsar consumer that discards it', async () => {
    const pulsar = await openPulsar((await world.newShop()).topic);
    pulsar.write(sendFrame(1, 0, liarOf(100_000)), sendFrame(1, 1, entryOf('next')));
    await pulsar.take(2);
    const liar = await pulsar.ask('flow', { consumerId: 1, permits: 10 });
    const id = written((to) => to.uint32(8).uint64(liar.ledgerId).uint32(16).uint64(liar.entryId));
    pulsar.write(ackOf([id], (to) => to.uint32(32).uint32(1)));
    expect(await pulsar.next()).toMatchObject({ text: 'next' });
    expect(await pulsar.ask('consumerStats', { consumerId: 1, requestId: 3 })).toMatchObject({ permits: 8 });
  });

  test('holds up neither plain consumers, nor our client, nor a peek', async () => {
    const { topic } = await world.newShop();
    const pulsar = await openPulsar(topic);
    pulsar.write(sendFrame(1, 0, liarOf(100_000)), sendFrame(1, 1, entryOf('next')));
    await pulsar.take(2);
    const subscribe = {
      topic,
      subscription: 'g',
      initialPosition: 'POSITION_EARLIEST',
      format: 'FORMAT_TEXT',
    };
    expect(await grpc.consume({ subscribe, permits: 2 }).atLeast(2)).toMatchObject([
      { unreadable: { error: { code: 'Malformed' } } },
      { text: 'next' },
    ]);
    const client = new Client({ url: world.servers[0].endpoints.grpcAddress, token: 'root' });
    const consumer = await client.subscribe({ topic, subscription: 's', mode: 'shared' });
    expect((await consumer.receive()).unreadable?.error.code).toBe('Malformed');
    expect(String((await consumer.receive()).value)).toBe('next');
    await client.close();
    expect(JSON.stringify(await world.root.peekEntry({ topic, subscription: 's' }))).toContain('cannot hold');
  });
});

test.each(COMPRESSIONS.slice(1))('%s is believed as far as it can compress, and no further', async (name) => {
  const payload = (await loadCodec(name))!.compress(Buffer.alloc(4 * MiB));
  const entry = (bytes) =>
    limits.buildEntry(
      written((to) =>
        to
          .uint32(64)
          .uint32(COMPRESSIONS.indexOf(name))
          .uint32(72)
          .uint32(4 * MiB),
      ),
      bytes,
    );
  expect([...openEntry(entry(payload)).messages][0]!.value).toHaveLength(4 * MiB);
  expect(() => openEntry(entry(payload.subarray(0, 20)))).toThrow('20 bytes cannot hold');
});

test('a value that compresses into one entry, and is too large to open from one, goes in chunks', async () => {
  const { topic } = await world.newShop();
  const client = new Client({ url: world.servers[0].endpoints.grpcAddress, token: 'root' });
  const consumer = await client.subscribe({ topic, subscription: 's' });
  const producer = await client.createProducer({ topic, chunking: true, compression: 'lz4' });
  await producer.send({ value: Buffer.alloc(limits.UNCOMPRESSED_BYTES_MAX + 1) });
  expect((await consumer.receive()).data.length).toBe(limits.UNCOMPRESSED_BYTES_MAX + 1);
  await client.close();
});

test('a dead letter that its new properties would take past a limit is wrapped, and its subscription goes on', async () => {
  const { topic } = await world.newShop();
  const full = propertyFields(propertiesOf(PROPERTIES_MAX));
  const entries = [entryOf('readable', ...full), entryOf('unreadable', ...full, [8, 9])];
  await grpc.produce({ open: { topic }, entries }).end();
  const deadLetter = { maxRedeliveries: 1 };
  const subscribe = {
    topic,
    subscription: 's',
    mode: 'SUBSCRIPTION_MODE_SHARED',
    initialPosition: 'POSITION_EARLIEST',
    deadLetter,
  };
  const consumer = grpc.consume({ subscribe, permits: 10 });
  consumer.call.on('data', ({ messages }) =>
    consumer.call.write({ negativeAck: messages.map(({ id }) => id) }),
  );
  await consumer.atLeast(4);
  const letters = await grpc.read({ topic: `${topic}-s-DLQ` }).atLeast(2);
  const properties = { REAL_TOPIC: topic, WRAPPED_BECAUSE: expect.stringContaining('limit is 1000') };
  expect(letters).toMatchObject([{ properties }, { properties, value: entries[1] }]);
  expect(String([...openEntry(letters[0].value).messages][0]!.value)).toBe('readable');
});

test('a few bytes of Avro cannot claim more nulls than a consumer has memory for', () => {
  const schema = avro({
    type: 'record',
    name: 'R',
    fields: [
      { name: 'n', type: { type: 'array', items: 'null' } },
      { name: 'b', type: 'bytes' },
    ],
  });
  const value = written((to) => to.sint64(12_000_000).sint64(0).sint64(200_000));
  const message = {
    value: Buffer.concat([value, Buffer.alloc(200_000)]),
    nullValue: false,
    key: undefined,
    binaryKey: undefined,
  };
  expect(() => schema.decoder(undefined)(message)).toThrow('far more values');
});

describe('a pattern', () => {
  afterEach(() => jest.restoreAllMocks());

  test('is compiled only for a caller who may list its namespace', async () => {
    const { namespace } = await world.newShop();
    const compile = jest.spyOn(RE2JS, 'compile');
    const pattern = `${namespace}/.*`;
    const [stranger, pulsar] = [world.stubAs('stranger'), await world.pulsarAs('stranger')];
    const refusals = [
      await stranger.listTopics({ pattern }),
      await stranger.consume({ subscribe: { topicPattern: pattern, subscription: 's' } }).ended,
      await pulsar.ask('topicsOfNamespace', { requestId: 1, namespace, pattern }),
      await pulsar.ask('watchTopicList', { requestId: 2, watcherId: 1, namespace, pattern }),
    ];
    for (const { code, error } of refusals)
      expect(code ?? error).toMatch(/PermissionDenied|AuthorizationError/);
    expect(compile).not.toHaveBeenCalled();
    expect((await grpc.listTopics({ pattern })).topics).toHaveLength(1);
    expect(compile).toHaveBeenCalledTimes(1);
  });

  test.each([
    ['a{1000}'.repeat(100), 'repetitions make it too large'],
    ['\\pL'.repeat(17), 'more than 16 classes'],
    [`(?i)${'[B-\\x{1E942}]'.repeat(17)}`, 'more than 16 classes'],
    [text(8193), 'longer than 8192'],
  ])('that would take long to compile is refused before that: %#', (source, reason) => {
    const compile = jest.spyOn(RE2JS, 'compile');
    expect(() => patterns.parseTopicPattern(source).compile()).toThrow(reason);
    expect(compile).not.toHaveBeenCalled();
  });

  test('that takes long to match leaves other work its turns', async () => {
    const names = Array(20).fill(limits.parseTopicName(text(250)));
    let hasHadTurn = false;
    setImmediate(() => (hasHadTurn = true));
    expect(await patterns.parseTopicPattern('y{1000}|x+').compile()(names)).toHaveLength(20);
    expect(hasHadTurn).toBe(true);
  });
});

test("only the cluster's administrators may ask for an ensemble that it has no bookies for", async () => {
  const { namespace } = await world.newShop();
  const policy = (ensemble) => ({
    level: 'namespace',
    target: namespace,
    name: 'persistence',
    value: { ensemble, writeQuorum: 1, ackQuorum: 1 },
  });
  const active = (await world.root.listBookies()).bookies.length;
  await expect(world.as('shop-admin').setPolicy(policy(active + 1))).rejects.toThrow(
    `and the cluster has ${active}`,
  );
  await world.as('shop-admin').setPolicy(policy(active));
  await world.root.setPolicy(policy(limits.ENSEMBLE_SIZE_MAX));
});

test('docs/limits.md gives the values that the code has', () => {
  const page = readFileSync(new URL('../../../docs/limits.md', import.meta.url), 'utf8');
  const bytes = (count) =>
    count < 1024 ? `${count} bytes` : count < MiB ? `${count / 1024} KiB` : `${count / MiB} MiB`;
  const number = (count) => count.toLocaleString('en');
  const rows = {
    'A value': bytes(limits.MESSAGE_BYTES_MAX),
    Metadata: bytes(METADATA_BYTES_MAX),
    "A message's properties": number(PROPERTIES_MAX),
    'A key': bytes(KEY_BYTES_MAX),
    'A producer name': bytes(limits.LABEL_BYTES_MAX),
    'Clusters in': number(limits.REPLICATE_TO_MAX),
    'A payload, uncompressed': bytes(limits.UNCOMPRESSED_BYTES_MAX),
    'Messages in a batch': number(BATCH_MESSAGES_MAX),
    'A chunked message': `${bytes(limits.CHUNKED_BYTES_MAX)} and ${number(limits.CHUNKS_MAX)} chunks`,
    'Properties of a producer': `${number(PROPERTIES_MAX)} and ${bytes(limits.ATTACHED_PROPERTIES_BYTES_MAX)}`,
    'Parts of a gRPC': number(limits.REQUEST_PARTS_MAX),
    'Parts of another': number(limits.COMMAND_PARTS_MAX),
    'Masks in one request': bytes(limits.MASK_BYTES_MAX),
    'Masks of one subscription': bytes(limits.MASK_BYTES_MAX),
    '`persistence.ensemble`': number(limits.ENSEMBLE_SIZE_MAX),
    'A schema, with': `${bytes(SCHEMA_BYTES_MAX)} and ${number(PROPERTIES_MAX)} properties`,
    'Nesting of a definition': number(DEFINITION_DEPTH_MAX),
    'Versions of a': `${number(VERSIONS_MAX)} and ${bytes(HISTORY_BYTES_MAX)}`,
    "A pattern's length": number(patterns.PATTERN_LENGTH_MAX),
    'Its length times': number(patterns.UNROLLED_LENGTH_MAX),
    'Its classes': number(patterns.WIDE_CLASSES_MAX),
    'Its instructions': number(patterns.INSTRUCTIONS_MAX),
  };
  const cells = page.split('\n').map((line) => line.split('|').map((cell) => cell.trim()));
  for (const [start, value] of Object.entries(rows))
    expect([start, cells.find(([, first]) => first?.startsWith(start))?.[2]]).toEqual([start, value]);
});
