import { SimulatedDisk } from '@geminga/runtime/testing';
import { RecordKind, type MetadataStore } from '../src/index.ts';
import { contents, openStore, put, write } from './support.ts';

const pets = new RecordKind<{ name: string }>('pets', 2);

let store: MetadataStore;
beforeEach(async () => {
  store = await openStore(new SimulatedDisk());
});

test('a record is JSON with its format version, under its kind', async () => {
  const { revision } = await write(store, pets.put('a/b', { name: 'Zoë' }));
  expect(await contents(store)).toEqual({ '/pets/a/b': '{"format":2,"name":"Zoë"}' });
  expect(await pets.get(store, 'a/b')).toEqual({
    value: { name: 'Zoë' },
    revision,
    createRevision: revision,
  });
  await write(store, pets.delete('a/b'));
  expect(await pets.get(store, 'a/b')).toBeUndefined();
});

test('a kind lists its own records by id', async () => {
  const { revision } = await write(
    store,
    pets.put('2', { name: 'b' }),
    pets.put('1', { name: 'a' }),
    put('/petshops/1'),
  );
  expect([...(await pets.list(store))]).toEqual([
    ['1', { value: { name: 'a' }, revision, createRevision: revision }],
    ['2', { value: { name: 'b' }, revision, createRevision: revision }],
  ]);
});

test('a write can depend on the revision that was read', async () => {
  const rename = (revision: number, name: string) =>
    store.transact([pets.at('1', revision)], [pets.put('1', { name })]);
  const created = await rename(0, 'a');
  expect((await rename(0, 'b')).applied).toBe(false);
  expect((await rename(created.revision, 'c')).applied).toBe(true);
  expect((await pets.get(store, '1'))?.value).toEqual({ name: 'c' });
});

test('an older format is read, and a newer one is refused by name', async () => {
  await write(store, put('/pets/old', '{"format":1,"name":"a"}'), put('/pets/new', '{"format":3}'));
  expect((await pets.get(store, 'old'))?.value).toEqual({ name: 'a' });
  await expect(pets.get(store, 'new')).rejects.toMatchObject({
    code: 'UnsupportedFormat',
    message: expect.stringContaining('/pets/new has format version 3'),
  });
});

test.each(['', '{"format":', 'null', '7', '"text"', '[]', '{}', '{"format":"1"}'])(
  '%j is damage',
  async (json) => {
    await write(store, put('/pets/1', json));
    const damage = { code: 'DataDamaged', message: expect.stringContaining('/pets/1') };
    await expect(pets.get(store, '1')).rejects.toMatchObject(damage);
    await expect(pets.list(store)).rejects.toMatchObject(damage);
  },
);
