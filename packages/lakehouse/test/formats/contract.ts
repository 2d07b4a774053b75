import { TABLE_FORMAT_VERSION } from '../../src/formats/api.ts';
import type { Abilities, ColumnType, Field, TableSchema } from '../../src/schema.ts';
import { SYSTEM_SCHEMA } from '../../src/system-columns.ts';
import type { MemoryStore } from '../support/stores.ts';
import { describeCosts } from './contract-costs.ts';
import { describeFaults } from './contract-faults.ts';
import { DAY, Fixture, labelsOf, type Open, OTHER_ID, plain } from './fixture.ts';

/** `markAsNewer` makes a table look as if a later release had written it. */
export function describeTableContract(name: string, open: Open, markAsNewer = raiseFormatVersion): void {
  describe(`${name} as a Table`, () => {
    describe.each([true, false])('with isPartitioned %s', (isPartitioned) => {
      describeVersions(() => new Fixture(open, isPartitioned), isPartitioned);
    });
    describeSweeping(() => new Fixture(open));
    describeOwnership(() => new Fixture(open), markAsNewer);
    describeFaults(() => new Fixture(open));
    describeCosts(() => new Fixture(open));
  });
}

/** Wherever `geminga.format-version`, or a name much like it, is followed by its value as text. */
function raiseFormatVersion(store: MemoryStore): void {
  const pattern = new RegExp(`(geminga\\W*format[._-]?version\\W+)${TABLE_FORMAT_VERSION}`, 'gi');
  for (const [path, bytes] of store.objects) {
    const text = bytes.toString('latin1').replace(pattern, (_, key) => key + (TABLE_FORMAT_VERSION + 1));
    store.objects.set(path, Buffer.from(text, 'latin1'));
  }
}

/** Every kind that the format has. The evolved one has more fields at every depth, and wider ones if it can. */
export function richSchema(abilities: Abilities, isEvolved = false): TableSchema {
  const field = (id: number, name: string, type: ColumnType): Field => ({ id, name, type });
  const later = (id: number): Field[] =>
    isEvolved ? [{ ...field(id, 'later', { kind: 'string' }), source: 'LATER' }] : [];
  const struct = (id: number): ColumnType => ({
    kind: 'struct',
    fields: [{ ...field(id, 'x', { kind: 'int' }), source: 'x "é\\ \n' }, ...later(id + 100)],
  });
  const isWide = isEvolved && abilities.widens;
  const kinds = [
    ...(['boolean', 'int', 'long', 'float', 'double', 'string', 'binary', 'date', 'timestamp'] as const),
    ...(abilities.hasTime ? (['time'] as const) : []),
    ...(abilities.hasLocalTimestamp ? (['local_timestamp'] as const) : []),
  ];
  const lists: ColumnType = { kind: 'list', element: field(58, 'element', { kind: 'long' }) };
  const fields = [
    ...kinds.map((kind, index) => field(30 + index, `a_${kind}`, { kind })),
    field(45, 'count', { kind: isWide ? 'long' : 'int' }),
    field(46, 'price', { kind: 'decimal', precision: isWide ? 20 : 9, scale: 2 }),
    { ...field(47, 'nested', struct(48)), source: 'nested.value' },
    field(49, 'items', { kind: 'list', element: field(50, 'element', struct(51)) }),
    field(52, 'byName', {
      kind: 'map',
      key: field(53, 'key', { kind: 'string' }),
      value: field(54, 'value', struct(55)),
    }),
    field(56, 'matrix', { kind: 'list', element: field(57, 'element', lists) }),
  ];
  return { fields: [...SYSTEM_SCHEMA.fields, ...fields, ...later(200)] };
}

