import type { Disk } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { altered, KIB, Rig, SEGMENT_BYTES, turn } from './harness.ts';

function bytesIn(rig: Rig, kind: 'segment' | 'archive') {
  return rig.files(kind).reduce((sum, path) => sum + rig.disk.readFile(path).length, 0);
}

describe('the mover', () => {
  test('returns the space of a short-lived ledger from between a long-lived one, unprompted', async () => {
    const rig = await Rig.start();
    for (let id = 0; id < 200; id++)
      await Promise.all([rig.append(1, id, 1, 6000), rig.append(2, id, 1, 2000)]);
    await rig.bookie.deleteLedgers([1]);
    await rig.rest(11);
    expect(bytesIn(rig, 'segment')).toBe(SEGMENT_BYTES);
    expect(bytesIn(rig, 'archive')).toBeLessThan(1.05 * 200 * 2000);
    await rig.expectEntries(2, 200, 2000);

    await rig.bookie.deleteLedgers([2]);
    await rig.rest(1);
    expect(rig.files('archive')).toEqual([]);
  });

  test('writes a promptly consumed queue about once, into reused segments, and keeps few archives', async () => {
    const rig = await Rig.start({ segmentBytes: 2048 * KIB });
    const runBytes = 120 * KIB;
    let stateEntries = 0;
    let filesMax = 0;
    for (let ledgerId = 1; ledgerId <= 20; ledgerId++) {
      for (let id = 0; id < 37; id++) {
        await Promise.all([rig.append(ledgerId, id, 1, runBytes), rig.append(0, stateEntries++)]);
      }
      await rig.bookie.deleteLedgers([ledgerId]);
      await rig.rest(1);
      filesMax = Math.max(filesMax, rig.files('segment').length);
    }
    expect(rig.disk.counts.bytesWritten).toBeLessThan(1.15 * 20 * 37 * runBytes);
    expect(filesMax).toBeLessThanOrEqual(7);
    expect(rig.files('archive').length).toBeLessThanOrEqual(5);
    await rig.expectEntries(0, stateEntries);
  });

  describe('with more large segments to free than it keeps', () => {
    const MIB = 1024 * KIB;

    /** Each truncation takes 2 ms. */
    async function afterDeletion() {
      const disk = new SimulatedDisk();
      const open: Disk['open'] = async (path, options) => {
        const file = await disk.open(path, options);
        const truncate = file.truncate.bind(file);
        file.truncate = (size) => truncate(size).then(() => rig.clock.advance(2));
        return file;
      };
      const rig: Rig = new Rig(disk, { segmentBytes: 6 * MIB, disk: altered(disk, { open }) });
      await rig.open();
      for (let id = 0; id < 7; id++) await rig.append(1, id, 1, 5 * MIB);
      await rig.append(2, 0);
      await rig.bookie.deleteLedgers([1]);
      const sizes = () => rig.files('segment').map((path) => rig.disk.readFile(path).length / MIB);
      while (!sizes().includes(4)) await turn();
      return { rig, sizes };
    }

    test('frees a slice at a time, and leaves the disk to the journal in between', async () => {
      const { rig, sizes } = await afterDeletion();
      const before = sizes();
      await rig.append(2, 1);
      expect(sizes()).toEqual(before);
      for (let step = 0; step < 100 && sizes().length > before.length - 2; step++) {
        rig.clock.advance(6);
        await turn();
      }
      expect(sizes()).toEqual(before.slice(2).fill(6));
    });

    test.each(['crash', 'restart'] as const)('finishes after a %s in the middle', async (how) => {
      const { rig } = await afterDeletion();
      rig.options = { segmentBytes: 6 * MIB };
      await rig[how]();
      await rig.rest(12);
      expect(rig.files('segment').length).toBeLessThanOrEqual(2);
      await rig.expectEntries(2, 1);
      expect([rig.errors, rig.fatal]).toEqual([[], []]);
    });
  });

  test('keeps the journal within its budget, and makes each ledger sequential', async () => {
    const rig = await Rig.start({ journalBytesMax: 3 * SEGMENT_BYTES });
    await rig.fill([1, 2, 3, 4], 100, 1900);
    await rig.rest(6);
    expect(bytesIn(rig, 'segment')).toBeLessThanOrEqual(3 * SEGMENT_BYTES);
    const [first, second] = [rig.locate(3, 0, 1900), rig.locate(3, 1, 1900)];
    expect(first.path).toMatch(/^\/data\/.*archive$/);
    expect(second).toEqual({ path: first.path, position: first.position + 1904 });
    await rig.crash();
    for (const ledgerId of [1, 2, 3, 4]) await rig.expectEntries(ledgerId, 100, 1900);
    expect(await rig.bookie.fence(3)).toBe(98);
  });

  test('empties a journal disk that is filling up into a roomier data disk', async () => {
    const disk = new SimulatedDisk();
    const journalDiskBytes = 12 * SEGMENT_BYTES;
    const rig: Rig = new Rig(disk, {
      disk: altered(disk, {
        space: async (directory) =>
          directory === '/journal'
            ? { totalBytes: journalDiskBytes, freeBytes: journalDiskBytes - bytesIn(rig, 'segment') }
            : await disk.space(directory),
      }),
    });
    await rig.open();
    for (let id = 0; id < 40; id++) {
      await rig.append(1, id, 1, 50 * KIB);
      await rig.rest(1);
    }
    await rig.expectEntries(1, 40, 50 * KIB);
  });

  test('does not reuse a segment under a slow read', async () => {
    const disk = new SimulatedDisk();
    let release: () => void = () => undefined;
    let gate: Promise<void> | undefined;
    const open: Disk['open'] = async (path, options) => {
      const file = await disk.open(path, options);
      const read: typeof file.read = async (into, position) => {
        const held = gate;
        gate = undefined;
        await held;
        return file.read(into, position);
      };
      return { ...file, read };
    };
    const rig = await Rig.start({ disk: altered(disk, { open }) }, disk);
    await rig.append(1, 0);
    await rig.fill([2], 30, 7000);
    gate = new Promise((resolve) => (release = resolve));
    const reading = rig.probe(1, 0);
    await turn();
    await rig.bookie.deleteLedgers([2]);
    await rig.rest(1);
    await rig.fill([3], 60, 7000);
    release();
    expect(await reading).toBe('intact');
    expect(rig.errors).toEqual([]);
  });

  test.each(['corrupt', 'unreadable'])(
    'names a file that is %s, leaves it, and goes on with the others',
    async (flaw) => {
      const disk = new SimulatedDisk();
      let unreadable = '';
      const open: Disk['open'] = (path, options) =>
        path === unreadable ? Promise.reject(new Error('EIO: bad sector')) : disk.open(path, options);
      const rig = await Rig.start({ disk: altered(disk, { open }) }, disk);
      for (let id = 0; id < 70; id++) await Promise.all([rig.append(1, id, 1, 7000), rig.append(2, id)]);
      const { path, position } = rig.locate(2, 10);
      if (flaw === 'corrupt') disk.flipBit(path, position);
      else unreadable = path;

      await rig.bookie.deleteLedgers([1]);
      await rig.rest(7);
      expect(rig.errors).toEqual([expect.stringContaining(path)]);
      expect(rig.files('segment')).toEqual([path, expect.anything()]);
      expect(await rig.probe(2, 10)).toBe(flaw === 'corrupt' ? 'DataDamaged' : 'Unavailable');
      expect(await rig.probe(2, 30)).toBe('intact');
      expect(rig.fatal).toEqual([]);
    },
  );
});

