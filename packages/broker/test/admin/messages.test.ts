import { avro, json, keyValue, protobuf, schemas } from '@geminga/client/schema';
import {
  buildEntry,
  encodeSchemaVersion,
  GemingaError,
  parseTopicName,
  partitionOfKey,
} from '@geminga/protocol';
import { loadCodec } from '@geminga/protocol/messages';
import protobufjs from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import { payloadDeskOf } from '../../src/payloads/desk.ts';
import { TenantTurns } from '../../src/payloads/tenant-turns.ts';
import { CHUNKS, messageOf, sealed } from '../fuzz/samples.ts';
import { refusal, startWorld } from './support.ts';

const audited: any[] = [];
let world, admin, namespace;
let topicCount = 0;

beforeAll(async () => {
  const audit = { changed: (_, method, request) => audited.push({ method, request }) };
  ({ admin } = world = await startWorld(2, { audit }));
  namespace = await world.newNamespace(1);
});
afterAll(() => world.close());

/** With the gRPC door of a broker that has to forward. */
async function newTopic(schema?, partitions = 0) {
  const topic = `persistent://${namespace}/t${topicCount++}`;
  await admin.createTopic({ topic, partitions });
  const register = ({ info }) => world.servers[0].broker.schemas.register(parseTopicName(topic), info);
  if (schema) await register(schema);
  const { grpc } = await world.doorsAwayFrom(topic);
  return {
    topic,
    register,
    browse: (more = {}) => grpc.browseMessages({ topic, ...more }),
    send: (value, more = {}) => grpc.publishMessage({ topic, value, ...more }),
  };
}

const message = (value, fields = {}) =>
  messageOf({ value: Buffer.from(value), schemaVersion: undefined, ...fields });
const ofVersion = (version, value) =>
  sealed([message(value, { schemaVersion: encodeSchemaVersion(version) })]);
const valuesOf = ({ messages }) => messages.map(({ value }) => value);
const record = (fields: object, name = 'R') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]: any) => ({
    name: field,
    ...(type.default === undefined ? { type } : type),
  })),
});

