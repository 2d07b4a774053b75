import { openIceberg } from '../../../src/formats/iceberg/index.ts';
import { parseJson, toJson } from '../../../src/formats/iceberg/json.ts';
import {
  ADDED,
  DELETED,
  EXISTING,
  MANIFEST_LIST,
  PARTITIONED_ENTRIES,
} from '../../../src/formats/iceberg/manifest-formats.ts';
import { encodeBound, metricsOf } from '../../../src/formats/iceberg/metrics.ts';
import type { Cell, ColumnType } from '../../../src/schema.ts';
import { richSchema } from '../contract.ts';
import { atEveryStep, crashTrap, Fixture, labelsOf, OTHER_ID, Trap } from '../fixture.ts';

const HINT = 'metadata/version-hint.text';

let fixture: Fixture;
const reset = () => void (fixture = new Fixture(openIceberg));
beforeEach(reset);

const bytesAt = (url: string) => fixture.store.objects.get(url.replace(`${fixture.store.url}/`, ''))!;
const hint = () => Number(bytesAt(HINT));
const metadata = (): any => parseJson(String(bytesAt(`metadata/v${hint()}.metadata.json`)));
const manifests = () => MANIFEST_LIST.decode(bytesAt(metadata().snapshots.at(-1)['manifest-list']));
const labels = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => prefix + index);

/** As Spark would. */
function commitAsAnotherEngine(alter: (next: any) => unknown): void {
  const [next, number] = [metadata(), hint() + 1];
  alter(next);
  fixture.store.objects.set(`metadata/v${number}.metadata.json`, Buffer.from(toJson(next)));
  fixture.store.objects.set(HINT, Buffer.from(String(number)));
}

describe('the version hint', () => {
  test.each(['1', '99', 'torn'])(
    'is not believed when it says %s, and is mended by a sweep',
    async (text) => {
      for (const label of ['a', 'b']) await fixture.writer().commit({ add: [label] });
      await fixture.store.write(HINT, Buffer.from(text));
      expect((await fixture.load())?.version).toBe(2);
      await fixture.writer().table.sweep();
      expect(hint()).toBe(2);
    },
  );

  test('is right once a commit has resolved, or else after the next', () =>
    atEveryStep(async (step) => {
      reset();
      await fixture.writer().commit();
      const trap = crashTrap();
      const prepared = await fixture.writer(trap.hook).prepare();
      trap.arm(step);
      expect((await prepared.commit().catch(() => fixture.writer().commit())).version).toBe(hint());
      return trap;
    }));

  test('is not left behind by a writer that slept', () =>
    atEveryStep(async (step) => {
      reset();
      const trap = new Trap(() => fixture.writer().commit());
      const prepared = await fixture.writer(trap.hook).prepare();
      trap.arm(step);
      await Promise.allSettled([prepared.commit()]);
      expect(hint()).toBe((await fixture.load())?.version);
      return trap;
    }));
});

