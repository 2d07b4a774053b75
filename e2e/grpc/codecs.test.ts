import { MESSAGING_PROTO_PATH } from '@geminga/protocol/grpc';
import { credentials, loadPackageDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { describeWith, ROOT, run } from '../support/index.ts';
import { range, readAll, useServer } from './helpers.ts';

const definition = loadSync(MESSAGING_PROTO_PATH, { longs: Number });
const { Messaging } = (loadPackageDefinition(definition) as never)['geminga']['v1'];

const MESSAGES = [
  ...range(7).map((n) => ({
    value: `order ${n} für €5; `.repeat(200),
    key: n < '6' ? 'clé' : 'other',
    properties: { n, type: 'ünïcode' },
    eventTimeMs: 1_700_000_000_000 + Number(n),
  })),
  { value: '', key: undefined, properties: {}, eventTimeMs: undefined },
];
const PLAIN_BYTES = Buffer.byteLength(MESSAGES.map(({ value }) => value).join(''));

describeWith('python', 'entries between the official Python client and the gRPC door', (python) => {
  const world = useServer();

  async function runPeer(command, detail, input = '') {
    const args = [`${ROOT}e2e/grpc/codecs_peer.py`, command, world.server.pulsarUrl, world.topic, detail];
    const { code, stdout, stderr } = await run([python, ...args], { input });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout.split('\n').filter((line) => line.startsWith('{'));
  }

  /** Through a stub made from nothing but the .proto. */
  async function readPlainly(format, field) {
    const stub = new Messaging(world.server.grpcAddress, credentials.createInsecure(), {
      'grpc.enable_http_proxy': 0,
    });
    const responses = await stub.Read({ topic: world.topic, stopAtEnd: true, format }).toArray();
    stub.close();
    return responses.flatMap((response) => response[field]);
  }

  async function expectCompressed(codec, copies) {
    const entries = await readPlainly('FORMAT_PACKED', 'entries');
    const storedBytes = entries.reduce((sum, { entry }) => sum + entry.length, 0);
    expect(storedBytes < (copies * PLAIN_BYTES) / 4).toBe(codec !== 'none');
  }

  describe.each(['none', 'lz4', 'zlib', 'zstd', 'snappy'])('%s', (codec) => {
    test('a plain stub and our client read what Python wrote, in a batch and singly', async () => {
      const before = Date.now();
      await runPeer('write', codec, JSON.stringify(MESSAGES));
      await expectCompressed(codec, 2);

      const plain = await readPlainly('FORMAT_TEXT', 'messages');
      for (const messages of [plain, await readAll(world)]) {
        const contents = messages.map(({ text, value, key, properties = {}, eventTimeMs, unreadable }) => ({
          value: text ?? value?.toString() ?? '',
          key,
          properties,
          eventTimeMs,
          unreadable,
        }));
        expect(contents).toEqual([...MESSAGES, ...MESSAGES]);
        expect(messages.map(({ id }) => id.batchSize)).toEqual([
          ...Array(8).fill(8),
          ...Array(8).fill(undefined),
        ]);
        expect(messages.slice(0, 8).map(({ sequenceId = 0 }) => String(sequenceId))).toEqual(range(8));
        for (const { producerName, publishTimeMs } of messages) {
          expect([producerName, publishTimeMs >= before && publishTimeMs <= Date.now()]).toEqual([
            'python',
            true,
          ]);
        }
      }
    });

    test('Python reads what our client wrote', async () => {
      const producer = await world.client.createProducer({ topic: world.topic, compression: codec });
      await Promise.all(MESSAGES.map((message) => producer.send(message)));
      await expectCompressed(codec, 1);

      const ours = await readAll(world);
      expect((await runPeer('read', '8')).map((line) => JSON.parse(line))).toEqual(
        MESSAGES.map(({ key = '', eventTimeMs = 0, ...others }, n) => ({
          ...others,
          key,
          eventTimeMs,
          publishTimeMs: ours[n].publishTimeMs,
          batchIndex: n < 6 ? n : -1,
        })),
      );
    });
  });
});
