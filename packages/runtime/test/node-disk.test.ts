import { randomBytes } from 'node:crypto';
import blocking, { constants } from 'node:fs';
import { mkdtemp, open, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { nodeDisk } from '../src/index.ts';

const MIB = 1024 * 1024;

let path, file, handlePrototype;
beforeEach(async () => {
  path = join(await mkdtemp(join(tmpdir(), 'geminga-direct-')), 'file');
  file = await nodeDisk.open(path, { create: true, syncWrites: true });
  const handle = await open(path);
  handlePrototype = Object.getPrototypeOf(handle);
  await handle.close();
});
afterEach(async () => {
  jest.restoreAllMocks();
  await file.close();
  await rm(join(path, '..'), { recursive: true });
});

test('large writes replace what readers had cached, beside small writes and writes to other files', async () => {
  const other = await nodeDisk.open(`${path}-other`, { create: true, syncWrites: true });
  for (let round = 0; round < 5; round++) {
    const [head, a, b, tail, elsewhere] = [4096, MIB + 100, MIB - 100, MIB, MIB].map((size) =>
      randomBytes(size),
    );
    await Promise.all([
      file.write([a, b], 4096),
      file.write([head], 0),
      file.write([tail], 4096 + 2 * MIB),
      other.write([elsewhere!], 0),
      readFile(path),
    ]);
    expect((await readFile(path)).equals(Buffer.concat([head!, a!, b!, tail!]))).toBe(true);
    expect((await readFile(`${path}-other`)).equals(elsewhere!)).toBe(true);
  }
  await other.close();
});

test.each([
  ['refuses', () => Promise.reject(Object.assign(new Error('refused'), { code: 'EINVAL' }))],
  ['takes none of', () => Promise.resolve({ bytesWritten: 0 })],
])('where the file system %s a direct write, it is made in the ordinary way', async (_, answer) => {
  jest.spyOn(handlePrototype, 'write').mockImplementation(answer);
  const bytes = randomBytes(MIB);
  await file.write([bytes], 0);
  expect((await readFile(path)).equals(bytes)).toBe(true);
});

test('a write that fails is not tried again in the other way', async () => {
  const failure = Object.assign(new Error('broken'), { code: 'EIO' });
  const spies = ['write', 'writev'].map((method) =>
    jest.spyOn(handlePrototype, method).mockRejectedValue(failure),
  );
  await expect(file.write([randomBytes(MIB)], 0)).rejects.toBe(failure);
  expect(spies.flatMap((spy) => spy.mock.calls)).toHaveLength(1);
});

// SIGKILL spares the page cache, so no test of a real process would notice that a write was not synced.
test.each([4096, 8192, MIB])(
  'a synced write of %i bytes goes to a descriptor that the kernel syncs',
  async (bytes) => {
    // A quick write, after which a small one is made on the event loop.
    jest.spyOn(performance, 'now').mockReturnValue(0);
    await file.write([randomBytes(4096)], 0);
    const spies = ['write', 'writev'].map((method) => jest.spyOn(handlePrototype, method));
    const inline = jest.spyOn(blocking, 'writevSync');
    await file.write([randomBytes(bytes)], 0);
    const handles = spies.flatMap((spy) => spy.mock.contexts) as { fd }[];
    handles.push(...inline.mock.calls.map(([fd]) => ({ fd })));
    expect(inline).toHaveBeenCalledTimes(bytes === 4096 ? 1 : 0);
    expect(handles).not.toEqual([]);
    for (const { fd } of handles) {
      const [, flags] = /flags:\s+(\d+)/.exec(await readFile(`/proc/self/fdinfo/${fd}`, 'utf8'))!;
      expect(parseInt(flags!, 8) & constants.O_DSYNC).toBe(constants.O_DSYNC);
    }
  },
);

test('a small write waits for a direct one', async () => {
  const events: string[] = [];
  const pretend = (name) => async (data, _, length) => {
    events.push(`${name} starts`);
    await new Promise((resolve) => setImmediate(resolve));
    events.push(`${name} ends`);
    return { bytesWritten: length ?? data[0].length };
  };
  jest.spyOn(handlePrototype, 'write').mockImplementation(pretend('direct'));
  jest.spyOn(handlePrototype, 'writev').mockImplementation(pretend('ordinary'));
  await Promise.all([file.write([randomBytes(MIB)], 4096), file.write([randomBytes(4096)], 0)]);
  // A file system without direct I/O makes both in the ordinary way, and they may overlap.
  const expected = ['direct starts', 'direct ends', 'ordinary starts', 'ordinary ends'];
  const withoutDirect = ['ordinary starts', 'ordinary starts', 'ordinary ends', 'ordinary ends'];
  const probe = await open(path, constants.O_WRONLY | constants.O_DIRECT).catch(() => undefined);
  await probe?.close();
  expect(events).toEqual(probe ? expected : withoutDirect);
});

test('syncing a file or a directory reaches the kernel, and its failure reaches the caller', async () => {
  jest.spyOn(handlePrototype, 'datasync').mockRejectedValue(new Error('fdatasync failed'));
  jest.spyOn(handlePrototype, 'sync').mockRejectedValue(new Error('fsync failed'));
  await expect(file.sync()).rejects.toThrow('fdatasync failed');
  await expect(nodeDisk.syncDirectory(join(path, '..'))).rejects.toThrow('fsync failed');
});

test('a directory whose sync failed is not there to be taken for durable', async () => {
  const sync = jest.spyOn(handlePrototype, 'sync').mockRejectedValueOnce(new Error('fsync failed'));
  await expect(nodeDisk.makeDirectory(`${path}-a/b`)).rejects.toThrow('fsync failed');
  await nodeDisk.makeDirectory(`${path}-a/b`);
  expect(sync).toHaveBeenCalledTimes(3);
});

// Linux tells each descriptor once that a sync failed, whichever of its writes asks first.
test('synced writes that overlap never share a descriptor', async () => {
  const busy = new Set<number>();
  let mostAtOnce = 0;
  jest.spyOn(handlePrototype, 'writev').mockImplementation(async function (this: { fd }, buffers: any) {
    const [, flags] = /flags:\s+(\d+)/.exec(blocking.readFileSync(`/proc/self/fdinfo/${this.fd}`, 'utf8'))!;
    expect([busy.has(this.fd), parseInt(flags!, 8) & constants.O_DSYNC]).toEqual([false, constants.O_DSYNC]);
    mostAtOnce = Math.max(mostAtOnce, busy.add(this.fd).size);
    await new Promise((resolve) => setImmediate(resolve));
    busy.delete(this.fd);
    return { bytesWritten: buffers[0].length };
  });
  await Promise.all([0, 1, 2].map((place) => file.write([randomBytes(8192)], place * 8192)));
  expect(mostAtOnce).toBe(2);
});

describe('a read past the page cache', () => {
  const bytes = randomBytes(2 * MIB + 777);
  async function expectReads() {
    await file.write([bytes], 0);
    const uncached = await nodeDisk.open(path, { uncached: true });
    const spans = [[0, 1], [4095, 2], [100, 2 * MIB], [MIB, 2 * MIB], [bytes.length, 5], [3 * MIB, 5], [7, 0]]; // prettier-ignore
    for (const [position, length] of spans as [number, number][]) {
      const into = Buffer.alloc(length);
      const filled = into.subarray(0, await uncached.read(into, position));
      expect(filled.equals(bytes.subarray(position, position + length))).toBe(true);
    }
    await uncached.close();
  }

  test('gives any span, through a direct descriptor if there can be one', async () => {
    const { read } = handlePrototype;
    const directFlags = new Set<number>();
    jest.spyOn(handlePrototype, 'read').mockImplementation(function (this: { fd }, ...args) {
      const [, flags] = /flags:\s+(\d+)/.exec(blocking.readFileSync(`/proc/self/fdinfo/${this.fd}`, 'utf8'))!;
      directFlags.add(parseInt(flags!, 8) & constants.O_DIRECT);
      return read.apply(this, args);
    });
    await expectReads();
    const probe = await open(path, constants.O_RDONLY | constants.O_DIRECT).catch(() => undefined);
    await probe?.close();
    expect([...directFlags]).toEqual([probe ? constants.O_DIRECT : 0]);
  });

  test('is made in the ordinary way where the file system refuses it', async () => {
    const probe = await open(path, constants.O_RDONLY | constants.O_DIRECT).catch(() => undefined);
    await probe?.close();
    const refusal = Object.assign(new Error('refused'), { code: 'EINVAL' });
    if (probe) jest.spyOn(handlePrototype, 'read').mockRejectedValueOnce(refusal);
    await expectReads();
  });
});