describe('another engine', () => {
  test('can set properties at any step of a commit, and all that it wrote is kept exactly', () =>
    atEveryStep(async (step) => {
      reset();
      await fixture.writer().commit({ add: ['a'] });
      const trap = new Trap(() => {
        if (fixture.has('metadata/v2.metadata.json') && hint() === 1)
          fixture.store.objects.set(HINT, Buffer.from('2'));
        commitAsAnotherEngine(
          (next) => (Object.assign(next, { unknown: 2n ** 62n + 1n }).properties.owner = 'them'),
        );
      });
      const prepared = await fixture.writer(trap.hook).prepare({ add: ['b'] });
      trap.arm(step);
      const made = await prepared.commit();
      expect([made.version, labelsOf(await fixture.load())]).toEqual([2, ['a', 'b']]);
      if (trap.isSprung)
        expect(metadata()).toMatchObject({ unknown: 2n ** 62n + 1n, properties: { owner: 'them' } });
      return trap;
    }));

  test.each<[string, (next: any) => unknown]>([
    ['made snapshot 7', (next) => next.snapshots.push({ 'snapshot-id': 7, 'manifest-list': 'snap-7.avro' })],
    ['not that of version 2', (next) => (next['current-snapshot-id'] = next.snapshots[0]['snapshot-id'])],
    ['another schema', (next) => next['current-schema-id']++],
    ['partitioned in another way', (next) => (next['partition-specs'][0].fields[0].transform = 'hour')],
    ['format version 3', (next) => (next['format-version'] = 3)],
    ['cannot be read', (next) => (next.schemas = [null])],
  ])('stops commits and sweeps by any other change: %s', async (words, alter) => {
    const writer = fixture.writer();
    for (const label of ['a', 'b']) await writer.commit({ add: [label] });
    const prepared = await writer.prepare();
    commitAsAnotherEngine(alter);
    for (const act of [() => writer.table.load(), () => prepared.commit(), () => writer.table.sweep()]) {
      await expect(act()).rejects.toMatchObject({
        code: 'DataDamaged',
        message: expect.stringContaining(words),
      });
    }
  });

  test('can take back its snapshot', async () => {
    await fixture.writer().commit();
    commitAsAnotherEngine((next) => next['last-sequence-number']++);
    expect((await fixture.writer().commit()).version).toBe(2);
    expect(metadata().snapshots.at(-1)['sequence-number']).toBe(3);
  });

  test('can hold a snapshot and its files with a tag', async () => {
    const writer = fixture.writer();
    const { files } = await writer.commit({ add: ['a'] });
    commitAsAnotherEngine((next) => (next.refs.audit = { ...next.refs.main, type: 'tag' }));
    const tagged = manifests()[0]!.manifest_path;
    for (const remove of [['a'], [], [], []]) {
      fixture.clock.advance(10);
      await writer.commit({ remove, keepVersionsMs: 1 });
    }
    await writer.table.sweep();
    expect([fixture.has(files[0]!.path), bytesAt(tagged) !== undefined]).toEqual([true, true]);
    expect([metadata().snapshots.length, metadata()['snapshot-log'].length]).toEqual([3, 2]);
  });
});

describe('metadata', () => {
  test('says what each commit did, with totals', async () => {
    const writer = fixture.writer();
    await writer.commit({ add: ['a', 'b'] });
    await writer.commit({ add: ['ab'], remove: ['a', 'b'], isRewrite: true });
    await writer.commit({ add: ['xyz'], remove: ['ab'] });
    await writer.commit({ remove: ['xyz'], state: '"last"' });
    const keys = [
      'operation',
      'added-records',
      'deleted-records',
      'total-records',
      'total-data-files',
      'total-files-size',
      'geminga.state',
    ];
    expect(
      metadata().snapshots.map(({ summary }: any) => keys.map((key) => summary[key] ?? '-').join(' ')),
    ).toEqual([
      'append 2 - 2 2 26 -',
      'replace 2 2 2 1 14 -',
      'overwrite 3 2 3 1 15 -',
      'delete - 3 0 0 0 "last"',
    ]);
  });

  test('keeps a schema as long as a snapshot has it, and never lets time go back', async () => {
    const writer = fixture.writer();
    const schemaIds = () => metadata().schemas.map((schema: any) => schema['schema-id']);
    await writer.commit({ schema: richSchema(writer.table.abilities) });
    await writer.commit({ schema: richSchema(writer.table.abilities, true) });
    expect([schemaIds(), metadata()['last-column-id']]).toEqual([[1, 2], 200]);
    const futureMs = fixture.clock.now() + 1e9;
    commitAsAnotherEngine((next) => (next['last-updated-ms'] = futureMs));
    fixture.clock.advance(10);
    await writer.commit({ keepVersionsMs: 1 });
    expect([schemaIds(), metadata()['last-updated-ms']]).toEqual([[2], futureMs]);
  });

  test('is not taken for that of a table which was dropped at the same version', async () => {
    const stale = fixture.writer();
    await stale.commit();
    const prepared = await stale.prepare();
    await fixture.writer().table.drop();
    await fixture.writer(undefined, OTHER_ID).commit();
    await expect(prepared.commit()).rejects.toMatchObject({ code: 'AlreadyExists' });
  });
});

