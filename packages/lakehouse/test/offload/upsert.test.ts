import { GemingaError, isUnacked } from '@geminga/protocol';
import { ChunkAssembler, loadCodec, openEntry } from '@geminga/protocol/messages';
import { SeededRandom } from '@geminga/runtime/testing';
import { decodeKept } from '@geminga/topic/keeping';
import { upsertPlaceOf } from '../../src/upsert/place.ts';
import { SURVEY_LIMITS } from '../../src/upsert/survey.ts';
import { pathsIn } from '../support/stores.ts';
import { chunksOf, entryOf, FORMATS, range, startWorld } from './world.ts';

const CRASH = new GemingaError('Unavailable', 'crashed');
const LIMITS = { ...SURVEY_LIMITS };
afterEach(() => void Object.assign(SURVEY_LIMITS, LIMITS));

const pairOf = (key, value) =>
  `${key ?? '-'}=${Buffer.from(value ?? '')
    .toString()
    .trim()}`;
const rowsIn = (world) => world.rows(upsertPlaceOf(world.table));
const pairsIn = async (world) => (await rowsIn(world)).map((row) => pairOf(row._key, row._value));

/** What a consumer makes of the entries that a compacted read gives it. */
async function readCompacted(world, partition = 0, replays = world.replays()) {
  const horizon = world.recorded.upserted[partition] ?? 0;
  const assembler = new ChunkAssembler<any>(1e9, true);
  const pairs: string[] = [];
  for (let from = 0; from < horizon;) {
    const entries = decodeKept((await replays.readKept(world.table, partition, from, horizon)).bytes);
    for (const { entry, kept, ...id } of entries) {
      expect(id).toMatchObject({ ledgerId: 7, entryId: id.offset });
      expect(id.offset).toBeGreaterThanOrEqual(from);
      from = id.offset + 1;
      const assembly = assembler.add(entry, id);
      if (assembly.kind !== 'whole') continue;
      for (const [index, message] of [...openEntry(assembly.entry).messages].entries()) {
        expect(Boolean(message.isCompactedOut)).toBe(kept !== undefined && !isUnacked(kept, index));
        if (!message.isCompactedOut) pairs.push(pairOf(message.key, message.value));
      }
    }
    if (entries.length === 0) break;
  }
  return pairs;
}

async function upserted(world, ...entries) {
  world.publish(entries.flat());
  await world.process().upsert();
  return pairsIn(world);
}

test.each(FORMATS)('%s: a key has its latest value, and a tombstone deletes its row', async (format) => {
  const world = startWorld(format);
  const first = ['a', 'b', 'c', 'é'].map((key) => ({ key, value: `first ${key}` }));
  expect(await upserted(world, entryOf(first), entryOf('keyless'), entryOf('1', { key: 'b' }))).toEqual([
    'a=first a',
    'c=first c',
    'é=first é',
    '-=keyless',
    'b=1',
  ]);
  const second = [entryOf('2', { key: 'a' }), entryOf(null, { key: 'b' }), entryOf('', { key: 'é' })];
  const expected = ['c=first c', '-=keyless', 'a=2'];
  expect(await upserted(world, second)).toEqual(expected);
  expect(await readCompacted(world)).toEqual(expected);
  const raw = Buffer.concat((await rowsIn(world)).map((row) => row._raw)).toString();
  expect(raw.match(/first \S/g)).toEqual(['first c']);
});

test('a binary key stands as its base64 text', async () => {
  const world = startWorld();
  await upserted(world, entryOf('1', { binaryKey: Buffer.of(255) }));
  expect(await upserted(world, entryOf('2', { binaryKey: Buffer.of(255) }))).toEqual(['/w===2']);
});

test('rows of an older schema are rewritten with the newer', async () => {
  const world = startWorld();
  for (const type of ['int', 'long']) {
    const fields = [{ name: 'n', type }, ...(type === 'long' ? [{ name: 's', type: 'string' }] : [])];
    const definition = Buffer.from(JSON.stringify({ type: 'record', name: 'R', fields }));
    world.schemas.push({ type: 'JSON', properties: {}, definition });
  }
  await upserted(
    world,
    ['a', 'b', 'c'].map((key) => entryOf('{"n":1}', { key, version: 0 })),
  );
  await upserted(world, entryOf('{"n":2,"s":"x"}', { key: 'a', version: 1 }));
  await upserted(world, entryOf(null, { key: 'b', version: 1 }));
  expect((await rowsIn(world)).map(({ _key, n, s }) => [_key, Number(n), s])).toEqual([
    ['c', 1, null],
    ['a', 2, 'x'],
  ]);
});

test.each([['k'], [undefined]])('a chunked message with key %s counts once it is whole', async (key) => {
  const world = startWorld();
  const [first, ...rest] = chunksOf('big'.padEnd(2500), { key });
  await upserted(world, first, entryOf('between', { key: 'other' }));
  expect((await rowsIn(world)).map((row) => row._undecoded)).toEqual(['chunks', 'no_schema']);
  const expected = ['other=between', pairOf(key, 'big')];
  expect(await upserted(world, rest)).toEqual(expected);
  expect(await readCompacted(world)).toEqual(expected);
});

