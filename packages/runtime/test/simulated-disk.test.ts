import { SECTOR_BYTES, SimulatedDisk } from '../src/testing/index.ts';

const sectors = (letter: string, count = 2) => [Buffer.alloc(count * SECTOR_BYTES, letter)];

/** A synced file of two sectors of `a`. */
async function diskWithFile(seed = 1, syncWrites = false) {
  const disk = new SimulatedDisk({ seed });
  const file = await disk.open('/f', { create: true, syncWrites });
  await file.write(sectors('a'), 0);
  await file.sync();
  await disk.syncDirectory('/');
  return { disk, file };
}

/** One letter for each sector of the file, and `?` for one that is mixed. */
function letters(disk: SimulatedDisk) {
  const text = disk.readFile('/f').toString().replaceAll('\0', '0');
  return text.replace(/.{1,512}/g, (sector) => (new Set(sector).size === 1 ? sector[0]! : '?'));
}

async function outcomes(scenario: (seed: number) => Promise<string>) {
  const seen = new Set<string>();
  for (let seed = 0; seed < 200; seed++) seen.add(await scenario(seed));
  return [...seen].sort();
}

describe('a power cut', () => {
  test('keeps, drops or tears an unsynced write by sector', async () => {
    const seen = await outcomes(async (seed) => {
      const { disk, file } = await diskWithFile(seed);
      await file.write(sectors('b'), 0);
      return letters(disk.restart());
    });
    expect(seen).toEqual(['aa', 'ab', 'ba', 'bb']);
  });

  test('can keep the size of an append without its data', async () => {
    const seen = await outcomes(async (seed) => {
      const { disk, file } = await diskWithFile(seed);
      await file.write(sectors('b', 1), 2 * SECTOR_BYTES);
      return letters(disk.restart());
    });
    expect(seen).toEqual(['aa', 'aa0', 'aab']);
  });

  test('keeps or drops an unsynced truncation', async () => {
    const seen = await outcomes(async (seed) => {
      const { disk, file } = await diskWithFile(seed);
      await file.truncate(SECTOR_BYTES);
      return letters(disk.restart());
    });
    expect(seen).toEqual(['a', 'aa']);
  });

  test('keeps a syncWrites write, even over an earlier unsynced one', async () => {
    const seen = await outcomes(async (seed) => {
      const { disk, file } = await diskWithFile(seed, true);
      await (await disk.open('/f')).write(sectors('b'), 0);
      await file.write(sectors('c', 1), 0);
      return letters(disk.restart());
    });
    expect(seen).toEqual(['ca', 'cb']);
  });

  test('tears a syncWrites write that it interrupts', async () => {
    const seen = await outcomes(async (seed) => {
      const { disk, file } = await diskWithFile(seed, true);
      disk.cutPowerAt(2);
      await file.write(sectors('b'), 0);
      await expect(file.write(sectors('c'), 0)).rejects.toMatchObject({ code: 'EIO' });
      return letters(disk.restart());
    });
    expect(seen).toEqual(['bb', 'bc', 'cb', 'cc']);
  });

  test('can take a write that had not finished when the sync began', async () => {
    const seen = await outcomes(async (seed) => {
      const { disk, file } = await diskWithFile(seed);
      await Promise.all([file.write(sectors('b', 1), 0), file.sync()]);
      return letters(disk.restart());
    });
    expect(seen).toEqual(['aa', 'ba']);
  });

  test('keeps or loses unsynced directory changes, and never half a rename', async () => {
    const seen = await outcomes(async (seed) => {
      const { disk } = await diskWithFile(seed);
      await disk.rename('/f', '/g');
      await disk.open('/h', { create: true });
      return disk.restart().paths().join(' ');
    });
    expect(seen).toEqual(['/f', '/f /h', '/g', '/g /h']);
  });

  test('ends the old disk and its files for good, and frees its locks', async () => {
    const { disk, file } = await diskWithFile();
    await disk.lock('/');
    const next = disk.restart();
    await expect(file.write(sectors('b'), 0)).rejects.toMatchObject({ code: 'EIO' });
    await expect(disk.list('/')).rejects.toMatchObject({ code: 'EIO' });
    await next.lock('/');
    expect(letters(next)).toBe('aa');
  });

  test('does the same for the same seed', async () => {
    const run = async () => {
      const { disk, file } = await diskWithFile(7);
      for (let i = 0; i < 20; i++) await file.write(sectors('b', 4), i * 4 * SECTOR_BYTES);
      return letters(disk.restart());
    };
    expect(await run()).toBe(await run());
  });
});

test('a kill leaves unsynced data visible, for a later power cut to take', async () => {
  const seen = await outcomes(async (seed) => {
    const { disk, file } = await diskWithFile(seed);
    await file.write(sectors('b', 1), 0);
    disk.killAt(1);
    await expect(file.sync()).rejects.toMatchObject({ code: 'EIO' });
    const next = disk.restart();
    return `${letters(next)} then ${letters(next.restart())}`;
  });
  expect(seen).toEqual(['ba then aa', 'ba then ba']);
});

test('a failed sync can lose data that the next sync does not bring back', async () => {
  const seen = await outcomes(async (seed) => {
    const { disk, file } = await diskWithFile(seed);
    await file.write(sectors('b', 1), 0);
    disk.failSync();
    await expect(file.sync()).rejects.toMatchObject({ code: 'EIO' });
    await file.sync();
    return letters(disk.restart());
  });
  expect(seen).toEqual(['aa', 'ba']);
});

test('fails the chosen write only', async () => {
  const { disk, file } = await diskWithFile();
  const other = await disk.open('/other', { create: true });
  disk.failWrite({ path: '/f', skip: 1, code: 'EDQUOT' });
  await file.write(sectors('b'), 0);
  await other.write(sectors('b'), 0);
  await expect(file.write(sectors('c'), 0)).rejects.toMatchObject({ code: 'EDQUOT' });
  await file.write(sectors('d'), 0);
  expect(letters(disk)).toBe('dd');
});

test('a full disk refuses growth but not overwrites', async () => {
  const { disk, file } = await diskWithFile();
  disk.capacityBytes = 3 * SECTOR_BYTES;
  expect(await disk.space('/')).toEqual({ totalBytes: 3 * SECTOR_BYTES, freeBytes: SECTOR_BYTES });
  await expect(file.write(sectors('b'), 2 * SECTOR_BYTES)).rejects.toMatchObject({ code: 'ENOSPC' });
  await expect(file.truncate(4 * SECTOR_BYTES)).rejects.toMatchObject({ code: 'ENOSPC' });
  await file.write(sectors('c', 1), 0);
  expect(letters(disk)).toBe('cab');
  await disk.remove('/f');
  expect((await disk.space('/')).freeBytes).toBe(3 * SECTOR_BYTES);
});

test('counts operations and bytes', async () => {
  const { disk, file } = await diskWithFile();
  await file.read(Buffer.alloc(100), 2 * SECTOR_BYTES - 10);
  expect(disk.counts).toEqual({
    operations: 5,
    reads: 1,
    writes: 1,
    syncs: 2,
    bytesRead: 10,
    bytesWritten: 1024,
  });
  expect(disk.openFiles).toBe(1);
  await file.close();
  expect(disk.openFiles).toBe(0);
});

test('damage from outside is durable', async () => {
  let { disk } = await diskWithFile();
  disk.flipBit('/f', 1, 1);
  disk.truncateFile('/f', 3);
  disk = disk.restart();
  expect(disk.readFile('/f').toString()).toBe('aca');
  disk.removeFile('/f');
  expect(disk.restart().paths()).toEqual([]);
});