describe('a full disk', () => {
  async function fillUp(rig: Rig) {
    for (let id = 0; ; id++) {
      const error = await Promise.all([rig.append(1, id, 1, 7000), rig.append(2, id, 1, 100, 'state')]).then(
        () => undefined,
        (reason: unknown) => reason,
      );
      if (!error) continue;
      expect(error).toMatchObject({ code: 'StorageFull' });
      return id;
    }
  }

  test('refuses data at the reserve, keeps all else working, and resumes by itself', async () => {
    const rig = await Rig.start({}, new SimulatedDisk({ capacityBytes: 30 * SEGMENT_BYTES }));
    const count = await fillUp(rig);
    expect(rig.disk.usedBytes).toBeGreaterThan(23 * SEGMENT_BYTES);
    expect(rig.disk.usedBytes).toBeLessThan(28 * SEGMENT_BYTES);
    expect(rig.bookie.status().writable).toBe(false);
    await rig.restart();
    expect(rig.bookie.status().writable).toBe(false);
    for (let id = count; id < count + 20; id++) await rig.append(2, id, 1, 100, 'state');
    await rig.bookie.fence(3);
    await rig.append(3, 0, 1, 100, 'recovery');

    await turn();
    await rig.crash();
    await rig.expectEntries(1, count, 7000);
    await rig.bookie.deleteLedgers([1]);
    await rig.rest(1);
    expect(rig.bookie.status().writable).toBe(true);
    await rig.fill([4], 100, 7000);
    await rig.expectEntries(2, count + 20);
    expect(rig.fatal).toEqual([]);
  });

  test('with no byte left still starts, deletes, and wins its space back', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 31, 7000);
    await turn();
    rig.disk.capacityBytes = rig.disk.usedBytes;
    await rig.crash();
    await expect(rig.append(2, 0)).rejects.toMatchObject({ code: 'StorageFull' });
    await rig.expectEntries(1, 31, 7000);
    rig.options = { reserveBytes: SEGMENT_BYTES };
    await rig.restart();
    await rig.bookie.deleteLedgers([1]);
    await rig.rest(1);
    await rig.append(2, 0);
    expect(rig.fatal).toEqual([]);
  });

  test('that another program filled turns the bookie read-only until there is room', async () => {
    const rig = await Rig.start();
    rig.disk.capacityBytes = rig.disk.usedBytes;
    const count = await fillUp(rig);
    expect(rig.bookie.status().writable).toBe(false);
    rig.disk.capacityBytes *= 100;
    await rig.rest(1);
    await rig.append(1, count, 1, 7000);
    await rig.crash();
    await rig.expectEntries(1, count + 1, 7000);
    expect([...rig.fatal, ...rig.errors]).toEqual([]);
  });
});

