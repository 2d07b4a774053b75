import { createHash } from 'node:crypto';
import { readdir, readFile, rename } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { AdminClient } from '@geminga/client/admin';
import { startReaders } from '../../packages/lakehouse/test/support/readers.ts';
import { eventually } from '../cluster/load.ts';
import { adminOutput, describeWith, startServer } from '../support/index.ts';
import { startPeer } from './history-peer.ts';

const FORMATS = ['iceberg', 'delta', 'hudi'];
const PARTITIONS = [0, 1];
const CODECS = ['LZ4', 'ZLib', 'ZSTD', 'SNAPPY'];
/** Eight files of a size are merged. */
const COMMITS = 10;

const FIRST_FIELDS = [
  { name: 'id', type: 'long' },
  { name: 'tags', type: { type: 'array', items: 'string' } },
];
const ADDRESS = { type: 'record', name: 'Address', fields: [{ name: 'city', type: 'string' }] };
const LATER_FIELDS = [...FIRST_FIELDS, { name: 'address', type: ['null', ADDRESS], default: null }];

const messageOf = (id, fields = {}) => ({
  value: { id, tags: [`t${id}`, 'ü'], ...fields },
  key: `customer-${id % 8}`,
  properties: { n: String(id) },
  eventTimeMs: 1_700_000_000_000 + id,
});
const batchOf = (round, fields = {}) =>
  Array.from({ length: 8 }, (_, at) => messageOf(8 * round + at, fields));
const MISFIT = { ...messageOf(1000), value: 'not Avro' };
/** Above the 5 MiB that one entry can have. */
const CHUNKED = messageOf(1001, { address: { city: 'Llanfair'.repeat(700_000) } });

const inOrder = (messages) => messages.toSorted((one, other) => one.partition - other.partition);
/** A failure must not print megabytes. */
const short = (text) => (text?.length > 100 ? createHash('sha256').update(text).digest('hex') : text);

async function deltaFileCount(location) {
  const log = `${fileURLToPath(location)}/_delta_log`;
  const names = (await readdir(log)).filter((name) => /^\d+\.json$/.test(name));
  const actions = (await Promise.all(names.map((name) => readFile(`${log}/${name}`, 'utf8')))).join('\n');
  return actions.split('{"add":').length - actions.split('{"remove":').length;
}

