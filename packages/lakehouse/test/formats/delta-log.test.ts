import { createHash } from 'node:crypto';
import { jest } from '@jest/globals';
import { openCheckpoint } from '../../src/formats/delta/checkpoint-objects.ts';
import { readCheckpoint } from '../../src/formats/delta/checkpoint.ts';
import { openDelta } from '../../src/formats/delta/index.ts';
import { CHECKPOINTS, ENTRIES, LAST_CHECKPOINT } from '../../src/formats/delta/paths.ts';
import { encodeStats } from '../../src/formats/delta/stats.ts';
import type { Cell, ColumnType, Field } from '../../src/schema.ts';
import { SYSTEM, SYSTEM_SCHEMA } from '../../src/system-columns.ts';
import {
  atEveryStep,
  crashTrap,
  DAY,
  Fixture,
  labelsOf,
  OTHER_ID,
  plain,
  Trap,
  type Writer,
} from './fixture.ts';

const withField = (type: ColumnType) => ({ fields: [...SYSTEM_SCHEMA.fields, { id: 30, name: 'a', type }] });

function entryOf(fixture: Fixture, number: number): any[] {
  const lines = String(fixture.store.objects.get(ENTRIES.pathOf(number)))
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

function putEntry(fixture: Fixture, number: number, ...actions: object[]): Promise<void> {
  return fixture.store.write(
    ENTRIES.pathOf(number),
    Buffer.from(actions.map((each) => JSON.stringify(each)).join('\n')),
  );
}

function checkpointsOf(fixture: Fixture): number[] {
  return [...fixture.store.objects.keys()].flatMap((path) => CHECKPOINTS.versionOf(path) ?? []);
}

async function append(fixture: Fixture, writer: Writer, count: number): Promise<void> {
  for (let index = 0; index < count; index++) {
    fixture.clock.advance(1000);
    await writer.commit({ add: [`f${fixture.clock.monotonic()}`], keepVersionsMs: 0 });
  }
}

describe('the log', () => {
  test('says how long it keeps versions, and marks a rewrite as no change of data', async () => {
    const fixture = new Fixture(openDelta);
    await fixture.writer().commit({ add: ['a'] });
    await fixture.writer().commit({ add: ['b'], remove: ['a'], isRewrite: true, keepVersionsMs: 1500 });
    const retention = 'interval 2 seconds';
    expect(entryOf(fixture, 0).at(-1).add).toMatchObject({
      dataChange: true,
      partitionValues: { _publish_day: '2026-01-01' },
    });
    expect(entryOf(fixture, 1)).toMatchObject([
      { commitInfo: { operation: 'OPTIMIZE' } },
      {
        metaData: {
          configuration: {
            'delta.logRetentionDuration': retention,
            'delta.deletedFileRetentionDuration': retention,
          },
        },
      },
      { remove: { dataChange: false } },
      { add: { dataChange: false } },
    ]);
  });

  test.each([
    ['WRITE', { add: { path: 'part-0.parquet' } }],
    ['DELETE', { remove: { path: 'x' } }],
    ['UPGRADE PROTOCOL', { protocol: { minReaderVersion: 3, minWriterVersion: 7 } }],
    [
      'ADD COLUMNS',
      { metaData: { schemaString: '{"fields":[{"name":"x","metadata":{}}]}', configuration: {} } },
    ],
  ])("is damaged by another program's %s", async (operation, action) => {
    const fixture = new Fixture(openDelta);
    const writer = fixture.writer();
    await writer.commit({ add: ['a'] });
    await putEntry(fixture, 1, { commitInfo: { operation } }, action);
    const message = expect.stringContaining(
      `another program has changed it (${operation}) in Delta version 1`,
    );
    for (const { table } of [writer, fixture.writer()]) {
      await expect(table.load()).rejects.toMatchObject({ code: 'DataDamaged', message });
    }
  });

  test('is not dropped if it is only the checkpoint of another table', async () => {
    const fixture = new Fixture(openDelta);
    await append(fixture, fixture.writer(undefined, OTHER_ID), 10);
    await fixture.store.delete(Array.from({ length: 10 }, (_, number) => ENTRIES.pathOf(number)));
    await expect(fixture.writer().table.drop()).rejects.toMatchObject({ code: 'AlreadyExists' });
  });

  test('refuses changes that Delta cannot hold, or that are not of their draft', async () => {
    const writer = new Fixture(openDelta).writer();
    const foreign = (await writer.prepare({ add: ['a'] })).added;
    const base = await writer.commit({ schema: withField({ kind: 'int' }) });
    const change = {
      schema: base.schema,
      state: '{}',
      added: [],
      removed: [],
      isRewrite: false,
      keepVersionsMs: 0,
    };
    for (const wrong of [
      { schema: withField({ kind: 'long' }) },
      { schema: withField({ kind: 'time' }) },
      { schema: SYSTEM_SCHEMA },
      { added: foreign },
      { removed: foreign },
    ]) {
      await expect(writer.table.draft(base).commit({ ...change, ...wrong })).rejects.toMatchObject({
        code: 'InvalidArgument',
      });
    }
    expect(() => writer.table.draft(base).pathOf('../a', DAY)).toThrow('cannot be the label');
    expect(() => writer.table.draft(base).pathOf('a', 3_000_000)).toThrow('years 1 to 9999');
    expect(() => writer.table.draft(base).pathOf('a', undefined)).toThrow('partitioned');
  });
});

describe('checkpoints', () => {
  test('come less often in a larger table, and carry statistics from one to the next', async () => {
    const fixture = new Fixture(openDelta);
    const writer = fixture.writer();
    await writer.commit({ add: Array.from({ length: 2500 }, (_, index) => `first-${index}`) });
    await append(fixture, writer, 30);
    expect(checkpointsOf(fixture)).toEqual([1, 26]);
    await writer.table.sweep();
    expect(plain(await fixture.load())).toEqual(plain(await writer.table.load()));
    const stats: string[] = [];
    for await (const actions of readCheckpoint(await openCheckpoint(fixture.store, 26), true)) {
      stats.push(...actions.flatMap(({ add }) => add?.stats ?? []));
    }
    expect(stats).toHaveLength(2526);
    expect(JSON.parse(stats[0]!).maxValues).toEqual({ _offset: 'first-0'.length });
  });

  test('are loaded without their statistics, and whole if the hint has the wrong size', async () => {
    const fixture = new Fixture(openDelta, false);
    const { table } = fixture.writer();
    const draft = table.draft(
      await fixture
        .writer()
        .commit()
        .then(() => table.load()),
    );
    const added = Array.from({ length: 100 }, (_, index) => {
      const key = createHash('shake256', { outputLength: 20_000 }).update(String(index)).digest('base64');
      const stats = [
        {
          fieldId: SYSTEM.key.id,
          byteCount: 1,
          valueCount: 1,
          nullCount: 0,
          bounds: { lower: key, upper: key },
        },
      ];
      return {
        path: draft.pathOf('a', undefined),
        label: 'a',
        day: undefined,
        rowCount: 1,
        byteCount: 1,
        stats,
      };
    });
    await draft.commit({
      schema: SYSTEM_SCHEMA,
      state: '{}',
      added,
      removed: [],
      isRewrite: false,
      keepVersionsMs: 0,
    });
    await append(fixture, fixture.writer(), 7);
    const version = checkpointsOf(fixture)[0]!;
    const size = fixture.store.objects.get(CHECKPOINTS.pathOf(version))!.length;
    const read = jest.spyOn(fixture.store, 'read');
    expect((await fixture.load())?.files).toHaveLength(107);
    const fetched = await Promise.allSettled(read.mock.results.map(({ value }) => value as Promise<Buffer>));
    expect(
      fetched.reduce((sum, each) => sum + (each.status === 'fulfilled' ? each.value.length : 0), 0),
    ).toBeLessThan(size / 2);
    for (const sizeInBytes of [size - 1, size + 1]) {
      await fixture.store.write(LAST_CHECKPOINT, Buffer.from(JSON.stringify({ version, sizeInBytes })));
      expect((await fixture.load())?.files).toHaveLength(107);
    }
  });

  test('are found without the hint, and not believed if their files are wrong', async () => {
    const fixture = new Fixture(openDelta);
    const writer = fixture.writer();
    await append(fixture, writer, 10);
    const earlier = await fixture.store.read(CHECKPOINTS.pathOf(9));
    await append(fixture, writer, 12);
    await writer.table.sweep();
    await fixture.store.delete([LAST_CHECKPOINT]);
    expect(labelsOf(await fixture.load())).toHaveLength(22);
    await fixture.store.write(CHECKPOINTS.pathOf(19), earlier);
    await expect(fixture.load()).rejects.toMatchObject({ code: 'DataDamaged' });
  });

  test.each(['crashes', 'sleeps'])('do no harm if their writer %s at any step', async (fault) => {
    const model = new Fixture(openDelta);
    await append(model, model.writer(), 9);
    await atEveryStep(async (step) => {
      const fixture = model.copy();
      const goOn = async () => {
        const rival = fixture.writer();
        await append(fixture, rival, 12);
        await rival.table.sweep();
      };
      const trap = fault === 'crashes' ? crashTrap() : new Trap(goOn);
      const prepared = await fixture.writer(trap.hook).prepare({ add: ['late'] });
      trap.arm(step);
      const [result] = await Promise.allSettled([prepared.commit()]);
      if (fault === 'crashes' || !trap.isSprung) await goOn();
      const found = (await fixture.load())!;
      expect(found.files.filter(({ path }) => fixture.has(path))).toHaveLength(found.version);
      expect(result.status === 'rejected' ? [21, 22] : [22]).toContain(found.version);
      return trap;
    });
  });
});

describe('statistics', () => {
  function statsOf(fields: readonly Field[], bounds: Record<number, [Cell, Cell]>): string {
    const stats = Object.entries(bounds).map(([id, [lower, upper]]) => {
      return { fieldId: Number(id), byteCount: 1, valueCount: 3, nullCount: 1, bounds: { lower, upper } };
    });
    return encodeStats({ fields }, { path: '', label: '', day: undefined, rowCount: 3, byteCount: 1, stats });
  }

  test.each<[ColumnType, Cell, Cell, string, string]>([
    [{ kind: 'long' }, -(2n ** 63n), 2n ** 63n - 1n, '-9223372036854775808', '9223372036854775807'],
    [{ kind: 'decimal', precision: 38, scale: 3 }, -5n, 10n ** 37n + 1n, '-0.005', `1${'0'.repeat(34)}.001`],
    [{ kind: 'double' }, -0, Infinity, '-0.0', ''],
    [{ kind: 'date' }, -1, 3_000_000, '"1969-12-31"', ''],
    [{ kind: 'timestamp' }, -1n, 1n, '"1969-12-31T23:59:59.999Z"', '"1970-01-01T00:00:00.001Z"'],
    [{ kind: 'timestamp' }, 1000n, 2n ** 63n - 1n, '"1970-01-01T00:00:00.001Z"', ''],
  ])('of a nested %j are exact, wider or left out', (type, lower, upper, lowerText, upperText) => {
    const fields: Field[] = [
      { id: 30, name: 's', type: { kind: 'struct', fields: [{ id: 31, name: 'a', type }] } },
    ];
    const [min, max] = [lowerText, upperText].map((text) => (text ? `{"s":{"a":${text}}}` : '{}'));
    expect(statsOf(fields, { 31: [lower, upper] })).toBe(
      `{"numRecords":3,"minValues":${min},"maxValues":${max},"nullCount":{"s":{"a":1}}}`,
    );
  });

  test("are of the system columns that queries filter by, and of the messages' first 24", () => {
    const wide = Array.from({ length: 100 }, (_, n): Field => ({
      id: 30 + n,
      name: `c${n}`,
      type: { kind: 'int' },
    }));
    const bounds = Object.fromEntries(
      [SYSTEM.offset, SYSTEM.batchIndex, ...wide].map(({ id }) => [id, [1, 2]]),
    );
    const { minValues } = JSON.parse(statsOf([...SYSTEM_SCHEMA.fields, ...wide], bounds as any));
    expect(Object.keys(minValues)).toEqual(['_offset', ...wide.slice(0, 24).map(({ name }) => name)]);
  });
});
