import { ledgerKey, ledgerRecords } from '@geminga/ledger';
import {
  buildEntry,
  ENTRY,
  GemingaError,
  maskWithout,
  MESSAGE_BYTES_MAX,
  splitEntry,
} from '@geminga/protocol';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { Assembler } from '../src/compaction/chunks.ts';
import { Compactor } from '../src/compaction/compactor.ts';
import { decodePage, encodePage } from '../src/compaction/format.ts';
import { Sieve } from '../src/compaction/sieve.ts';
import { batch, chunks, pairs, single, singles, valuesOf } from './compaction-entries.ts';
import { append, hold, keptEntries, keptValues, leakedLedgers, load } from './compaction-world.ts';
import { range, settle, startWorld, until } from './world.ts';

/** Compacts after each group of entries. */
async function compacted(...groups) {
  const world = await startWorld({ segmentBytes: 8 << 20 });
  const ids: any[] = [];
  let loaded;
  for (const entries of groups) {
    ids.push(...(await append(world, entries)));
    loaded = await load(world);
    await loaded.compaction.run();
  }
  return { world, ids, ...loaded };
}

describe('what is kept', () => {
  test('of a batch has the same indexes, and nothing of the messages that are gone', async () => {
    const { compaction, ids } = await compacted([batch(pairs('a=secret b=2 c=3 d=4 d='))], singles('a= c='));
    const [{ entry, kept, messageCount }] = await keptEntries(compaction);
    expect(valuesOf(entry)).toEqual([undefined, '2', undefined, undefined, undefined]);
    expect([kept, messageCount]).toEqual([Uint8Array.of(0b10), 5]);
    expect(splitEntry(entry).payload.includes('secret')).toBe(false);
    expect(await compaction.lastMessage()).toEqual({ ...ids[0], batchSize: 5, batchIndex: 1 });
  });

  test('may be nothing', async () => {
    const { compaction, world } = await compacted(singles('a=1'), singles('a='));
    for (const view of [compaction, (await load(world)).compaction]) {
      expect([view.horizon, await view.lastMessage(), await view.read(0)]).toEqual([2, undefined, []]);
      expect([view.offsetFrom({ ledgerId: 0, entryId: 0 }), view.idBefore(2)]).toEqual([2, undefined]);
    }
  });

  test('includes, whole, what cannot be opened, and that replaces nothing', async () => {
    const garbled = single(['a', 'x'.repeat(99)], { compression: 'zlib' });
    const opaque = [
      batch(pairs('a=2 b=2'), { encrypted: true }),
      batch(pairs('a=3 b=3'), { claimedSize: 3 }),
      batch(pairs('a=4 b=4'), { claimedSize: 1 }),
      buildEntry(splitEntry(garbled).metadata, Buffer.from('not zlib')),
    ];
    const entries = [...singles('a=1 b=1'), ...opaque];
    const { compaction } = await compacted(entries, singles('b='));
    expect((await keptEntries(compaction)).map(({ entry }) => entry)).toEqual([entries[0], ...opaque]);
  });

  test('goes by the bytes of a key, and a null key is none', async () => {
    const withFields = (value, ...bytes) =>
      buildEntry(
        Buffer.concat([splitEntry(single([undefined, value])).metadata, Uint8Array.from(bytes)]),
        Buffer.from(value),
      );
    const nullKey = [ENTRY.key, 1, 0x61, (ENTRY.keyIsNull & 0x7f) | 0x80, ENTRY.keyIsNull >> 7, 1];
    const { compaction } = await compacted([
      // As UTF-8, both would read as the replacement character.
      withFields('1', ENTRY.key, 1, 0xfe),
      withFields('2', ENTRY.key, 1, 0xff),
      ...singles('a=3'),
      withFields('4', ...nullKey),
    ]);
    expect(await keptValues(compaction)).toEqual(['1', '2', '3', '4']);
  });

  test('includes an entry that was damaged when it was surveyed, and what it would have replaced', async () => {
    const [older, newer] = singles('a=1 a=2').map((entry, offset) => ({
      entry,
      offset,
      messageCount: 1,
      kept: undefined,
    }));
    const damaged = Buffer.concat([newer.entry.subarray(0, -1), Buffer.from('3')]);
    const sieve = new Sieve(0, [], Infinity);
    await sieve.survey(older);
    await sieve.survey({ ...newer, entry: damaged });
    expect([await sieve.sift(older), await sieve.sift(newer)]).toEqual([older, newer]);
  });

  test('of encrypted messages that are not batched goes by their keys', async () => {
    const entries = pairs('a=1 b=1 a=2 b=').map((pair) => single(pair, { encrypted: true }));
    const { compaction } = await compacted(entries);
    expect((await keptEntries(compaction)).map(({ entry }) => entry)).toEqual([entries[2]]);
  });

  test('of a batch that would outgrow an entry is told by its mask alone', async () => {
    // Rewriting would add the size that this leaves out, and save less than that.
    const large = batch([...pairs('= b=1'), ['c', 'x'.repeat(MESSAGE_BYTES_MAX)]], { statesSize: false });
    const { compaction } = await compacted([large], singles('b='));
    const [{ entry, kept }] = await keptEntries(compaction);
    expect([entry.equals(large), kept]).toEqual([true, maskWithout(0, 1, 3)]);
  });
});

