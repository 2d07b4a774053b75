import { buildEntry, ENTRY, splitEntry } from '@geminga/protocol';
import { FieldWriter, loadCodec } from '@geminga/protocol/messages';
import { chunksOf, DAY_MS, entryOf, expectReplayable, range, startWorld, valuesIn } from './world.ts';

const json = (...fields) => ({
  type: 'JSON',
  properties: {},
  definition: Buffer.from(JSON.stringify({ type: 'record', name: 'R', fields })),
});

function withField(entry, write) {
  const { metadata, payload } = splitEntry(entry);
  const writer = new FieldWriter(metadata.length + 100);
  writer.raw(metadata);
  write(writer);
  return buildEntry(writer.written, payload);
}

async function offloaded(world) {
  await world.process().catchUp();
  await expectReplayable(world);
  return world.rows();
}

test('the system columns say all that is known of a message', async () => {
  const world = startWorld('iceberg', { partitions: 2 });
  world.publish(entryOf('first'), 1);
  const fields = {
    key: 'k',
    properties: { é: '1' },
    eventTimeMs: 5,
    sequenceId: 2n ** 64n - 1n,
    deliverAtMs: 9,
  };
  world.publish(entryOf('second', { ...fields, orderingKey: Buffer.from('o') }), 1);
  world.publish(entryOf(['third', null], { binaryKey: Buffer.of(255) }), 1);
  const [, second, third, fourth] = await offloaded(world);
  const plain = (row) =>
    Object.fromEntries(
      Object.entries(row).map(([name, cell]: any) => [name, typeof cell === 'bigint' ? Number(cell) : cell]),
    );
  expect(plain(second)).toMatchObject({
    _message_id: '7:1@1',
    _partition_index: 1,
    _offset: 1,
    _batch_index: null,
    _key: 'k',
    _properties: [['é', '1']],
    _publish_time: DAY_MS * 1000,
    _publish_day: 1,
    _event_time: 5000,
    _stored_time: world.clock.now() * 1000,
    _deliver_time: 9000,
    _producer: 'p',
    _sequence_id: -1,
    _schema_version: null,
    _undecoded: 'no_schema',
  });
  expect([...second._ordering_key, ...third._binary_key]).toEqual([111, 255]);
  expect(third).toMatchObject({
    _message_id: '7:2:0/2@1',
    _batch_index: 0,
    _event_time: null,
    _properties: [],
  });
  expect(fourth).toMatchObject({ _batch_index: 1, _undecoded: 'null_value', _value: null, _raw: null });
});

test('what cannot be decoded is kept whole and marked, and the rest go on', async () => {
  const world = startWorld();
  world.schemas.push(json({ name: 'n', type: 'int' }), { ...json(), definition: Buffer.from('{') });
  world.publish([
    entryOf(['{"n":1}', '{"n":"x"}', '{"n":3}'], { version: 0, codec: await loadCodec('zstd') }),
    entryOf('broken schema', { version: 1 }),
    entryOf('unknown schema', { version: 2 ** 53 - 1 }),
    withField(entryOf('sealed', { version: 0, key: 'k' }), (writer) =>
      writer.property(ENTRY.encryptionKeys, 'k', 'v'),
    ),
    withField(entryOf('no lz4'), (writer) => writer.uint(ENTRY.compression, 1)),
    withField(entryOf('no batch'), (writer) => writer.uint(ENTRY.batchSize, 1)),
    entryOf('{"n":4}', { version: 0 }),
  ]);
  const rows = await offloaded(world);
  expect(rows.map((row, index) => [row.n, row._undecoded, valuesIn(rows)[index]])).toEqual([
    [1, null, null],
    [null, 'misfit', '{"n":"x"}'],
    [3, null, null],
    [null, 'unusable_schema', 'broken schema'],
    [null, 'unusable_schema', 'unknown schema'],
    [null, 'encrypted', 'sealed'],
    [null, 'unreadable', 'no lz4'],
    [null, 'unreadable', 'no batch'],
    [4, null, null],
  ]);
  expect(rows[5]).toMatchObject({ _key: 'k', _producer: 'p', _publish_day: 1 });
});