test('only the files whose keys have changed are rewritten, and small ones are merged', async () => {
  const world = startWorld();
  const paths = async () => (await world.snapshot(upsertPlaceOf(world.table)))!.files.map(({ path }) => path);
  await upserted(world, entryOf('1', { key: 'a' }));
  const [untouched] = await paths();
  for (const value of range(9)) await upserted(world, entryOf(String(value), { key: 'b' }));
  expect(await paths()).toEqual([untouched, expect.any(String)]);
  const others = range(6).map((index) => `k${index}`);
  for (const key of others) await upserted(world, entryOf('1', { key }));
  expect(await paths()).toHaveLength(1);
  expect(await readCompacted(world)).toEqual(['a=1', 'b=8', ...others.map((key) => `${key}=1`)]);
});

test('a compacted read keeps to one version while that lasts', async () => {
  const world = startWorld('iceberg', { snapshotSeconds: 1 });
  await upserted(world, entryOf('1', { key: 'a' }), entryOf('1', { key: 'b' }));
  const replays = world.replays();
  const offsets = async (horizon, through = replays) =>
    decodeKept((await through.readKept(world.table, 0, 0, horizon)).bytes).map(({ offset }) => offset);
  const slow = world.replays();
  await slow.readKept(world.table, 0, 2, 2);
  expect(await offsets(2)).toEqual([0, 1]);
  await upserted(world, entryOf('2', { key: 'a' }));
  expect(await offsets(3)).toEqual([1]);
  expect(await offsets(2)).toEqual([0, 1]);

  world.clock.advance(5000);
  await upserted(world);
  expect(await offsets(2, slow)).toEqual([1]);
});

test('one that has lost its metadata is left alone, and one whose directory is emptied is made anew', async () => {
  const world = startWorld();
  await upserted(world, entryOf('1', { key: 'a' }));
  const isData = (path) => path.endsWith('.parquet');
  await world.upsertStore.delete((await pathsIn(world.upsertStore)).filter((path) => !isData(path)));
  await expect(world.process().upsert()).rejects.toThrow('has lost its metadata');
  expect(await pathsIn(world.upsertStore)).toHaveLength(1);
  await world.upsertStore.delete(await pathsIn(world.upsertStore));
  expect(await upserted(world)).toEqual(['a=1']);
});

test('deleting the table deletes the upsert table', async () => {
  const world = startWorld();
  await upserted(world, entryOf('1', { key: 'a' }));
  await world.process().drop();
  expect(await pathsIn(world.upsertStore)).toEqual([]);
});

test('a key that has moved to another partition has one row, however a backlog is cut', async () => {
  SURVEY_LIMITS.logBytesMax = 600;
  const world = startWorld('iceberg', { partitions: 2 });
  const publish = (partition, key, value) => {
    world.clock.advance(1);
    world.publish(entryOf(value, { key }), partition);
  };
  publish(1, 'early', '1');
  for (const turn of range(30)) publish(0, 'busy', String(turn));
  publish(0, 'deleted', 'old');
  publish(0, 'moved', 'old');
  publish(1, 'deleted', null);
  publish(1, 'moved', 'new');
  // The first table may be well ahead with one partition.
  await world.process().upsert([2, 3]);
  expect(await upserted(world)).toEqual(['busy=29', 'early=1', 'moved=new']);
});

test.each(FORMATS)('%s: under seeded faults, both views equal a map of the keys', async (format) => {
  const codec = await loadCodec('lz4');
  Object.assign(SURVEY_LIMITS, { keyBytesMax: 1500 });
  for (const seed of range(3)) {
    const random = new SeededRandom(seed);
    const world = startWorld(format, { partitions: 2, snapshotSeconds: 1 });
    const expected = [new Map(), new Map()];
    const flaky = () => {
      if (random.chance(0.01)) throw CRASH;
    };
    let [committer, count] = [world.process(flaky), 0];
    for (const turn of range(25)) {
      const partition = random.integer(0, 1);
      const next = (value: string | null = random.chance(0.2) ? null : `v${count++}`) => {
        const key = `${partition}/${random.integer(0, 25)}`;
        expected[partition]!.delete(key);
        if (value !== null) expected[partition]!.set(key, value);
        return { key, value };
      };
      for (let left = random.integer(1, 4); left > 0; left--) {
        if (random.chance(0.1)) {
          const { key, value } = next(`big${count++}`.padEnd(2500));
          world.publish(chunksOf(value, { key, sequenceId: count }), partition);
        } else {
          const messages = range(random.integer(1, 6)).map(() => next());
          world.publish(entryOf(messages, { codec: turn % 2 ? codec : undefined }), partition);
        }
      }
      if (random.chance(0.1)) committer = world.process(flaky);
      await committer.upsert().catch((error) => expect(error.message).toContain('crashed'));
      world.clock.advance(700);
    }
    const pairs = expected.map((map) => [...map].map(([key, value]) => pairOf(key, value)));
    expect({ seed, pairs: await upserted(world) }).toEqual({ seed, pairs: pairs.flat() });
    expect([await readCompacted(world, 0), await readCompacted(world, 1)]).toEqual(pairs);
  }
});