function describeVersions(start: () => Fixture, isPartitioned: boolean): void {
  test('is undefined before the first commit, and loading never writes', async () => {
    const fixture = start();
    const operations = new Set<string>();
    const reader = fixture.writer(({ operation }) => operations.add(operation)).table;
    expect(await reader.load()).toBeUndefined();
    await fixture.writer().commit({ add: ['a'] });
    expect((await reader.load())?.version).toBe(1);
    expect([...operations].filter((each) => each !== 'read' && each !== 'list')).toEqual([]);
  });

  test('gives back schema, state and files exactly, to every instance', async () => {
    const fixture = start();
    const writer = fixture.writer();
    const follower = fixture.writer().table;
    const first = richSchema(writer.table.abilities);
    const evolved = richSchema(writer.table.abilities, true);
    const state = '{ "big": 9007199254740993,\n "text": "é😀\\u0000\\"=#" }';
    const steps = [
      { schema: first, state: '{}', live: [] },
      { schema: first, state, add: ['a', 'b-0'], live: ['a', 'b-0'] },
      { schema: evolved, state: '[]', add: ['-'.repeat(64)], day: -1, live: ['-'.repeat(64), 'a', 'b-0'] },
      { schema: evolved, state, remove: ['-'.repeat(64)], live: ['a', 'b-0'] },
      { schema: evolved, state, add: ['ab-0'], remove: ['a', 'b-0'], isRewrite: true, live: ['ab-0'] },
      { schema: evolved, state: 'null', remove: ['ab-0'], live: [] },
    ];
    for (const [index, { live, ...step }] of steps.entries()) {
      const prepared = await writer.prepare(step);
      const made = plain(await prepared.commit())!;
      expect([made.version, made.schema, made.state]).toEqual([index + 1, step.schema, step.state]);
      expect(labelsOf(made)).toEqual(live);
      for (const { path, label, rowCount, byteCount } of prepared.added) {
        const day = isPartitioned ? (step.day ?? DAY) : undefined;
        expect(made.files).toContainEqual({ path, label, day, rowCount, byteCount });
      }
      for (const table of [writer.table, follower, fixture.writer().table]) {
        expect(plain(await table.load())).toEqual(made);
      }
    }
  });

  test('leaves a snapshot as it was when later ones are made', async () => {
    const writer = start().writer();
    const first = await writer.commit({ add: ['a'] });
    await writer.commit({ add: ['b'], remove: ['a'] });
    expect([first.version, labelsOf(first)]).toEqual([1, ['a']]);
  });

  test('gives a new path each time', () => {
    const { table } = start().writer();
    const day = isPartitioned ? DAY : undefined;
    const drafts = [table.draft(undefined), table.draft(undefined)];
    const paths = [...drafts, ...drafts].map((draft) => draft.pathOf('a', day));
    expect(new Set(paths).size).toBe(4);
    for (const path of paths) expect(path).toMatch(/^[\w.=/-]+\.parquet$/);
  });

  test.each([0, 2])('lets one of racing drafts follow version %d, and fences the others', async (version) => {
    const fixture = start();
    for (let count = 0; count < version; count++) await fixture.writer().commit();
    const drafts = await Promise.all(
      ['a', 'b', 'c'].map((label) => fixture.writer().prepare({ add: [label] })),
    );
    const results = await Promise.allSettled(drafts.map((draft) => draft.commit()));
    const codes = results.flatMap((result) => (result.status === 'rejected' ? [result.reason.code] : []));
    expect(codes).toEqual(['Fenced', 'Fenced']);
    const winner = results.find((result) => result.status === 'fulfilled')!.value;
    expect(plain(await fixture.load())).toEqual(plain(winner));
    await fixture.writer().table.sweep();
    expect(drafts.map(({ added }) => fixture.has(added[0]!.path))).toEqual(
      results.map(({ status }) => status === 'fulfilled'),
    );
  });

  test('fences the second of two drafts of one instance, even if they change the same', async () => {
    const writer = start().writer();
    await writer.commit();
    const [first, second] = [await writer.prepare(), await writer.prepare()];
    await first.commit();
    await expect(second.commit()).rejects.toMatchObject({ code: 'Fenced' });
    expect((await writer.commit()).version).toBe(3);
  });
}

