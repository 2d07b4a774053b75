import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jest } from '@jest/globals';
import { DirectoryLockedError, nodeDisk, type DiskFile } from '../src/index.ts';
import { SimulatedDisk } from '../src/testing/index.ts';

let root: string;
beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), 'geminga-disk-'));
});
afterEach(async () => {
  jest.restoreAllMocks();
  await rm(root, { recursive: true });
});

async function contents(file: DiskFile) {
  const bytes = Buffer.alloc(await file.size());
  await file.read(bytes, 0);
  return bytes.toString();
}

// The simulation is worth something only while it agrees with the real thing.
describe.each([
  ['nodeDisk', () => nodeDisk],
  ['SimulatedDisk', () => new SimulatedDisk()],
])('%s', (_, makeDisk) => {
  test.each([false, true])('writes, reads and resizes a file (syncWrites: %s)', async (syncWrites) => {
    const disk = makeDisk();
    await disk.makeDirectory(root);
    const file = await disk.open(join(root, 'a'), { create: true, syncWrites });
    await file.write([Buffer.from('ab'), Buffer.alloc(0), Buffer.from('cd')], 2);
    await file.write([], 50);
    await file.sync();
    expect(await contents(file)).toBe('\0\0abcd');
    expect(await file.read(Buffer.alloc(10), 4)).toBe(2);
    expect(await file.read(Buffer.alloc(10), 99)).toBe(0);
    await file.truncate(3);
    await file.truncate(5);
    await file.close();
    await expect(file.size()).rejects.toMatchObject({ code: 'EBADF' });

    const again = await disk.open(join(root, 'a'), { create: true });
    expect(await contents(again)).toBe('\0\0a\0\0');
    await again.close();
  });

  test('makes directories, and lists, replaces and removes files', async () => {
    const disk = makeDisk();
    const directory = join(root, 'x', 'y');
    await disk.makeDirectory(directory);
    await disk.makeDirectory(directory);
    expect(await disk.list(root)).toEqual(['x']);
    for (const name of ['a', 'b', 'c']) {
      const file = await disk.open(join(directory, name), { create: true });
      await file.write([Buffer.from(name)], 0);
      await file.close();
    }
    await disk.rename(join(directory, 'a'), join(directory, 'b'));
    await disk.remove(join(directory, 'c'));
    await disk.syncDirectory(directory);
    expect(await disk.list(directory)).toEqual(['b']);
    const file = await disk.open(join(directory, 'b'));
    expect(await contents(file)).toBe('a');
    await file.close();

    const { freeBytes, totalBytes } = await disk.space(directory);
    expect(freeBytes).toBeGreaterThan(0);
    expect(freeBytes).toBeLessThan(totalBytes);
  });

  test('says ENOENT of what is missing', async () => {
    const disk = makeDisk();
    await disk.makeDirectory(root);
    const missing = join(root, 'missing');
    for (const call of ['open', 'list', 'remove', 'syncDirectory', 'space', 'lock'] as const) {
      await expect(disk[call](missing)).rejects.toMatchObject({ code: 'ENOENT' });
    }
  });

  test('gives a directory to one holder at a time', async () => {
    const disk = makeDisk();
    await disk.makeDirectory(root);
    const lock = await disk.lock(root);
    await expect(disk.lock(root)).rejects.toThrow(DirectoryLockedError);
    await expect(disk.lock(root)).rejects.toThrow(root);
    await lock.release();
    await (await disk.lock(root)).release();
    expect(await disk.list(root)).toEqual(['LOCK']);
  });
});

describe('nodeDisk', () => {
  async function handlePrototype() {
    const handle = await open(root);
    await handle.close();
    return Object.getPrototypeOf(handle);
  }

  test('writes many buffers in one call', async () => {
    const writev = jest.spyOn(await handlePrototype(), 'writev');
    const file = await nodeDisk.open(join(root, 'a'), { create: true });
    await file.write(Array(3000).fill(Buffer.from('xy')), 0);
    expect(await contents(file)).toBe('xy'.repeat(3000));
    expect(writev).toHaveBeenCalledTimes(1);
    await file.close();
  });

  test('finishes short writes', async () => {
    const prototype = await handlePrototype();
    const { writev } = prototype;
    jest.spyOn(prototype, 'writev').mockImplementation(function (this: unknown, buffers, position) {
      return writev.call(this, [Buffer.concat(buffers as Buffer[]).subarray(0, 3)], position);
    });
    const file = await nodeDisk.open(join(root, 'a'), { create: true });
    await file.write([Buffer.from('abc'), Buffer.from('d'), Buffer.from('efghijk')], 1);
    expect(await contents(file)).toBe('\0abcdefghijk');
    await file.close();
  });

  test('shares its lock with other processes, and SIGKILL frees it', async () => {
    const takeLock = `require('fs-native-extensions').tryLock(fs.openSync(process.argv[1], 'a'))`;
    const cwd = fileURLToPath(new URL('..', import.meta.url));
    const run = (script: string) => ['-e', script, join(root, 'LOCK')];

    const holder = spawn(process.execPath, run(`console.log(${takeLock}); process.stdin.resume()`), { cwd });
    await once(holder.stdout, 'data');
    await expect(nodeDisk.lock(root)).rejects.toThrow(DirectoryLockedError);
    holder.kill('SIGKILL');
    await once(holder, 'exit');

    const lock = await nodeDisk.lock(root);
    expect(spawnSync(process.execPath, run(`process.exit(${takeLock} ? 0 : 7)`), { cwd }).status).toBe(7);
    await lock.release();
  });
});
