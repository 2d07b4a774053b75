import { RUN_BYTES_MAX } from '@geminga/protocol';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { Bookie } from '../src/index.ts';
import { entryOf, KIB, optionsFor, Rig, runOf, SEGMENT_BYTES } from './harness.ts';

describe('appending and reading', () => {
  test('entries come back across segments and restarts', async () => {
    const rig = await Rig.start();
    await rig.fill([1, 2], 100, 1500);
    expect(rig.files('segment').length).toBeGreaterThan(5);
    for (const next of [() => rig.crash(), () => rig.restart(), () => rig.rest(10)]) {
      await rig.expectEntries(1, 100, 1500);
      await rig.expectEntries(2, 100, 1500);
      await next();
    }
    expect(await rig.read(1, 100)).toBe('absent');
    expect(await rig.read(3, 0)).toBe('absent');
  });

  test('appends of one turn share one synced write, and resolve in order', async () => {
    const rig = await Rig.start({ segmentBytes: 1024 * KIB });
    const before = { ...rig.disk.counts };
    const order: number[] = [];
    await Promise.all(Array.from({ length: 20 }, (_, id) => rig.append(1, id).then(() => order.push(id))));
    expect(order).toEqual([...order.keys()]);
    expect(rig.disk.counts.operations - before.operations).toBe(1);
    expect(rig.disk.counts.syncs - before.syncs).toBe(1);
  });

  test('a read stops at a gap, at the last entry asked for, and near bytesMax', async () => {
    const rig = await Rig.start();
    await Promise.all([rig.append(1, 0, 10), rig.append(1, 10, 10), rig.append(1, 25, 5)]);
    expect(await rig.read(1, 3, 99)).toHaveLength(17);
    expect(await rig.read(1, 8, 11)).toEqual([8, 9, 10, 11].map((id) => entryOf(1, id)));
    expect(await rig.read(1, 20, 99)).toBe('absent');
    expect(await rig.read(1, 0, 99, 320)).toHaveLength(3);
    expect(await rig.read(1, 0, 99, 1)).toHaveLength(1);
  });

  test('repeats in another grouping hide nothing', async () => {
    const rig = await Rig.start();
    await Promise.all([rig.append(1, 5, 2), rig.append(1, 0, 20), rig.append(1, 3, 1), rig.append(1, 18, 5)]);
    for (let id = 0; id < 23; id++) expect(await rig.probe(1, id)).toBe('intact');
    await rig.expectEntries(1, 23);
  });

  test('runs written one at a time come back in bulk, in few disk reads', async () => {
    const rig = await Rig.start({ segmentBytes: 4096 * KIB });
    await rig.fill([1], 500, 150);
    const before = rig.disk.counts.reads;
    expect(await rig.read(1, 0, 499)).toHaveLength(500);
    expect(rig.disk.counts.reads - before).toBeLessThanOrEqual(2);
  });

  test('a run may be larger than a segment', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 3, 3 * SEGMENT_BYTES);
    await rig.crash();
    await rig.expectEntries(1, 3, 3 * SEGMENT_BYTES);
    expect(rig.errors).toEqual([]);
  });

  test('ten thousand interleaved ledgers survive the mover and a restart', async () => {
    const rig = await Rig.start({ segmentBytes: 1024 * KIB, journalBytesMax: 0 });
    const ledgerIds = Array.from({ length: 10_000 }, (_, at) => 3 * at);
    await rig.fill(ledgerIds, 3);
    await rig.bookie.reclaim();
    expect(rig.files('archive')).not.toEqual([]);
    await rig.crash();
    for (const ledgerId of ledgerIds.filter((id) => id % 101 === 0)) await rig.expectEntries(ledgerId, 3);
  });

  test.each([
    [{ ledgerId: -1 }, 'InvalidArgument'],
    [{ ledgerId: 2 ** 53 }, 'InvalidArgument'],
    [{ lastAddConfirmed: 0.5 }, 'InvalidArgument'],
    [{ run: { ...runOf(1, 0), count: 0 } }, 'InvalidArgument'],
    [{ run: { ...runOf(1, 0), count: 2 } }, 'Malformed'],
    [{ run: { ...runOf(1, 0, 2), count: 1 } }, 'Malformed'],
    [{ run: runOf(1, 0, 1, RUN_BYTES_MAX) }, 'MessageTooLarge'],
  ])('bad append %# is refused and leaves no trace', async (change, code) => {
    const { bookie } = await Rig.start();
    const request = { ledgerId: 1, run: runOf(1, 0), lastAddConfirmed: -1, kind: 'data' as const, ...change };
    await expect(bookie.append(request)).rejects.toMatchObject({ code });
    expect(bookie.status().highestLedgerId).toBe(-1);
  });

  test('a bad read or a bad setting is refused', async () => {
    const rig = await Rig.start();
    await expect(rig.read(1, 5, 4)).rejects.toMatchObject({ code: 'InvalidArgument' });
    await expect(Bookie.open(optionsFor(new SimulatedDisk(), { reserveBytes: -1 }))).rejects.toThrow(
      'reserveBytes',
    );
  });

  test('the queue in front of the disk is bounded', async () => {
    const rig = await Rig.start();
    const request = {
      ledgerId: 1,
      run: runOf(1, 0, 1, 4096 * KIB),
      lastAddConfirmed: -1,
      kind: 'data' as const,
    };
    const appends = Array.from({ length: 70 }, () => rig.bookie.append(request));
    rig.disk.kill();
    const results = await Promise.allSettled(appends);
    expect(results.at(-1)).toMatchObject({ reason: { code: 'QueueFull' } });
  });
});

