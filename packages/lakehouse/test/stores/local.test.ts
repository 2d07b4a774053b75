import { existsSync } from 'node:fs';
import { mkdir, open, readdir, symlink, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { jest } from '@jest/globals';
import { LocalStore } from '../../src/stores/local.ts';
import { locationUnder } from '../../src/stores/location.ts';
import { openStore } from '../../src/stores/open.ts';
import { temporaryName } from '../../src/stores/temporary.ts';
import { MemoryStore, pathsIn, temporaryStore } from '../support/stores.ts';
import { bytesOf, expectAllToFail, failure, storeContract } from './contract.ts';

describe('the memory store of the tests', () => {
  const stores: Record<string, MemoryStore> = {};
  storeContract((name) => (stores[name] ??= new MemoryStore(`memory://${name}`)));
});

describe('a local store', () => {
  const parent = pathToFileURL(temporaryStore().directory).href;
  storeContract((name) => openStore(locationUnder(parent, name)));

  test('syncs the file before it has its name, and then every directory on the way to it', async () => {
    const store = temporaryStore('new/table');
    const handle = await open(new URL(import.meta.url));
    await handle.close();
    const wasNamed: boolean[] = [];
    const sync = jest.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(() => {
      wasNamed.push(existsSync(join(store.directory, 'log/1')));
      return Promise.resolve();
    });
    await store.create('log/1', bytesOf('1')).finally(() => sync.mockRestore());
    expect(wasNamed).toEqual([false, true, true, true, true]);
  });

  test("starts anew after a file's sync fails, and trusts nothing after a directory's", async () => {
    const store = temporaryStore();
    const handle = await open(new URL(import.meta.url));
    await handle.close();
    const sync = jest.spyOn(Object.getPrototypeOf(handle), 'sync');
    const refusal = { code: 'Unavailable', message: expect.stringContaining('EIO') };
    try {
      sync.mockRejectedValueOnce(new Error('EIO'));
      await expect(store.create('log/1', bytesOf('1'))).rejects.toMatchObject(refusal);
      expect(await pathsIn(store)).toEqual([]);
      sync.mockResolvedValueOnce(undefined).mockRejectedValueOnce(new Error('EIO'));
      await expect(store.create('log/1', bytesOf('1'))).rejects.toMatchObject(refusal);
    } finally {
      sync.mockRestore();
    }
    const again = new LocalStore(store.directory);
    await expect(again.create('log/1', bytesOf('1'))).rejects.toMatchObject(refusal);
    await expect(again.read('log/1')).rejects.toMatchObject(refusal);
    await expect(pathsIn(again)).rejects.toMatchObject(refusal);
  });

  test('leaves no directory of its own when all is deleted', async () => {
    const store = temporaryStore();
    await store.write('data/day=1/a', bytesOf('a'));
    await store.write('data/day=2/b', bytesOf('b'));
    await store.delete(['data/day=1/a']);
    expect(await readdir(join(store.directory, 'data'))).toEqual(['day=2']);
    await store.delete(['data/day=2/b']);
    expect(await readdir(dirname(store.directory))).toEqual([]);
  });

  test('writes while others empty and remove the same directories', async () => {
    const store = temporaryStore();
    const churn = async (path: string) => {
      for (let round = 0; round < 25; round++) {
        await store.write(path, bytesOf(path));
        expect((await store.read(path)).toString()).toBe(path);
        await store.delete([path]);
      }
    };
    await Promise.all(['a/b/1', 'a/b/2', 'a/c/3'].map(churn));
    expect(await pathsIn(store)).toEqual([]);
  });

  test('removes the temporary files of a crash, but not those that may be in use', async () => {
    const { directory } = temporaryStore();
    const [old, fresh] = [temporaryName(), temporaryName()];
    await mkdir(directory);
    for (const name of [old, fresh, '.theirs.tmp']) await writeFile(join(directory, name), 'half');
    for (const name of [old, '.theirs.tmp']) await utimes(join(directory, name), 0, 0);
    const store = new LocalStore(directory);
    await store.write('a', bytesOf('a'));
    expect(await pathsIn(store)).toEqual([fresh, '.theirs.tmp', 'a']);
  });

  test('empties itself without following a link', async () => {
    const [store, other] = [temporaryStore(), temporaryStore()];
    await other.write('kept', bytesOf('kept'));
    await store.write('a', bytesOf('a'));
    await symlink(other.directory, join(store.directory, 'link'));
    await store.delete(await pathsIn(store));
    expect(existsSync(store.directory)).toBe(false);
    expect(await pathsIn(other)).toEqual(['kept']);
  });

  test('says so when its directory is a file', async () => {
    const store = temporaryStore();
    await writeFile(store.directory, '');
    await expectAllToFail(store, failure('InvalidArgument', /not a directory|file already exists/));
  });
});
