import { DirectoryLockedError, systemClock } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { crc32c } from '@node-rs/crc32';
import { contents, LOG, openStore, put, record, remove, write } from './support.ts';

async function closedStoreWithData() {
  const disk = new SimulatedDisk();
  const store = await openStore(disk);
  await write(store, put('/a', 'one'), put('/b', 'two'));
  await write(store, remove('/b'));
  await store.close();
  return disk;
}

const refusedAsDamaged = { code: 'DataDamaged', message: expect.stringContaining(LOG) };

describe('opening', () => {
  test('locks the directory until the store is closed', async () => {
    const disk = new SimulatedDisk();
    const store = await openStore(disk);
    await expect(openStore(disk)).rejects.toThrow(DirectoryLockedError);
    await store.close();
    await (await openStore(disk)).close();
    expect(disk.openFiles).toBe(0);
  });

  test('finds the bytes of format 1, which must never change', async () => {
    const disk = await closedStoreWithData();
    const log = disk.readFile(LOG);
    expect(log.toString('hex', 0, 28)).toMatchInlineSnapshot(
      `"474d4e474d4554410000000100000000000002630000000000000003"`,
    );
    expect(log.toString('hex', 508)).toMatchInlineSnapshot(
      `"db0413d2acd98cbc010000000200000003000000000000000200000000000000022f616f6e65b6b704cf010000000200000003000000000000000200000000000000022f6274776f150f7f9f020000000200000000000000000000000300000000000000002f62"`,
    );
  });

  test('cuts off a torn tail', async () => {
    const disk = await closedStoreWithData();
    const intact = disk.readFile(LOG);
    disk.overwrite(LOG, intact.length, Buffer.from('half a record'));
    expect(await contents(await openStore(disk))).toEqual({ '/a': 'one' });
    expect(disk.readFile(LOG)).toEqual(intact);
  });

  test('refuses a flipped bit anywhere, and leaves the file as it is', async () => {
    const disk = await closedStoreWithData();
    for (let position = 0; position < disk.readFile(LOG).length; position++) {
      disk.flipBit(LOG, position, position % 8);
      await expect(openStore(disk)).rejects.toMatchObject(refusedAsDamaged);
      disk.flipBit(LOG, position, position % 8);
    }
    expect(disk.openFiles).toBe(0);
    expect(await contents(await openStore(disk))).toEqual({ '/a': 'one' });
  });

  test('refuses a log that is short by any length, or missing', async () => {
    const disk = await closedStoreWithData();
    for (let size = disk.readFile(LOG).length - 1; size >= 0; size--) {
      disk.truncateFile(LOG, size);
      await expect(openStore(disk)).rejects.toMatchObject(refusedAsDamaged);
    }
    disk.removeFile(LOG);
    await expect(openStore(disk)).rejects.toMatchObject(refusedAsDamaged);
  });

  test('refuses a newer format by name', async () => {
    const disk = await closedStoreWithData();
    const header = disk.readFile(LOG).subarray(0, 512);
    header.writeUInt32BE(2, 8);
    header.writeUInt32BE(crc32c(header.subarray(0, 508)), 508);
    disk.overwrite(LOG, 0, header);
    await expect(openStore(disk)).rejects.toMatchObject({
      code: 'UnsupportedFormat',
      message: expect.stringContaining(`${LOG} has format version 2`),
    });
  });

  test.each([0, 2 ** 20])(
    'drops leased keys, and tells older watches (garbageBytes: %d)',
    async (garbageBytes) => {
      const disk = new SimulatedDisk();
      const store = await openStore(disk, { garbageBytes });
      const lease = await store.grantLease();
      await write(store, put('/leased', 'permanent at first'), put('/freed', '', lease.id));
      const { revision } = await write(store, put('/leased', '', lease.id), put('/freed', 'kept'));
      await store.close();

      const next = await openStore(disk.restart());
      expect(await contents(next)).toEqual({ '/freed': 'kept' });
      expect(await record(next, '/', revision).atLeast(1)).toEqual(['compacted']);
      expect((await next.grantLease()).id).not.toBe(lease.id);
    },
  );
});