describe('pages', () => {
  const ALL = Array.from({ length: 30 }, (_, index) => `message ${index} `.repeat(5));
  let browse, topic, ids;

  beforeAll(async () => {
    ({ browse, topic } = await newTopic());
    await admin.createSubscription({ topic, subscription: 's' });
    const batch = async (from, to, codec) =>
      sealed(
        ALL.slice(from, to).map((text) => message(text)),
        await loadCodec(codec),
      );
    const first = await world.publish(topic, [ALL[0], await batch(1, 12, 'zstd'), ALL[12]]);
    await admin.unloadTopic({ topic });
    const gone = await world.publish(topic, ['trimmed', 'trimmed']);
    await admin.unloadTopic({ topic });
    ids = [
      ...first,
      ...gone,
      ...(await world.publish(topic, [await batch(13, 15, 'none'), await batch(15, 29, 'lz4'), ALL[29]])),
    ];
    const consumer = await world.openConsumer(topic, 's');
    for (const id of gone) consumer.ack(id);
    await consumer.close();
    await admin.trimTopic({ topic });
    await admin.unloadTopic({ topic });
  });

  async function walk(first, token, pageSize) {
    const pages = [await browse({ ...first, pageSize })];
    while (pages.at(-1)[token]) pages.push(await browse({ pageToken: pages.at(-1)[token], pageSize }));
    return pages;
  }

  test.each([1, 4, 13, 30])('of %d go both ways, across batches, ledgers and a gap', async (pageSize) => {
    const forwards = await walk({ position: 'earliest' }, 'newerPageToken', pageSize);
    const backwards = await walk({}, 'olderPageToken', pageSize);
    expect(forwards.flatMap(valuesOf)).toEqual(ALL);
    expect(backwards.toReversed().flatMap(valuesOf)).toEqual(ALL);
    expect([forwards.length, backwards.length]).toEqual(Array(2).fill(Math.ceil(30 / pageSize)));
    expect([forwards[0].olderPageToken, backwards[0].newerPageToken]).toEqual(['', '']);
  });

  test('start at a position or a time, and turn round within a batch', async () => {
    const at = ({ ledgerId, entryId }) => browse({ position: `${ledgerId}:${entryId}`, pageSize: 3 });
    const page = await at(ids[1]);
    expect(page.messages[2].position).toEqual({ ...ids[1], batchIndex: 2, batchSize: 11 });
    const next = await browse({ pageToken: page.newerPageToken, pageSize: 3 });
    expect(await browse({ pageToken: next.olderPageToken, pageSize: 3 })).toEqual(page);
    expect(valuesOf(await at(ids[3]))).toEqual(ALL.slice(13, 16));
    expect(valuesOf(await browse({ timeMs: 0, pageSize: 1 }))).toEqual([ALL[0]]);
    const late = await browse({ timeMs: Date.now() + 3_600_000 });
    expect(late).toMatchObject({ messages: [], newerPageToken: '' });
    expect(valuesOf(await browse({ pageToken: late.olderPageToken, pageSize: 1 }))).toEqual([ALL[29]]);
  });

  test('are short where messages are large, which are cut short', async () => {
    const { topic, browse } = await newTopic();
    const large = (index) => `${index}${'😀'.repeat(100_000)}`;
    await world.publish(topic, [...Array(500).fill('x'), ...[1, 2, 3, 4, 5, 6, 7, 8].map(large)]);
    await admin.unloadTopic({ topic });
    const { messages } = await browse();
    expect(messages.map(({ value }) => value[0]).join('')).toBe('345678');
    expect(messages[0]).toMatchObject({
      value: large(3).slice(0, 32_767),
      sizeBytes: 400_001,
      truncated: true,
    });
  });

  test.each([
    [{ pageToken: 'older.1' }, 'not a page token'],
    [{ position: 'soon' }, 'is not earliest, latest or LEDGER:ENTRY'],
    [{ position: 'latest', timeMs: 1 }, 'only one of them'],
  ])('%j is refused', (request, reason) =>
    expect(browse(request)).rejects.toMatchObject(refusal('InvalidArgument', reason)),
  );
});

test('what has no schema, or cannot be opened, is shown for what it is', async () => {
  const { topic, browse } = await newTopic();
  const encrypted = buildEntry(Buffer.from('0a0170100118016a060a016b120176', 'hex'), Buffer.from('secret'));
  const wordy = message('', {
    nullValue: true,
    key: undefined,
    binaryKey: Buffer.of(255),
    properties: { a: 'x'.repeat(9000) },
  });
  await world.publish(topic, [
    sealed([message([255])]),
    sealed([wordy]),
    encrypted,
    CHUNKS[0],
    ofVersion(7, 'x'),
  ]);
  expect((await browse()).messages).toMatchObject([
    {
      format: 'base64',
      value: '/w==',
      key: 'key',
      properties: { name: 'é' },
      eventTimeMs: 5,
      producerName: 'p',
      truncated: false,
    },
    { format: 'null', key: 'base64:/w==', properties: { a: 'x'.repeat(8191) }, truncated: true },
    { format: 'unreadable', value: '', sizeBytes: 6, problem: expect.stringContaining('encrypted') },
    { format: 'unreadable', problem: expect.stringContaining('chunk 1 of') },
    { format: 'text', value: 'x', problem: 'the topic has no schema version 7' },
  ]);
});

const LONG = '9007199254740993';
const ORDER = record({
  id: 'long',
  lines: { type: 'array', items: record({ price: 'double' }, 'Line') },
  raw: ['null', 'bytes'],
});
const { root } = protobufjs.parse(
  `syntax = "proto3"; package a; message M { enum E { A = 0; B = 1; }
   uint64 order_id = 1; repeated M parts = 2; map<int32, E> kinds = 3; bytes raw = 4; oneof o { string s = 5; int32 n = 6; } }`,
  { keepCase: true },
);
const PROTOBUF = protobuf(root.lookupType('a.M'));

const TEAM = protobuf(
  protobufjs
    .parse('syntax = "proto3"; message T { string constructor = 1; float n = 2; }')
    .root.lookupType('T'),
);