describeWith('table-readers', "a topic's history", (readersPython) => {
  describeWith('python', 'from the official client', (python) => {
    /** By format, which is also the name of its topic. */
    const sent = Object.fromEntries(FORMATS.map((format): [string, any[]] => [format, []]));
    const fromBookies = {};
    let server, admin, readers, peer;

    const command = (words) => adminOutput(server.grpcAddress, `topics ${words}`);
    const status = (topic) => admin.getOffloadStatus({ topic });
    const ledgerStates = async (piece) =>
      (await admin.getTopicInternals({ topic: piece })).ledgers
        .filter(({ kind }) => kind === 'data')
        .map(({ state }) => state);

    async function publish(topic, fields, messages, options = {}) {
      const receipts = await peer.call('publish', { topic, fields, messages, ...options });
      const schemaVersion = fields === FIRST_FIELDS ? 0 : 1;
      sent[topic]!.push(...messages.map((message, at) => ({ ...message, ...receipts[at], schemaVersion })));
    }

    async function fill(topic) {
      await admin.createTopic({ topic, partitions: PARTITIONS.length });
      await command(`set-lakehouse ${topic} --format ${topic} --commit-interval 1h`);
      for (let round = 0; round < COMMITS; round++) {
        const compression = CODECS[round % CODECS.length];
        if (round < 4) await publish(topic, FIRST_FIELDS, batchOf(round), { compression });
        else {
          const others = round === 5 ? [MISFIT] : [];
          const orders = batchOf(round, { address: { city: `Zürich ${round}` } });
          await publish(topic, LATER_FIELDS, [...others, ...orders], { compression });
        }
        if (round === 6) await publish(topic, LATER_FIELDS, [CHUNKED], { chunked: true });
        await admin.offloadTopic({ topic });
        await eventually(async () => (await status(topic)).state === 'caught_up');
      }
      fromBookies[topic] = inOrder(
        await peer.call('consume', { topic, subscription: 'early', count: sent[topic]!.length }),
      );
      await admin.deleteSubscription({ topic, subscription: 'early' });
    }

    beforeAll(async () => {
      readers = startReaders(readersPython);
      server = await startServer();
      admin = new AdminClient({ url: server.grpcAddress });
      peer = startPeer(python, server.pulsarUrl);
      await Promise.all(FORMATS.map(fill));
    }, 300_000);
    afterAll(async () => {
      admin.close();
      await Promise.all([readers.stop(), peer.stop(), server.dispose()]);
    });

    test.each(FORMATS)(
      "is a table (%s) in which another's reader finds just the published rows",
      async (format) => {
        const { location } = (await status(format)).table;
        const { rows, types, fileCount } = await readers.read({ format, location });
        expect(types).toMatchObject({ id: 'long', tags: 'list<string>', address: 'struct<city: string>' });
        expect(fileCount ?? (await deltaFileCount(location))).toBeLessThan(COMMITS);

        const place = (row) => row._partition_index * 1e6 + Number(row._offset) * 100 + row._batch_index;
        const found = rows
          .sort((one, other) => place(one) - place(other))
          .map((row) => ({
            id: row._message_id.replace(/\/\d+/, ''),
            value: row._undecoded
              ? [row._undecoded, row._value.toString(), row.id]
              : [Number(row.id), row.tags, short(row.address?.city)],
            key: row._key,
            properties: Object.fromEntries(row._properties),
            timesMs: [row._event_time, row._publish_time].map((micros) => Number(micros) / 1000),
            from: [row._producer, Number(row._schema_version)],
          }));
        expect(found).toEqual(
          inOrder(sent[format]).map(({ id, partition, value, key, properties, ...rest }, at) => ({
            id: `${id.filter((part) => part >= 0).join(':')}@${partition}`,
            value:
              value === MISFIT.value
                ? ['misfit', value, null]
                : [value.id, value.tags, short(value.address?.city)],
            key,
            properties,
            timesMs: [rest.eventTimeMs, fromBookies[format][at].publishTimeMs],
            from: ['shop', rest.schemaVersion],
          })),
        );
      },
    );

    describe('once the bookies have let go of it, and the server has restarted', () => {
      /** What a consumer gets from the table and, for the last batches, from the bookies. */
      const replayed = {};

      async function leaveBookies(topic) {
        await command(`set-lakehouse ${topic} --format ${topic} --bookie-time 0`);
        await command(`offload ${topic}`);
        for (const partition of PARTITIONS) {
          const piece = `${topic}-partition-${partition}`;
          await eventually(async () => (await ledgerStates(piece)).join() === 'offloaded');
        }
        await admin.setPolicy({ level: 'topic', target: topic, name: 'lakehouse', value: { format: topic } });
      }

      beforeAll(async () => {
        await Promise.all(FORMATS.map(leaveBookies));
        await peer.stop();
        await server.restart();
        peer = startPeer(python, server.pulsarUrl);
      }, 120_000);

      test.each(FORMATS)('is nowhere but in its %s table', async (format) => {
        expect(await command(`offload-status ${format}`)).toMatch(/On bookies:? +0 B\n/);
        const directory = fileURLToPath((await status(format)).table.location);
        const [{ partition, id }] = sent[format]!;
        const request = { topic: `${format}-partition-${partition}`, position: `${id[0]}:${id[1]}` };
        await rename(directory, `${directory}.away`);
        const outcome = await admin.getEntry(request).catch(String);
        await rename(`${directory}.away`, directory);
        expect(outcome).toContain(directory);
      });

      test.each(FORMATS)('comes from %s to a consumer and a reader as it did before', async (topic) => {
        const offloaded = new Set(sent[topic]!.map(({ digest }) => digest));
        for (const round of [COMMITS, COMMITS + 1]) await publish(topic, LATER_FIELDS, batchOf(round));
        const count = sent[topic]!.length;
        const all = inOrder(await peer.call('consume', { topic, subscription: 'late', count }));
        replayed[topic] = all;
        const withoutValue = (message) => ({ ...message, value: undefined });
        expect(all.map(withoutValue)).toMatchObject(inOrder(sent[topic]).map(withoutValue));
        expect(all.filter(({ digest }) => offloaded.has(digest))).toEqual(fromBookies[topic]);

        for (const index of PARTITIONS) {
          const piece = `${topic}-partition-${index}`;
          expect(await ledgerStates(piece)).toEqual(['offloaded', 'open']);
          expect(await peer.call('read', { topic: piece })).toEqual(
            all.filter(({ partition }) => partition === index),
          );
        }
      });

      test.each(FORMATS)('is sought by id and by time, in the %s table and beyond it', async (format) => {
        const chunked = replayed[format].find(({ properties }) => properties.n === CHUNKED.properties.n);
        const messages = replayed[format].filter(({ partition }) => partition === chunked.partition);
        const topic = `${format}-partition-${chunked.partition}`;
        const boundary = messages.findIndex(({ id }) => id[0] !== chunked.id[0]);
        // Within the first batch, a chunked message, and either side of the boundary.
        for (const at of [1, messages.indexOf(chunked), boundary - 1, boundary + 1]) {
          const { serializedId, publishTimeMs } = messages[at];
          const firstThen = messages.findIndex((message) => message.publishTimeMs >= publishTimeMs);
          for (const [target, from] of [
            [serializedId, at],
            [publishTimeMs, firstThen],
          ]) {
            const wanted = messages.slice(from);
            expect(await peer.call('seek', { topic, target, count: wanted.length })).toEqual(wanted);
          }
        }
      });
    });
  });
});
