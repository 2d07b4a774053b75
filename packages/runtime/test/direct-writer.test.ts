import { randomBytes } from 'node:crypto';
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