describe('a chunked message', () => {
  test('that is unfinished replaces nothing, is not the last message, and can be finished later', async () => {
    const [first, second, third] = chunks('a', 'big', 3);
    const early = await compacted([...singles('a=1'), first], [second]);
    expect(await keptValues(early.compaction)).toEqual(['1', 'big/0', 'big/1']);
    expect(await early.compaction.lastMessage()).toMatchObject(early.ids[0]);

    const late = await compacted([...singles('a=1'), first], [second, ...singles('a=2')], [third]);
    expect(await keptValues(late.compaction)).toEqual(['big/0', 'big/1', 'big/2']);
  });

  test('is kept once, however its producer repeated itself', async () => {
    const [first, second, third] = chunks('a', 'big', 3);
    const { compaction } = await compacted([first, second], [first, second, second, third, third]);
    expect((await keptEntries(compaction)).map(({ offset }) => offset)).toEqual([2, 3, 5]);
  });

  test('is told from an earlier one with the same uuid', async () => {
    const { compaction } = await compacted(
      [...chunks('a', 'same', 2), ...chunks('b', 'same', 2)],
      singles('a='),
    );
    expect((await keptEntries(compaction)).map(({ offset }) => offset)).toEqual([2, 3]);
  });

  test('is given up once 100,000 later chunks are unfinished too', () => {
    const assembler = new Assembler([]);
    for (const offset of range(0, 100_001))
      assembler.add(offset, `${offset}`, { uuid: '', index: 0, count: 2 });
    expect([0, 1].map((offset) => assembler.assemblyAt(offset)?.state)).toEqual(['abandoned', 'unfinished']);
    expect(assembler.unfinished).toHaveLength(100_000);
  });
});