describe('fences', () => {
  test('a fence waits for accepted appends, refuses later ones, and admits recovery', async () => {
    const rig = await Rig.start();
    const accepted = rig.append(1, 7);
    const fenced = rig.bookie.fence(1);
    await expect(rig.append(1, 8)).rejects.toMatchObject({ code: 'Fenced' });
    expect(await fenced).toBe(6);
    await accepted;
    const recovered = rig.append(1, 9, 1, 100, 'recovery');
    expect(await rig.bookie.fence(1)).toBe(8);
    await recovered;
  });

  test('a second fence does not resolve before the first is synced', async () => {
    const rig = await Rig.start();
    rig.disk.failWrite();
    const results = await Promise.allSettled([rig.bookie.fence(1), rig.bookie.fence(1)]);
    expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  });

  test('a fencing read of an unknown ledger fences it for good', async () => {
    const rig = await Rig.start();
    const request = { ledgerId: 9, firstEntryId: 0, lastEntryId: 0, bytesMax: KIB, fence: true };
    expect(await rig.bookie.read(request)).toBe('absent');
    await rig.crash();
    await expect(rig.append(9, 0, 1, 100, 'state')).rejects.toMatchObject({ code: 'Fenced' });
    expect(await rig.bookie.fence(9)).toBe(-1);
  });
});

describe('deletion', () => {
  test('fences, deletions and the highest id outlive the segment that held them', async () => {
    const rig = await Rig.start();
    const huge = Number.MAX_SAFE_INTEGER;
    await rig.append(1, 0);
    await rig.bookie.fence(2);
    await rig.bookie.deleteLedgers([1, huge]);
    const [first] = rig.files('segment');
    await rig.fill([3], 60, 3000);
    await rig.bookie.deleteLedgers([3]);
    await rig.rest(10);
    expect(rig.files('segment')).not.toContain(first);
    await rig.crash();

    expect(await rig.read(1, 0)).toBe('absent');
    for (const id of [1, 3, huge]) {
      await expect(rig.append(id, 0, 1, 100, 'recovery')).rejects.toMatchObject({ code: 'Fenced' });
    }
    await expect(rig.append(2, 0)).rejects.toMatchObject({ code: 'Fenced' });
    await rig.append(huge - 1, 0);
    expect(rig.bookie.status()).toMatchObject({ writable: true, highestLedgerId: huge });
  });
});

describe('starting and stopping', () => {
  test('close finishes accepted appends, and leaves no file or timer open', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 40);
    await rig.expectEntries(1, 40);
    const accepted = rig.append(1, 40);
    await rig.bookie.close();
    await accepted;
    await expect(rig.append(1, 41)).rejects.toMatchObject({ code: 'Closed' });
    expect([rig.disk.openFiles, rig.clock.pendingTimers]).toEqual([0, 0]);
    await rig.crash();
    await rig.expectEntries(1, 41);
  });

  test('a restart goes on in the same segment', async () => {
    const rig = await Rig.start({ segmentBytes: 1024 * KIB });
    for (let id = 0; id < 10; id++) {
      await rig.append(1, id);
      await rig.crash();
    }
    expect(rig.files('segment')).toHaveLength(1);
    await rig.expectEntries(1, 10);
  });

  test('a start reads only summaries and the open segments, and reads keep few files open', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 200, 28_000);
    await rig.crash();
    expect(rig.files('segment').length).toBeGreaterThan(99);
    expect(rig.disk.counts.bytesRead).toBeLessThan(4 * SEGMENT_BYTES);
    await rig.expectEntries(1, 200, 28_000);
    expect(rig.disk.openFiles).toBeLessThan(40);
  });
});