describe('manifests', () => {
  test('stay few, and a removal rewrites only its own', async () => {
    const writer = fixture.writer();
    await writer.commit({ add: labels('big', 1100) });
    const big = manifests().map((info) => info.manifest_path);
    for (const label of labels('small', 80)) {
      await writer.commit({ add: [label] });
      expect(manifests().length).toBeLessThanOrEqual(18);
    }
    await writer.commit({ remove: ['big0'] });
    expect(big.map((url) => manifests().some((info) => info.manifest_path === url))).toEqual([false, true]);
    expect((await fixture.load())?.files).toHaveLength(1179);
  });

  test('keep the sequence numbers and statistics of what they carry over', async () => {
    const writer = fixture.writer();
    await writer.commit({ add: ['a', 'bb'], day: -2 });
    await writer.commit({ add: ['ccc'], remove: ['a'] });
    const ids = metadata().snapshots.map((snapshot: any) => snapshot['snapshot-id']);
    const entries = manifests().flatMap((info) =>
      PARTITIONED_ENTRIES.whole.decode(bytesAt(info.manifest_path)),
    );
    expect(
      entries.map((e) => [
        e.status,
        e.snapshot_id,
        e.sequence_number,
        e.data_file.upper_bounds![0]!.value[0],
      ]),
    ).toEqual([
      [DELETED, ids[1], 1, 1],
      [EXISTING, ids[0], 1, 2],
      [ADDED, ids[1], 2, 3],
    ]);
    expect(manifests()[0]).toMatchObject({
      sequence_number: 2,
      min_sequence_number: 1,
      existing_rows_count: 2,
      deleted_rows_count: 1,
    });
    expect(manifests()[0]!.partitions[0]!.lower_bound.readInt32LE()).toBe(-2);
  });

  test.each(['manifest_', 'snap_'])(
    'are damaged if %s* is cut short anywhere, or missing',
    async (prefix) => {
      await fixture.writer().commit({ add: ['a'] });
      const [path, bytes] = [...fixture.store.objects].find(([each]) => each.includes(prefix))!;
      const headerBytes = bytes.indexOf(bytes.subarray(-16)) + 16;
      for (const length of [0, 100, headerBytes, headerBytes + 10, bytes.length - 1, undefined]) {
        if (length === undefined) fixture.store.objects.delete(path);
        else fixture.store.objects.set(path, bytes.subarray(0, length));
        await expect(fixture.load()).rejects.toMatchObject({
          code: 'DataDamaged',
          message: expect.stringContaining(path),
        });
      }
    },
  );

  test('refuse to lose a file that they do not have', async () => {
    const { table } = fixture.writer();
    const { files, schema } = await fixture.writer().commit({ add: ['a'] });
    await fixture.writer().commit({ remove: ['a'] });
    const change = { schema, state: '0', added: [], removed: files, isRewrite: false, keepVersionsMs: 0 };
    await expect(table.draft(await table.load()).commit(change)).rejects.toMatchObject({
      code: 'InvalidArgument',
    });
  });
});

describe('bounds', () => {
  const decimal: ColumnType = { kind: 'decimal', precision: 38, scale: 0 };

  test.each<[ColumnType, Cell, string]>([
    [{ kind: 'boolean' }, true, '01'],
    [{ kind: 'long' }, -(2n ** 63n), '0000000000000080'],
    [decimal, 0n, '00'],
    [decimal, 127n, '7f'],
    [decimal, 128n, '0080'],
    [decimal, -128n, '80'],
    [decimal, -129n, 'ff7f'],
  ])('of %j: %s is %s', (type, value, hex) => expect(encodeBound(type, value).toString('hex')).toBe(hex));

  test('take in both zeros, and say nothing of NaN where there are none', () => {
    const counts = { byteCount: 1, valueCount: 1, nullCount: 0 };
    const stats = [
      { fieldId: 1, ...counts, bounds: { lower: 0, upper: -0 } },
      { fieldId: 2, ...counts },
    ];
    const metrics = metricsOf(stats, new Map([1, 2].map((id) => [id, { kind: 'double' }])));
    expect(
      [metrics.lower_bounds, metrics.upper_bounds].map((each) => each![0]!.value.readDoubleLE()),
    ).toEqual([-0, 0]);
    expect(metrics.nan_value_counts).toEqual([{ key: 1, value: 0 }]);
  });
});