describe('a run', () => {
  test('makes further passes when the keys do not fit', async () => {
    const world = await startWorld();
    await append(
      world,
      range(0, 30).map((number) => single([`key-${number % 20}`, `${number}`])),
    );
    const { compaction, horizons } = await load(world, new Compactor({ tableBytesMax: 1000 }));
    await compaction.run();
    expect(horizons).toEqual([10, 20, 30]);
    const { readsDone, readsTotal } = compaction.stats.progress!;
    expect(readsDone).toBe(readsTotal);
    expect(readsDone).toBeGreaterThan(2 * 30);
    expect(await keptValues(compaction)).toEqual(range(10, 30).map(String));
  });

  test('counts its reads: two of each new entry, and one of each that was kept', async () => {
    const { world } = await compacted(singles('a=1 b=1 b=2'));
    await append(world, singles('a=2 c=1 c=2'));
    const { compaction } = await load(world);
    const gate = hold(world, 'append');
    const run = compaction.run();
    expect(compaction.stats.progress).toEqual({ readsDone: 0, readsTotal: 8 });
    await until(() => gate.isReached);
    expect(compaction.stats).toMatchObject({ state: 'running', progress: { readsDone: 8, readsTotal: 8 } });
    gate.release();
    await run;
    await compaction.run();
    expect(compaction.stats.progress).toEqual({ readsDone: 0, readsTotal: 0 });
  });

  test('is joined by a second call, and with nothing new it writes nothing', async () => {
    const world = await startWorld();
    await append(world, singles('a=1'));
    const { compaction, horizons } = await load(world);
    expect(compaction.stats).toEqual({ state: 'not_run' });
    const runs = [compaction.run(), compaction.run()];
    expect(compaction.stats.state).toBe('running');
    await Promise.all(runs);
    await compaction.run();
    expect([horizons, compaction.stats.state]).toEqual([[1], 'succeeded']);
  });

  test('that fails says why, leaves no ledger behind, and can be tried again', async () => {
    const { world } = await compacted(singles('a=1'));
    await append(world, singles('a=2'));
    const { compaction } = await load(world);
    world.calls.before = (method) =>
      method === 'append' && Promise.reject(new GemingaError('StorageFull', 'full'));
    await expect(compaction.run()).rejects.toThrow('full');
    expect(compaction.stats).toMatchObject({ state: 'failed', error: 'full' });
    expect([await keptValues(compaction), await leakedLedgers(world)]).toEqual([['1'], []]);

    world.calls.before = () => undefined;
    await compaction.run();
    expect(await keptValues(compaction)).toEqual(['2']);
  });

  test.each(['read', 'append'])('is stopped while a bookie does not answer its %s', async (kind) => {
    const world = await startWorld({ cacheBytes: 1 });
    await append(world, singles('a=1'));
    const { compaction } = await load(world);
    const gate = hold(world, kind);
    const run = compaction.run().catch((error) => error);
    await until(() => gate.isReached);
    await compaction.close();
    expect(await run).toMatchObject({ code: 'Unavailable' });
    expect([compaction.horizon, await leakedLedgers(world)]).toEqual([0, []]);
    await expect(compaction.run()).rejects.toThrow('unloaded');
  });

  test('is stopped while it waits for its turn', async () => {
    const world = await startWorld();
    await append(world, singles('a=1'));
    const compactor = new Compactor();
    void compactor.lend(new AbortController().signal, () => new Promise(() => 0));
    const { compaction } = await load(world, compactor);
    const run = compaction.run().catch((error) => error);
    await settle();
    expect(compaction.stats.state).toBe('running');
    await compaction.close();
    expect(await run).toMatchObject({ code: 'Unavailable' });
  });

  test('forgets what it saw in a ledger that is trimmed under it', async () => {
    const world = await startWorld({ cacheBytes: 1, ledgerBytesMax: 1 });
    await append(world, singles('a=1 a=2 b=1'));
    const { compaction, chain, trim } = await load(world);
    const [, doomed, last] = chain.all;
    world.calls.before = async (method, { ledgerId }) => {
      if (method !== 'read' || ledgerId !== last?.ledgerId || chain.all.length < 3) return;
      await trim([doomed]);
    };
    await compaction.run();
    expect([await keptValues(compaction), await leakedLedgers(world)]).toEqual([['1', '1'], []]);
  });

  test('of an owner that has been replaced changes nothing', async () => {
    const world = await startWorld();
    await append(world, singles('a=1'));
    const old = await load(world);
    const gate = hold(world, 'append');
    const run = old.compaction.run().catch((error) => error);
    await until(() => gate.isReached);
    const next = await load(world);
    gate.release();
    expect(await run).toMatchObject({ code: 'Fenced' });
    expect([next.compaction.horizon, (await world.record()).compacted]).toEqual([0, undefined]);
    expect(await leakedLedgers(world)).toEqual([]);
  });

  test('leaves the old ledger or the new, and no other, wherever the power fails', async () => {
    const outcomes = new Set<string>();
    for (let operation = 1, isDone = false; !isDone; operation++) {
      const world = await startWorld({ disk: new SimulatedDisk({ seed: operation }) });
      await append(world, [batch(pairs('a=1 b=2 c=3'))]);
      const first = await load(world);
      await first.compaction.run();
      await first.trim(first.chain.all);
      await append(world, singles('a=4 b='));
      const { compaction } = await load(world);
      world.disk.cutPowerAt(operation);
      let hasEnded = false;
      void compaction
        .run()
        .then(() => (isDone = true))
        .catch(() => undefined)
        .finally(() => (hasEnded = true));
      for (let waits = 0; waits < 10 && !hasEnded; waits++) await settle();

      const wasDone = isDone;
      const after = await world.restart();
      const wasInterrupted = Boolean((await after.record()).compactingLedgerId);
      const { compaction: reloaded } = await load(after);
      outcomes.add(`${wasDone} ${wasInterrupted} ${reloaded.horizon} ${await keptValues(reloaded)}`);
      expect(await leakedLedgers(after)).toEqual([]);
      await reloaded.run();
      expect(await keptValues(reloaded)).toEqual(['3', '4']);
    }
    outcomes.delete('false false 3 3,4');
    expect([...outcomes].sort()).toEqual(['false false 1 1,2,3', 'false true 1 1,2,3', 'true false 3 3,4']);
  });
});