describe('writing', () => {
  test('commits all that arrives together in one group, also when closing', async () => {
    const disk = new SimulatedDisk();
    const store = await openStore(disk);
    const { syncs } = disk.counts;
    const writes = Array.from({ length: 100 }, (_, index) => write(store, put(`/${index}`)));
    await store.close();
    expect(new Set((await Promise.all(writes)).map((outcome) => outcome.revision)).size).toBe(100);
    expect(disk.counts.syncs - syncs).toBe(2);
  });

  test('shows nobody a write before it is durable', async () => {
    const disk = new SimulatedDisk();
    // With everything in microtasks, the loop below gets a look between any two steps of the commit.
    const store = await openStore(disk, { clock: { ...systemClock, defer: (task) => queueMicrotask(task) } });
    const durableSyncs = disk.counts.syncs + 2;
    const watch = record(store, '/', 1);
    const written = write(store, put('/a'));
    let refused = false;
    void store.compareAndSwap('/a', 0, Buffer.of()).then(() => (refused = true));

    let looks = 0;
    for (; disk.counts.syncs < durableSyncs; looks++) {
      expect([watch.seen, refused]).toEqual([[], false]);
      expect(await store.get('/a')).toBeUndefined();
    }
    expect(looks).toBeGreaterThan(0);
    await written;
  });

  test('keeps the log and start-up bounded however much is overwritten', async () => {
    const disk = new SimulatedDisk();
    const store = await openStore(disk, { garbageBytes: 10_000 });
    for (let round = 0; round < 1000; round++) {
      await write(store, put(`/${round % 10}`, `${round}`.padEnd(100)));
      expect(disk.usedBytes).toBeLessThan(15_000);
    }
    const next = disk.restart();
    expect(await contents(await openStore(next))).toEqual(await contents(store));
    expect(next.counts.bytesRead).toBeLessThan(15_000);
  });

  test('refuses a key that UTF-8 cannot hold', async () => {
    const store = await openStore(new SimulatedDisk());
    await expect(write(store, put('/\ud83d'))).rejects.toThrow('not valid Unicode');
  });

  test('refuses writes while too many bytes are waiting', async () => {
    const store = await openStore(new SimulatedDisk());
    const value = Buffer.alloc(2 ** 20);
    const results = await Promise.allSettled(
      Array.from({ length: 64 }, () => store.compareAndSwap('/a', 7, value)),
    );
    expect(results.filter((result) => result.status === 'rejected')).toMatchObject([
      { reason: { code: 'QueueFull' } },
    ]);
    expect((await store.compareAndSwap('/a', 0, value)).applied).toBe(true);
  });
});

describe('a failing disk', () => {
  test.each([
    ['failWrite', 0],
    ['failWrite', 1],
    ['failSync', 0],
    ['failSync', 1],
  ] as const)('stops the store for good (%s after %d)', async (fail, skip) => {
    const disk = await closedStoreWithData();
    const fatal: Error[] = [];
    const store = await openStore(disk, { onFatal: (error) => fatal.push(error) });
    const lease = await store.grantLease();
    const watch = record(store, '/', (await store.list('/')).revision);
    disk[fail]({ skip });

    const stopped = { code: 'Unavailable', message: expect.stringMatching(/\/meta.*EIO/) };
    await expect(write(store, put('/b'))).rejects.toMatchObject(stopped);
    await expect(write(store, put('/c'))).rejects.toMatchObject(stopped);
    await expect(store.get('/a')).rejects.toMatchObject(stopped);
    await lease.lost;
    expect(fatal).toMatchObject([stopped]);
    expect(watch.seen).toEqual([]);
    await store.close();
    expect(await contents(await openStore(disk.restart()))).toMatchObject({ '/a': 'one' });
  });

  test.each([2, 3])('loses nothing when a sync of compaction fails (after %d)', async (skip) => {
    const disk = await closedStoreWithData();
    const fatal: Error[] = [];
    const store = await openStore(disk, { garbageBytes: 0, onFatal: (error) => fatal.push(error) });
    disk.failSync({ skip });
    await write(store, put('/b'));
    await store.close();
    expect(fatal).toHaveLength(1);
    expect(await contents(await openStore(disk.restart()))).toEqual({ '/a': 'one', '/b': '' });
  });
});

describe('a full disk', () => {
  test('still opens and reads, refuses writes, and takes them again when there is room', async () => {
    const disk = await closedStoreWithData();
    disk.capacityBytes = disk.usedBytes + 10;
    const store = await openStore(disk);
    await expect(write(store, put('/refused'))).rejects.toMatchObject({ code: 'StorageFull' });
    expect(await contents(store)).toEqual({ '/a': 'one' });

    disk.capacityBytes += 1000;
    await write(store, put('/b'));
    expect(await contents(await openStore(disk.restart()))).toEqual({ '/a': 'one', '/b': '' });
  });

  test('has room for leased keys, which a server needs to start and to stop', async () => {
    const disk = await closedStoreWithData();
    disk.capacityBytes = disk.usedBytes;
    const store = await openStore(disk);
    const { id } = await store.grantLease();
    await write(store, put('/member', '', id));
    await expect(write(store, put('/a', '', id))).rejects.toMatchObject({ code: 'StorageFull' });
    await store.revokeLease(id);
    const { revision } = await store.list('/');
    expect((await (await openStore(disk.restart())).list('/')).revision).toBeGreaterThan(revision);
  });

  test('puts off compaction', async () => {
    const disk = await closedStoreWithData();
    const store = await openStore(disk, { garbageBytes: 0 });
    disk.capacityBytes = disk.usedBytes + 200;
    await write(store, put('/a', 'two'));
    await write(store, put('/a', 'six'));
    const uncompactedBytes = disk.readFile(LOG).length;

    disk.capacityBytes += 1000;
    await write(store, put('/a', 'ten'));
    await store.close();
    expect(disk.usedBytes).toBeLessThan(uncompactedBytes);
    expect(await contents(await openStore(disk.restart()))).toEqual({ '/a': 'ten' });
  });
});