function describeSweeping(start: () => Fixture): void {
  test('sweeps orphans, but not the files of a draft that can still commit, nor what it does not know', async () => {
    const fixture = start();
    const writer = fixture.writer();
    const first = await writer.prepare({ add: ['a'] });
    const lost = await fixture.writer().prepare({ add: ['lost'] });
    await writer.table.sweep();
    await first.commit();
    const pending = await fixture.writer().prepare({ add: ['pending'] });
    const strangers = ['notes.txt', first.added[0]!.path.replace(/[^/]+$/, 'part-00000.parquet')];
    for (const path of strangers) await fixture.store.write(path, Buffer.from('mine'));
    await writer.table.sweep();
    expect(fixture.has(lost.added[0]!.path)).toBe(false);
    const kept = [...strangers, first.added[0]!.path, pending.added[0]!.path];
    expect(kept.filter((path) => !fixture.has(path))).toEqual([]);
    expect(labelsOf(await pending.commit())).toEqual(['a', 'pending']);
  });

  test('sweeps nothing that others have committed since it last loaded', async () => {
    const fixture = start();
    const stale = fixture.writer();
    await stale.commit({ add: ['a'] });
    const { files } = await fixture.writer().commit({ add: ['b'] });
    await stale.table.sweep();
    expect(files.filter(({ path }) => fixture.has(path))).toHaveLength(2);
  });

  test.each(['one instance', 'new instances'])(
    'keeps removed files as long as asked, with %s',
    async (kind) => {
      const fixture = start();
      const one = fixture.writer();
      const writer = () => (kind === 'one instance' ? one : fixture.writer());
      const keep = { keepVersionsMs: 60_000 };
      const first = await writer().commit({ add: ['a', 'b'], ...keep });
      const { path } = first.files.find((file) => file.label === 'a')!;
      expect(first.holdsRemovedFiles).toBe(false);
      // What counts is when a version was replaced, not when it was made.
      fixture.clock.advance(600_000);
      expect((await writer().commit({ remove: ['a'], ...keep })).holdsRemovedFiles).toBe(true);
      for (const [waitMs, isHeld] of [
        [59_000, true],
        [2000, false],
      ] as const) {
        fixture.clock.advance(waitMs);
        await writer().commit(keep);
        await writer().table.sweep();
        const found = await fixture.load();
        expect([fixture.has(path), found?.holdsRemovedFiles]).toEqual([isHeld, isHeld]);
        expect(found?.files.map((file) => [file.label, fixture.has(file.path)])).toEqual([['b', true]]);
      }
    },
  );
}

function describeOwnership(start: () => Fixture, markAsNewer: (store: MemoryStore) => void): void {
  test('neither loads, changes nor drops a table that has another id', async () => {
    const fixture = start();
    const stranger = fixture.writer(undefined, OTHER_ID);
    const early = await stranger.prepare();
    const made = await fixture.writer().commit({ add: ['a'] });
    await fixture.writer().prepare({ add: ['pending'] });
    const before = new Map(fixture.store.objects);
    await expect(stranger.table.load()).rejects.toMatchObject({ name: 'GemingaError' });
    await Promise.allSettled([stranger.table.sweep()]);
    await Promise.allSettled([stranger.table.drop()]);
    expect(fixture.store.objects).toEqual(before);
    await expect(early.commit()).rejects.toMatchObject({ name: 'GemingaError' });
    expect(plain(await fixture.load())).toEqual(plain(made));
  });

  test('refuses what a later release wrote', async () => {
    const fixture = start();
    await fixture.writer().commit({ add: ['a'] });
    await fixture.writer().prepare({ add: ['pending'] });
    markAsNewer(fixture.store);
    const before = new Map(fixture.store.objects);
    await expect(fixture.load()).rejects.toMatchObject({
      code: 'UnsupportedFormat',
      message: expect.stringContaining(`has format version ${TABLE_FORMAT_VERSION + 1}`),
    });
    await Promise.allSettled([fixture.writer().table.sweep()]);
    expect(fixture.store.objects).toEqual(before);
  });

  test('drops everything, again and again, and all instances see that', async () => {
    const fixture = start();
    const [writer, other] = [fixture.writer(), fixture.writer()];
    await writer.commit({ add: ['a'] });
    await writer.commit({ add: ['b'] });
    await fixture.store.write('notes.txt', Buffer.from('mine'));
    const late = await other.prepare();
    await writer.table.drop();
    await writer.table.drop();
    expect([...fixture.store.objects.keys()]).toEqual([]);
    await expect(late.commit()).rejects.toMatchObject({ name: 'GemingaError' });
    for (const { table } of [writer, other, fixture.writer()]) expect(await table.load()).toBeUndefined();
  });

  test('drops a table that is not sound', async () => {
    const fixture = start();
    await fixture.writer().commit({ add: ['a'] });
    for (const path of fixture.store.objects.keys()) fixture.store.objects.set(path, Buffer.from('{"torn'));
    await expect(fixture.load()).rejects.toMatchObject({ code: 'DataDamaged' });
    await fixture.writer().table.drop();
    expect([...fixture.store.objects.keys()]).toEqual([]);
  });
}