describe('reading', () => {
  test('takes one read to open, and one to seek', async () => {
    const { world } = await compacted(
      range(0, 300).map((number) => single([`${number}`, 'x'.repeat(10_000)])),
    );
    const before = world.calls.reads;
    const { compaction } = await load(world);
    const entries = await compaction.read(200);
    expect([world.calls.reads - before, entries[0]?.offset]).toEqual([2, 200]);
    expect(entries.length).toBeLessThan(15);
  });

  test('goes on in the new ledger when the old one is deleted under it', async () => {
    const { world } = await compacted(singles('a=1 b=1'));
    await append(world, singles('a=2'));
    const { compaction } = await load(world);
    const { ledgerId } = compaction.stats.ledger!;
    const gate = hold(world, 'read');
    const read = compaction.read(0);
    await until(() => gate.isReached);
    await compaction.run();
    expect(await ledgerRecords.get(world.context.metadata, ledgerKey(ledgerId))).toBeUndefined();
    await world.bookie.deleteLedgers([ledgerId]);
    gate.release();
    expect((await read).map(({ offset }) => offset)).toEqual([1, 2]);
  });

  test('waits for a swap that the bookie has heard of first', async () => {
    const { world } = await compacted(singles('a=1 b=1'));
    await append(world, singles('a=2'));
    const { compaction, store } = await load(world);
    const { ledgerId } = compaction.stats.ledger!;
    const update = store.update.bind(store);
    let read: Promise<unknown> | undefined;
    store.update = async (edit, changes) => {
      const revision = await update(edit, changes);
      if (!edit.compacted) return revision;
      await world.bookie.deleteLedgers([ledgerId]);
      read = compaction.read(0).catch((error) => error);
      await settle();
      return revision;
    };
    await compaction.run();
    expect(await read).toMatchObject([{ offset: 1 }, { offset: 2 }]);
  });

  test('refuses a newer format by name', () => {
    const page = encodePage([]).fill(2);
    expect(() => decodePage(page)).toThrow(expect.objectContaining({ code: 'UnsupportedFormat' }));
  });
});