describe('a disk with less than a segment to spare', () => {
  const RESERVE_BYTES = 512 * KIB;
  const SPARE_BYTES = 256 * KIB;

  /** As on a real file system, only what was written takes space. `/` puts both directories on the small disk. */
  async function startOnSmallDisk(mountPoint: string) {
    const disk = new SimulatedDisk();
    const totalBytes = RESERVE_BYTES + SPARE_BYTES;
    const zeros = Buffer.alloc(4 * KIB);
    const freeBytes = () => {
      let free = totalBytes;
      for (const path of disk.paths().filter((each) => each.startsWith(mountPoint))) {
        const bytes = disk.readFile(path);
        for (let at = 0; at < bytes.length; at += zeros.length) {
          if (!bytes.subarray(at, at + zeros.length).equals(zeros)) free -= zeros.length;
        }
      }
      return free;
    };
    const space: Disk['space'] = async (directory) =>
      directory.startsWith(mountPoint) ? { totalBytes, freeBytes: freeBytes() } : await disk.space(directory);
    const options = { disk: altered(disk, { space }), segmentBytes: 1024 * KIB, reserveBytes: RESERVE_BYTES };
    return { rig: await Rig.start(options, disk), freeBytes };
  }

  async function fillUp(rig: Rig, bytes: number) {
    let count = 0;
    const appending = async () => {
      for (; ; count++) await rig.append(1, count, 1, bytes);
    };
    await expect(appending()).rejects.toMatchObject({ code: 'StorageFull' });
    return count;
  }

  test('takes messages again after small ones, which were mostly padding, are deleted', async () => {
    const { rig } = await startOnSmallDisk('/');
    await fillUp(rig, 100);
    await rig.bookie.deleteLedgers([1]);
    await rig.rest(1);
    expect(rig.bookie.status().writable).toBe(true);
  });

  test('is not used up by acknowledgements that give the journal no pause', async () => {
    const { rig, freeBytes } = await startOnSmallDisk('/');
    const count = await fillUp(rig, 20 * KIB);
    const acknowledge = async (ledgerId: number) => {
      for (let id = 0; id < 200; id++) {
        await rig.append(ledgerId, id, 1, 20, 'state');
        expect(freeBytes()).toBeGreaterThan(0);
      }
    };
    await Promise.all([acknowledge(2), acknowledge(3)]);
    rig.options = {};
    await rig.crash();
    await rig.expectEntries(1, count, 20 * KIB);
    await rig.expectEntries(3, 200, 20);
  });

  test('is emptied into a roomy data disk when it holds only the journal', async () => {
    const { rig } = await startOnSmallDisk('/journal');
    const count = await fillUp(rig, 20 * KIB);
    await rig.rest(1);
    expect(rig.bookie.status().writable).toBe(true);
    await rig.expectEntries(1, count, 20 * KIB);
  });
});