describe('by a schema', () => {
  test.each<any>([
    [
      'AVRO',
      avro(ORDER),
      `{"id":"${LONG}","lines":[{"price":"NaN"}],"raw":"base64:/w=="}`,
      { id: BigInt(LONG), lines: [{ price: NaN }], raw: Buffer.of(255) },
    ],
    [
      'PROTOBUF_NATIVE',
      PROTOBUF,
      `{"parts":[{"order_id":"${LONG}"}],"kinds":{"1":"B"},"raw":"base64:/w=="}`,
      { parts: [{ order_id: protobufjs.util.Long.fromString(LONG) }], kinds: { 1: 1 }, raw: Buffer.of(255) },
    ],
    ['KEY_VALUE', keyValue(schemas.string, schemas.int32), '{"key":"k","value":5}', { key: 'k', value: 5 }],
    ['INT64', schemas.int64, `"${LONG}"`, BigInt(LONG)],
    ['DOUBLE', schemas.double, '-0', -0],
    ['BOOLEAN', schemas.boolean, 'false', false],
    ['TIMESTAMP', schemas.timestamp, '"1970-01-01T00:00:00.005Z"', new Date(5)],
  ])(
    '%s is published as the client encodes it, and shown as it was given',
    async (_, schema, text, value) => {
      const { topic, send, browse } = await newTopic(schema);
      await send(text);
      await send(text.replace(`"${LONG}"`, LONG));
      const { entry } = await admin.examineEntry({ topic });
      expect(entry.messages[0].value).toEqual(Buffer.from(schema.encode(value).value));
      expect((await browse()).messages).toMatchObject(
        Array(2).fill({ format: 'json', value: text, schemaVersion: 0 }),
      );
    },
  );

  test.each<any>([
    ['JSON', json(ORDER), `{ "id": ${LONG}, "lines": [] }`, 'json'],
    [
      'a pair',
      keyValue(schemas.string, json(ORDER), 'separated'),
      `{"key":"k","value":{"id":${LONG},"lines":[]}}`,
      'json',
    ],
    [
      'a pair with long decimals',
      keyValue(schemas.string, json(ORDER)),
      '{"key":"k","value":{"id":1,"lines":[{"price":12345678901234567.89},{"price":1.10}]}}',
      'json',
    ],
    ['protobuf with the names of an object', TEAM, '{"n":1}', 'json'],
    ['STRING', schemas.string, 'no "JSON"', 'text'],
  ])('text in %s stays as it was written', async (_, schema, value, format) => {
    const { send, browse } = await newTopic(schema);
    await send(value);
    expect((await browse()).messages).toMatchObject([{ format, value, schemaVersion: 0 }]);
  });

  test('each message is read by its own version, and the latest is written', async () => {
    const { topic, send, browse, register } = await newTopic(avro(record({ a: 'int' })));
    await send('{"a":1}');
    await register(avro(record({ a: 'int', b: { type: 'string', default: 'none' } })));
    await send('{"a":2}');
    await world.publish(topic, [ofVersion(1, [2, 100])]);
    expect((await browse()).messages).toMatchObject([
      { schemaVersion: 0, value: '{"a":1}' },
      { schemaVersion: 1, value: '{"a":2,"b":"none"}' },
      { format: 'text', problem: expect.stringContaining('ends in the middle') },
    ]);
  });

  test.each<any>([
    [avro(ORDER), '{"id":1,"lines":[{"price":"dear"}]}', 'at "lines.0.price", expected double'],
    [avro(ORDER), '{"id":99999999999999999999,"lines":[]}', 'at "id"'],
    [avro(ORDER), '{"id":1,"lines":[],"__proto__":{}}', '"__proto__"'],
    [avro(ORDER), 'hello', 'it is not JSON'],
    [avro(ORDER), '{"id":1,"lines":[{"price":1e999}]}', 'the number at "price" is too large'],
    [avro(ORDER), '{"id":1,"lines":[],"raw":"base64:A"}', 'at "raw"'],
    [avro(record({ a: 'float' })), '{"a":1e39}', 'at "a"'],
    [TEAM, '{"n":1e39}', 'at "n"'],
    [TEAM, '{"constructor":"\\ud800"}', 'half of a surrogate pair'],
    [schemas.timestamp, '"order 1"', 'a time such as'],
    [schemas.timestamp, '"2024-02-30"', 'a time such as'],
    [schemas.timestamp, '"2024-05-01T12:00"', 'a time such as'],
    [json(ORDER), '{"lines":[]}', 'at "id"'],
    [PROTOBUF, '{"parts":[{"order_id":-1}]}', 'at "parts.0.order_id", expected uint64'],
    [PROTOBUF, '{"orderId":1}', 'has no field "orderId"'],
    [PROTOBUF, '{"kinds":{"1":"C"}}', 'at "kinds.1"'],
    [PROTOBUF, '{"s":"","n":1}', 'only one of s and n'],
    [keyValue(schemas.string, schemas.int8), '{"key":"k","value":300}', "in the pair's value"],
  ])('%#: a value that does not fit is refused', async (schema, value, reason) => {
    const { send, browse } = await newTopic(schema);
    await expect(send(value)).rejects.toMatchObject(refusal('InvalidArgument', reason));
    expect((await browse()).messages).toEqual([]);
  });

  test('a time that no date can hold is not shown as null', async () => {
    const { topic, browse } = await newTopic(schemas.timestamp);
    await world.publish(topic, [ofVersion(0, schemas.int64.encode(1_700_000_000_000_000_000n).value)]);
    expect((await browse()).messages).toMatchObject([
      { format: 'base64', problem: expect.stringContaining('days from 1970') },
    ]);
  });

  test('a few bytes cannot claim much work or memory', async () => {
    const item = record({ ['n'.repeat(200)]: 'null' }, 'Item');
    const { topic, browse } = await newTopic(avro({ type: 'array', items: item }));
    const padded = Buffer.concat([Buffer.of(0xfe, 0xff, 0xff, 0x7f), Buffer.alloc(10_000)]);
    await world.publish(topic, [
      ofVersion(0, [0xfe, 0xff, 0xff, 0x7f]),
      ofVersion(0, padded),
      ofVersion(0, [0x80, 0xf1, 0x04, 0]),
    ]);
    expect((await browse()).messages).toMatchObject([
      { problem: expect.stringContaining('far more values than it has bytes') },
      { problem: 'it has more than 200000 values' },
      { format: 'json', truncated: true },
    ]);
    const withDefault = record({ text: { type: 'string', default: 'x'.repeat(500_000) } });
    const { send } = await newTopic(avro({ type: 'array', items: withDefault }));
    await expect(send(JSON.stringify(Array(50_000).fill({})))).rejects.toThrow('more than 200000 values');
  });

  test('nor can they by the empty lists of a protobuf message', async () => {
    const lists = Array.from({ length: 100 }, (_, index) => `repeated int32 f${index} = ${index + 2};`);
    const { root } = protobufjs.parse(
      `syntax = "proto3"; message W { repeated W parts = 1; ${lists.join('')} }`,
    );
    const { topic, browse, send } = await newTopic(protobuf(root.lookupType('W')));
    await world.publish(topic, [ofVersion(0, Buffer.alloc(10_000, '0a00', 'hex')), ofVersion(0, [10, 0])]);
    expect((await browse()).messages).toMatchObject([
      { problem: expect.stringContaining('more than 200000 values') },
      { value: '{"parts":[{}]}' },
    ]);
    await expect(send(JSON.stringify({ parts: Array(5000).fill({}) }))).rejects.toThrow(
      'more than 200000 values',
    );
  });

  test('a page whose schemas prove too costly is shown without them', async () => {
    const { topic, send, browse } = await newTopic(schemas.int8);
    await send('65');
    const { jobs }: any = await payloadDeskOf((await world.ownerOf(topic)).broker);
    const { show } = jobs;
    jobs.show = () => {
      jobs.show = show;
      return Promise.reject(new GemingaError('Timeout', 'it took long'));
    };
    expect((await browse()).messages).toMatchObject([
      { format: 'text', value: 'A', problem: 'on this page, it took long' },
    ]);
  });

  test('descriptors with anything but plain names are not used', async () => {
    const { FileDescriptorSet } = descriptor;
    const messageType = [{ name: 'M', field: [{ name: 'a"]=1;//', number: 1, label: 1, type: 5 }] }];
    const fileDescriptorSet = Buffer.from(
      FileDescriptorSet.encode({ file: [{ name: 'f', messageType }] }).finish(),
    ).toString('base64');
    const definition = Buffer.from(
      JSON.stringify({ fileDescriptorSet, rootMessageTypeName: 'M', rootFileDescriptorName: 'f' }),
    );
    const { topic, browse, send } = await newTopic({ info: { ...PROTOBUF.info, definition } });
    await world.publish(topic, [ofVersion(0, [8, 1])]);
    expect((await browse()).messages[0].problem).toContain('is not a plain name');
    await expect(send('{}')).rejects.toMatchObject(refusal('InvalidSchema', 'is not a plain name'));
  });
});

