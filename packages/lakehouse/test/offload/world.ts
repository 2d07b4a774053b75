import { encodeSchemaVersion, GemingaError, lakehouseSettingsOf, admitEntry } from '@geminga/protocol';
import { checkMessage, EntryDraft, sealChunks } from '@geminga/protocol/messages';
import { ManualClock } from '@geminga/runtime/testing';
import { BlockBuilder } from '@geminga/topic/block';
import { openTable } from '../../src/formats/open.ts';
import { localLakehouse } from '../../src/local.ts';
import { ParquetFile, sourceOf } from '../../src/parquet/file.ts';
import { faulty, MemoryStore } from '../support/stores.ts';

export const FORMATS = ['iceberg', 'delta', 'hudi'] as const;
export const DAY_MS = 86_400_000;
export const range = (count) => Array.from({ length: count }, (_, index) => index);

function messageOf({ value = 'v', version, ...fields }: any) {
  return {
    value: Buffer.from(value ?? ''),
    nullValue: value === null,
    properties: {},
    eventTimeMs: 0,
    sequenceId: 0,
    schemaVersion: version === undefined ? undefined : encodeSchemaVersion(version),
    ...fields,
  };
}

/** One message, or a batch of those that have these values or fields. */
export function entryOf(values, { publishTimeMs = DAY_MS, codec, ...fields }: any = {}) {
  const fieldsOf = (value) => (value?.constructor === Object ? value : { value });
  const [first, ...others] = [values].flat().map((value) => messageOf({ ...fields, ...fieldsOf(value) }));
  const draft = new EntryDraft(first, checkMessage(first));
  for (const [index, other] of others.entries()) {
    // Unlike Pulsar's clients, a draft takes only messages of one key.
    const message = { ...other, key: first.key, sequenceId: first.sequenceId + 1 + index };
    draft.tryAdd(message, checkMessage(other));
    message.key = other.key;
  }
  return draft.seal({ producerName: 'p', publishTimeMs, codec });
}

export function chunksOf(value, fields = {}) {
  return sealChunks(
    messageOf({ value, ...fields }),
    { producerName: 'p', publishTimeMs: DAY_MS, codec: undefined },
    1000,
  );
}

/** A topic in memory, with what a cluster keeps of its table. Each `process` is a committer of its own. */
export function startWorld(format = 'iceberg', { partitions = 1, pageEntries = 3, ...policy }: any = {}) {
  const clock = new ManualClock();
  const [store, upsertStore] = [new MemoryStore(), new MemoryStore('memory://table-latest')];
  const table: any = {
    id: '0a1b2c3d-0000-4000-8000-000000000001',
    topic: 'persistent://public/default/orders',
    isPartitioned: partitions > 1,
    format,
    location: store.url,
    catalog: '',
  };
  const settings = lakehouseSettingsOf({ format, ...policy });
  const logs = range(partitions).map(() => [] as Buffer[]);
  const floors = logs.map(() => 0);
  const schemas: any[] = [];
  const recorded = {
    positions: [] as readonly number[],
    floors: [] as readonly number[],
    upserted: [] as readonly number[],
    committer: 0,
  };
  const optionsWith = (hook) => ({
    clock,
    openStore: (url) => Promise.resolve(faulty(url === store.url ? store : upsertStore, hook)),
  });

  function process(hook: (step) => unknown = () => undefined) {
    const self = ++recorded.committer;
    const call = async (operation, effect) => {
      await hook({ operation, path: '', when: 'before' });
      const result = effect();
      await hook({ operation, path: '', when: 'after' });
      return result;
    };
    const checkClaim = () => {
      if (recorded.committer !== self) throw new GemingaError('Fenced', 'deposed');
      return { ...recorded };
    };
    const cluster: any = {
      readLog: (_, partition, from) =>
        call('readLog', () => {
          const log = logs[partition]!;
          const firstOffset = Math.max(from, floors[partition]!);
          const page = log.slice(firstOffset, firstOffset + pageEntries);
          const [count, bytes] = [page.length, Buffer.concat(page)];
          return { firstOffset, count, bytes, ledgerId: 7, firstEntryId: firstOffset, end: log.length };
        }),
      schemaOf: (_, version) => Promise.resolve(schemas[version]),
      checkClaim: () => call('checkClaim', checkClaim),
      record: (_, progress) =>
        call('record', () => {
          checkClaim();
          Object.assign(recorded, progress);
        }),
      recordUpserted: (_, upserted) => cluster.record(table, { upserted }),
    };
    const offloads = localLakehouse(optionsWith(hook)).offloads(cluster);
    const round = () => {
      const wanted = logs.map((log, partition) => ({
        partition,
        end: log.length,
        floor: floors[partition]!,
      }));
      return offloads.run({ table, settings, partitions: wanted });
    };
    return {
      round,
      async catchUp() {
        while ((await round()).hasMore);
      },
      async upsert(ends = logs.map(({ length }) => length)) {
        while ((await offloads.upsert({ table, settings, ends })).hasMore);
      },
      drop: () => offloads.drop(table),
    };
  }

  const sound = optionsWith(() => undefined);
  const snapshot = async (place = table) => (await openTable(place, sound)).open().load();

  return {
    ...{ clock, store, upsertStore, table, logs, floors, schemas, recorded, process, snapshot },
    publish(entries, partition = 0) {
      for (const entry of [entries].flat()) {
        const builder = new BlockBuilder(0);
        builder.add(entry, admitEntry(entry));
        const link: any = { firstOffset: 0, entryCount: 0, messageCount: 0, byteCount: 0, lastTimeMs: 0 };
        logs[partition]!.push(builder.finish(link, clock.now()).block.run.bytes);
      }
    },
    /** In the order of the topic, each with the day that its file is listed under. */
    async rows(place = table) {
      const { files = [], schema } = (await snapshot(place)) ?? {};
      const rows: any[] = [];
      for (const { path, day } of files) {
        const file = await ParquetFile.open(
          sourceOf(await (place === table ? store : upsertStore).read(path)),
        );
        for (const [index, { rowCount }] of file.rowGroups.entries()) {
          const columns = await file.read(index, schema!.fields);
          const cellsOf = (row) => schema!.fields.map(({ name }, at) => [name, columns[at]?.[row] ?? null]);
          rows.push(...range(rowCount).map((row) => ({ day, ...Object.fromEntries(cellsOf(row)) })));
        }
      }
      const order = (row) => (row._partition_index * 1e6 + Number(row._offset)) * 1e4 + row._batch_index;
      return rows.sort((one, other) => order(one) - order(other));
    },
    replays: () => localLakehouse(sound).replays(),
    replayer(hook: (step) => unknown = () => undefined) {
      const replays = localLakehouse({
        ...optionsWith(hook),
        clock: { after: (_, task) => task() } as any,
      }).replays();
      return async (partition, from, to) => {
        const parts: Buffer[] = [];
        for (let offset = from; offset < to;) {
          const { count, bytes } = await replays.read(table, partition, { from: offset, to, bytesMax: 2000 });
          parts.push(bytes);
          offset += count;
        }
        return Buffer.concat(parts);
      };
    },
  };
}

export const valuesIn = (rows) => rows.map(({ _value }) => _value && Buffer.from(_value).toString());

/** All that the bookies have been told they may delete can be had from the table, byte for byte. */
export async function expectReplayable(world, replay = world.replayer()) {
  for (const [partition, position] of world.recorded.positions.entries()) {
    const from = Math.min(position, world.floors[partition]);
    const original = Buffer.concat(world.logs[partition].slice(from, position));
    expect((await replay(partition, from, position)).equals(original)).toBe(true);
  }
}