test('a schema that changes within a commit, and back, fills the right columns', async () => {
  const world = startWorld();
  world.schemas.push(json({ name: 'a', type: 'int' }), json({ name: 'b', type: 'string' }));
  world.publish([entryOf('{"a":1}', { version: 0 }), entryOf('{"b":"x"}', { version: 1 })]);
  world.publish(entryOf('{"a":2}', { version: 0 }));
  expect((await offloaded(world)).map(({ a, b }) => [a, b])).toEqual([
    [1, null],
    [null, 'x'],
    [2, null],
  ]);
});

test('each row lies under its publish day, however wild the clocks', async () => {
  const world = startWorld();
  const days = [5, 6, 5, 0, 9, 10, 11, 6, 5];
  world.publish(days.map((day) => entryOf('v', { publishTimeMs: day * DAY_MS + 1 })));
  world.publish(entryOf('v', { publishTimeMs: 2 ** 53 - 1, eventTimeMs: 2n ** 63n }));
  const rows = await offloaded(world);
  const expected = [...days, Date.parse('9999-12-31') / DAY_MS];
  expect(rows.map(({ day, _publish_day }) => [day, _publish_day])).toEqual(expected.map((day) => [day, day]));
  expect(rows.at(-1)._event_time).toBeNull();
});

test('a commit takes no more than its size, and the partition that is furthest behind first', async () => {
  const world = startWorld('iceberg', { partitions: 2, commitBytes: 1024 });
  for (const partition of [0, 1])
    world.publish(
      range(4).map(() => entryOf('x'.repeat(500))),
      partition,
    );
  const committer = world.process();
  expect((await committer.round()).hasMore).toBe(true);
  expect(world.recorded.positions).toEqual([2]);
  await committer.round();
  expect(world.recorded.positions).toEqual([2, 2]);
});

test('what was trimmed before the table came is passed over', async () => {
  const world = startWorld();
  world.publish(['a', 'b', 'c'].map((value) => entryOf(value)));
  world.floors[0] = 2;
  expect(valuesIn(await offloaded(world))).toEqual(['c']);
});

describe('a chunked message', () => {
  const [long, other] = ['x'.repeat(2500), 'y'.repeat(1500)];

  test('is one row, also if its chunks lie among others and in several commits', async () => {
    const [a, b] = [chunksOf(long), chunksOf(other, { sequenceId: 1 })];
    const log = [a[0], b[0], entryOf('between'), a[1], b[1], ...range(20).map(() => entryOf('.')), a[2]];
    for (const cut of range(6)) {
      const world = startWorld();
      for (const part of [log.slice(0, cut), log.slice(cut, -1), log.slice(-1)]) {
        world.publish(part);
        await offloaded(world);
      }
      expect(valuesIn(await world.rows()).filter((value) => value !== '.')).toEqual(['between', other, long]);
      expect(world.recorded.positions).toEqual([log.length]);
    }
  });

  test('that is never finished is waited for a minute, and then marked', async () => {
    const world = startWorld();
    world.publish([entryOf('a'), chunksOf(long)[0]]);
    expect(await offloaded(world)).toHaveLength(1);
    expect(world.recorded.positions).toEqual([1]);
    world.clock.advance(60_000);
    expect((await offloaded(world)).map((row) => row._undecoded)).toEqual(['no_schema', 'chunks']);
    expect(world.recorded.positions).toEqual([2]);
  });

  test('whose beginning is gone is marked', async () => {
    const world = startWorld();
    world.publish([...chunksOf(long), entryOf('a')]);
    world.floors[0] = 1;
    expect((await offloaded(world)).map((row) => row._undecoded)).toEqual(['chunks', 'no_schema']);
  });
});