describe('publishing', () => {
  test('goes to the partition of its key, and is audited once, without what it says', async () => {
    const { topic, send } = await newTopic(undefined, 5);
    audited.length = 0;
    const sent = await send('pin 1234', { key: 'k', properties: { card: '4' } });
    expect(sent.topic).toBe(`${topic}-partition-${partitionOfKey('k', 5)}`);
    const shown = { position: sent.position, value: 'pin 1234', key: 'k', properties: { card: '4' } };
    expect((await admin.browseMessages({ topic: sent.topic })).messages).toMatchObject([shown]);
    expect(audited).toEqual([{ method: 'publishMessage', request: { topic, valueBytes: 8 } }]);
  });

  test('creates no topic, and has no position on a non-persistent one', async () => {
    const topic = `non-persistent://${namespace}/live`;
    await expect(admin.publishMessage({ topic, value: 'x' })).rejects.toMatchObject(refusal('TopicNotFound'));
    await admin.createTopic({ topic });
    expect(await admin.publishMessage({ topic, value: 'x' })).toEqual({ topic });
  });

  test("is under the topic's policies, and leaves no producer", async () => {
    const { topic, send } = await newTopic();
    await admin.setPolicy({ level: 'topic', target: topic, name: 'maxMessageSize', value: { bytes: 1024 } });
    await expect(send('x'.repeat(2000))).rejects.toMatchObject(refusal('MessageTooLarge', '1024'));
    await expect(send('x'.repeat(300_000))).rejects.toMatchObject(
      refusal('MessageTooLarge', 'use a producer'),
    );
    expect((await admin.getTopicStats({ topic })).stats.producers).toEqual([]);
    await admin.terminateTopic({ topic });
    await expect(send('x')).rejects.toMatchObject(refusal('TopicTerminated'));
  });
});

test('a call to browse that loses its right while it waits is refused', async () => {
  const { topic } = await newTopic();
  const owner = await world.ownerOf(topic);
  const { opening } = await payloadDeskOf(owner.broker);
  const { authorizer } = owner.broker;
  opening.run = async (_, task) => {
    Reflect.deleteProperty(opening, 'run');
    owner.broker.authorizer = { allows: () => false };
    return task().finally(() => (owner.broker.authorizer = authorizer));
  };
  await expect(admin.browseMessages({ topic })).rejects.toMatchObject(refusal('PermissionDenied'));
});

test("a tenant's stalled calls leave another its turn, and only so many wait", async () => {
  const turns = new TenantTurns('work', { ofTenant: 1, inAll: 2 });
  let release;
  const stalled = new Promise((resolve) => (release = resolve));
  const waiting = Array.from({ length: 32 }, () => turns.run('slow', () => stalled));
  await expect(turns.run('slow', () => stalled)).rejects.toMatchObject(refusal('QueueFull'));
  expect(await turns.run('other', () => Promise.resolve('done'))).toBe('done');
  release();
  await Promise.all(waiting);
  expect(await turns.run('slow', () => Promise.resolve('done'))).toBe('done');
});
