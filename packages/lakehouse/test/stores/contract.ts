import { createHash } from 'node:crypto';
import type { ObjectStore } from '../../src/stores/api.ts';
import { objectsIn, pathsIn } from '../support/stores.ts';

/** Opens the store in a directory. Those of one name are the same place. */
export type Open = (name: string) => ObjectStore | Promise<ObjectStore>;

export const bytesOf = (text: string) => Buffer.from(text);

export function noise(seed: string, byteCount: number): Buffer {
  return createHash('shake256', { outputLength: byteCount }).update(seed).digest();
}

export function failure(code: string, message: RegExp | string = '') {
  return { code, message: expect.stringMatching(message) };
}

/** What `ObjectStore` promises. */
export function storeContract(open: Open): void {
  let count = 0;
  let name: string;
  let store: ObjectStore;
  const textAt = async (path: string) => (await store.read(path)).toString();

  beforeEach(async () => {
    name = `table-${++count}`;
    store = await open(name);
  });

  test('reads what was last written', async () => {
    await store.write('data/day=1/a.parquet', bytesOf('the first'));
    await store.write('data/day=1/a.parquet', bytesOf('second'));
    await store.write('empty', new Uint8Array(0));
    await store.write('view', new Uint8Array([1, 2, 3, 4]).subarray(1, 3));
    expect(await textAt('data/day=1/a.parquet')).toBe('second');
    expect(await textAt('empty')).toBe('');
    expect([...(await store.read('view'))]).toEqual([2, 3]);
  });

  test('reads exactly a range, or fails', async () => {
    const bytes = noise('range', 5_000_000);
    await store.write('big', bytes);
    expect((await store.read('big')).equals(bytes)).toBe(true);
    const size = bytes.length;
    for (const [start, end] of [
      [0, 1],
      [4_000_000, 4_300_000],
      [size - 8, size],
      [0, 0],
      [7, 7],
      [size, size],
    ]) {
      expect((await store.read('big', { start: start!, end: end! })).equals(bytes.subarray(start, end))).toBe(
        true,
      );
    }
    for (const start of [size - 1, size, size + 5, size + 10]) {
      await expect(store.read('big', { start, end: size + 10 })).rejects.toMatchObject(
        failure('DataDamaged'),
      );
    }
    await expect(store.read('big', { start: 2, end: 1 })).rejects.toMatchObject(failure('InvalidArgument'));
  });

  test('names the object that is not there', async () => {
    const missing = failure('NotFound', `${name}/metadata/v1.json`);
    await expect(store.read('metadata/v1.json')).rejects.toMatchObject(missing);
    await expect(store.read('metadata/v1.json', { start: 0, end: 0 })).rejects.toMatchObject(missing);
  });

  test('creates once, and knows its own bytes', async () => {
    expect(await store.create('log/1.json', bytesOf('mine'))).toBe(true);
    expect(await store.create('log/1.json', bytesOf('your'))).toBe(false);
    expect(await store.create('log/1.json', bytesOf('mine'))).toBe(true);
    expect(await store.create('log/empty', bytesOf(''))).toBe(true);
    expect(await textAt('log/1.json')).toBe('mine');
    expect(await pathsIn(store)).toEqual(['log/1.json', 'log/empty']);
    await store.delete(['log/1.json']);
    expect(await store.create('log/1.json', bytesOf('your'))).toBe(true);
  });

  test('lets one of several creators win', async () => {
    const rivals = await Promise.all([name, name, name].map(async (same) => open(same)));
    const won = await Promise.all(rivals.map((rival, index) => rival.create('log/1', bytesOf(`${index}`))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await textAt('log/1')).toBe(`${won.indexOf(true)}`);
    expect(await pathsIn(store)).toEqual(['log/1']);
  });

  test('lists a directory at every depth, and nothing beside it', async () => {
    const paths = ['.hidden/x', 'data/a', 'data/day=1/deep/b', 'database'];
    for (const path of paths) await store.write(path, bytesOf(path));
    await (await open(`${name}-neighbour`)).write('data/c', bytesOf('c'));
    expect(await pathsIn(store)).toEqual(paths);
    expect(await pathsIn(store, 'data/')).toEqual(['data/a', 'data/day=1/deep/b']);
    expect(await objectsIn(store, 'data/day=1/')).toEqual([{ path: 'data/day=1/deep/b', byteCount: 17 }]);
    expect(await pathsIn(store, 'nothing/')).toEqual([]);
  });

  test('deletes what is there, and passes over the rest', async () => {
    for (const path of ['a/b/c', 'a/d', 'e']) await store.write(path, bytesOf(path));
    await store.delete([]);
    await store.delete(['a/b/c', 'never/was', 'e']);
    expect(await pathsIn(store)).toEqual(['a/d']);
    await store.delete(['a/d', 'e']);
    expect(await pathsIn(store)).toEqual([]);
  });

  test('takes odd names as they are', async () => {
    store = await open('my tablé 100% a%20b+c&d');
    const path = "left by+another & co's 5%/ü.crc";
    expect(await store.create(path, bytesOf('odd'))).toBe(true);
    expect(store.url).toMatch(/\/my tablé 100% a%20b\+c&d$/);
    expect(await pathsIn(store)).toEqual([path]);
    expect(await textAt(path)).toBe('odd');
    await store.delete([path]);
    expect(await pathsIn(store)).toEqual([]);
  });

  test('refuses a path that leads out of it', async () => {
    const refused = failure('InvalidArgument');
    for (const path of ['../other/x', 'a/../../x', '/x', '', '.', 'a\0']) {
      await expect(store.read(path)).rejects.toMatchObject(refused);
      await expect(store.write(path, bytesOf('x'))).rejects.toMatchObject(refused);
      await expect(store.create(path, bytesOf('x'))).rejects.toMatchObject(refused);
      await expect(store.delete([path])).rejects.toMatchObject(refused);
    }
    await expect(pathsIn(store, '../')).rejects.toMatchObject(refused);
    await expect(pathsIn(store, 'data')).rejects.toMatchObject(refused);
  });
}

export async function expectAllToFail(store: ObjectStore, expected: object): Promise<void> {
  const calls = [
    store.read('a'),
    store.write('a', bytesOf('a')),
    store.create('a', bytesOf('a')),
    pathsIn(store),
    store.delete(['a']),
  ];
  const errors = await Promise.all(calls.map((call) => call.catch((error) => error)));
  expect(errors.map((error) => ({ code: error?.code, message: error?.message }))).toEqual(
    calls.map(() => expected),
  );
}
