import { mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DirectoryLockedError, nodeDisk } from '@geminga/runtime';
import { Bookie } from '../src/index.ts';
import { KIB, optionsFor, Rig } from './harness.ts';

describe('the two directories', () => {
  test('are each locked until the bookie closes', async () => {
    const rig = await Rig.start();
    for (const options of [{ journalDirectory: '/other' }, { dataDirectory: '/other' }]) {
      await expect(Bookie.open(optionsFor(rig.disk, options))).rejects.toBeInstanceOf(DirectoryLockedError);
    }
    await rig.append(1, 0);
    await rig.bookie.close();
    await rig.open();
    await rig.expectEntries(1, 1);
  });

  test.each([
    [{ journalDirectory: '/nowhere' }, /\/nowhere is missing.*last seen at \/journal/],
    [{ journalDirectory: '/empty' }, /\/empty is empty.*last seen at \/journal/],
    [{ journalDirectory: '/their-journal' }, /\/their-journal belongs to a different data directory/],
    [{ dataDirectory: '/new' }, /\/journal belongs to a different data directory/],
  ])('must belong together: %j is refused, and nothing is lost', async (options, message) => {
    const rig = await Rig.start();
    await rig.append(1, 0);
    await rig.bookie.close();
    await rig.disk.makeDirectory('/empty');
    const theirs = { dataDirectory: '/their-data', journalDirectory: '/their-journal' };
    await (await Bookie.open(optionsFor(rig.disk, theirs))).close();

    await expect(Bookie.open(optionsFor(rig.disk, options))).rejects.toThrow(message);
    await rig.open();
    await rig.expectEntries(1, 1);
  });

  test('may be one and the same', async () => {
    const rig = await Rig.start({ journalDirectory: '/data/', journalBytesMax: 0 });
    await rig.fill([1], 30, 5000);
    await rig.rest(1);
    await rig.crash();
    await rig.expectEntries(1, 30, 5000);
  });
});

describe('on the real disk', () => {
  let root: string;
  let rig: Rig;

  beforeEach(async () => {
    root = await mkdtemp(join(tmpdir(), 'geminga-bookie-'));
    rig = new Rig(undefined, {
      disk: nodeDisk,
      dataDirectory: join(root, 'ledgers'),
      journalDirectory: join(root, 'journal'),
    });
  });

  afterEach(async () => {
    await rig.bookie.close();
    await rm(root, { recursive: true });
  });

  async function allocatedBytes() {
    const files = await Promise.all(
      (await readdir(root, { recursive: true })).map((name) => stat(join(root, name))),
    );
    return files.reduce((sum, { blocks }) => sum + 512 * blocks, 0);
  }

  test('a new bookie takes little space, and keeps a second one out', async () => {
    rig.options = { ...rig.options, segmentBytes: undefined };
    await rig.open();
    expect(await allocatedBytes()).toBeLessThan(256 * KIB);
    await expect(Bookie.open(optionsFor(nodeDisk, rig.options))).rejects.toBeInstanceOf(DirectoryLockedError);
  });

  test('entries, fences and deletions survive the mover and a move of the journal', async () => {
    rig.options = { ...rig.options, segmentBytes: 1024 * KIB };
    await rig.open();
    // More buffers than one system call takes.
    await Promise.all(Array.from({ length: 3000 }, (_, id) => rig.append(1, id, 1, 8)));
    await rig.fill([2], 40, 300 * KIB);
    await rig.bookie.fence(1);
    await rig.bookie.deleteLedgers([2]);
    rig.clock.advance(10_000);
    await rig.bookie.reclaim();
    await rig.bookie.close();
    expect(await allocatedBytes()).toBeLessThan(4096 * KIB);

    await rename(join(root, 'journal'), join(root, 'moved'));
    await expect(rig.open()).rejects.toThrow('is missing');
    rig.options = { ...rig.options, journalDirectory: join(root, 'moved') };
    await rig.open();
    await rig.expectEntries(1, 3000, 8);
    expect(await rig.probe(2, 0)).toBe('absent');
    await expect(rig.append(1, 3000)).rejects.toMatchObject({ code: 'Fenced' });
  });
});
