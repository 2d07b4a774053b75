import { ManualClock, SeededRandom } from '@geminga/runtime/testing';
import { GemingaError } from '@geminga/protocol';
import { Batcher } from '../src/etcd/batcher.ts';
import type { MetadataStore } from '../src/index.ts';
import { type LocalEtcd, startEtcd } from '../src/testing/index.ts';
import { cleanUpAfterEach, connect, describeWithEtcd } from './etcd-support.ts';
import { contents, put, remove, text, write } from './support.ts';

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

describeWithEtcd('calls to etcd at the same time', () => {
  const own = cleanUpAfterEach();
  let etcd: LocalEtcd;
  let store: MetadataStore;
  let stores = 0;
  beforeAll(async () => {
    etcd = await startEtcd();
  });
  afterAll(() => etcd.stop());
  beforeEach(async () => {
    store = own(await connect(`${etcd.url}/${++stores}`));
  });

  test('share requests under one guard, and each gets its own answer', async () => {
    const guard = { key: '/guard', createRevision: (await write(store, put('/guard'))).revision };
    const outcomes = await Promise.all(
      times(1000, (n) =>
        store.transact([guard, { key: `/k/${n}`, revision: n % 2 }], [put(`/k/${n}`, `${n}`)]),
      ),
    );
    expect(outcomes.map(({ applied }) => applied)).toEqual(times(1000, (n) => n % 2 === 0));
    expect(new Set(outcomes.map(({ revision }) => revision)).size).toBeLessThan(20);
    const items = await Promise.all(times(1000, (n) => store.get(`/k/${n}`)));
    expect(items.map((item) => item && [text(item.value), item.revision])).toEqual(
      outcomes.map(({ applied, revision }, n) => (applied ? [`${n}`, revision] : undefined)),
    );
  });

  test("never both pass when each compares the other's key", async () => {
    const claim = (mine: string, theirs: string) =>
      store.transact([{ key: theirs, revision: 0 }], [put(mine)]);
    const pairs = await Promise.all(
      times(50, (n) => Promise.all([claim(`/a${n}`, `/b${n}`), claim(`/b${n}`, `/a${n}`)])),
    );
    for (const pair of pairs) expect(pair.filter(({ applied }) => applied)).toHaveLength(1);
  });

  test('never pass a guard at or after the revision that removes it', async () => {
    const guard = { key: '/k/guard', createRevision: (await write(store, put('/k/guard'))).revision };
    const guarded = (name: string) => times(5, (n) => store.transact([guard], [put(`/k/${name}${n}`)]));
    const [early, removal, late] = [guarded('early'), write(store, remove(guard.key)), guarded('late')];
    const passed = (await Promise.all([...early, ...late])).filter(({ applied }) => applied);
    expect(Math.max(...passed.map(({ revision }) => revision))).toBeLessThan((await removal).revision);
  });

  test('never pass a condition on a key that their own batch wrote', async () => {
    const [, creation, late] = await Promise.all([
      write(store, put('/k/lone')),
      write(store, put('/k/a')),
      store.transact([{ key: '/k/a', revision: 0 }], [put('/k/b')]),
    ]);
    expect(late.applied && late.revision >= creation.revision).toBe(false);
  });

  test('lose no update of counters that they fight over (seed 7)', async () => {
    const random = new SeededRandom(7);
    const increment = async (key: string) => {
      for (;;) {
        const item = await store.get(key);
        const next = Buffer.from(`${Number(item ? text(item.value) : 0) + 1}`);
        if ((await store.compareAndSwap(key, item?.revision ?? 0, next)).applied) return;
      }
    };
    await Promise.all(times(100, () => increment(`/${Math.floor(random.next() * 20)}`)));
    expect(Object.values(await contents(store)).reduce((sum, value) => sum + Number(value), 0)).toBe(100);
  });

  test('pass whatever their width and size, and a bad one fails alone', async () => {
    const wide = (n: number) => write(store, ...times(n, (index) => put(`/wide/${n}/${index}`)));
    const results = await Promise.allSettled([
      ...[1, 128, 127, 126, 100, 64, 2].map(wide),
      ...times(5, (n) => write(store, put(`/large/${n}`, 'x'.repeat(400_000)))),
      ...times(3, () => write(store, remove('/missing'))),
      store.transact([{ key: '/missing', revision: 0 }], []),
      write(store, put('/leased', '', '12345')),
    ]);
    expect(results.map(({ status }) => status)).toEqual([...times(16, () => 'fulfilled'), 'rejected']);
  });

  test('pass on an etcd with a lower limit', async () => {
    const strict = own(await connect(own(await startEtcd({ args: ['--max-txn-ops=4'] })).url));
    await Promise.all(times(20, (n) => write(strict, put(`/${n}`))));
    expect(await Promise.all(times(20, (n) => strict.get(`/${n}`)))).not.toContain(undefined);
  });

  test('are refused beyond a budget, but not if they are about a lease', async () => {
    const lease = await store.grantLease(30);
    const value = Buffer.alloc(2 ** 20);
    const flood = Promise.allSettled(times(65, () => store.compareAndSwap('/never', 1, value)));
    expect((await write(store, put('/owner', '', lease.id))).applied).toBe(true);
    expect((await flood).at(-1)).toMatchObject({ reason: { code: 'QueueFull' } });
    expect(await store.get('/owner')).toBeDefined();
  });

  test('list many pages at one revision, and see nothing of a similar prefix', async () => {
    await write(own(await connect(`${etcd.url}/${stores}0`)), put('/k/other'));
    const keys = times(5000, (n) => `/k/${String(n).padStart(4, '0')}`);
    await Promise.all(keys.map((key) => write(store, put(key))));
    const [{ items, revision }, removal] = await Promise.all([
      store.list(''),
      write(store, remove(keys.at(-1)!)),
    ]);
    expect(items.map(({ key }) => key)).toEqual(revision < removal.revision ? keys : keys.slice(0, -1));
    expect((await store.list('/k/', { limit: 300 })).items).toHaveLength(300);
    expect((await store.list('/k/', { limit: 0 })).items).toEqual([]);
  });
});

describe('the batcher', () => {
  function batcherOf(send: (calls: readonly string[]) => Promise<string[]>, clock = new ManualClock()) {
    const admission = () => {
      let count = 0;
      return () => ++count <= 10;
    };
    const sendAlone = async (call: string) => (await send([call]))[0]!;
    return new Batcher({ admission, sendAlone, sendTogether: send, isRefusal: () => false }, clock);
  }

  test('sends a lone call at once, and lets no lane wait behind a flood', async () => {
    const sent: (readonly string[])[] = [];
    const batcher = batcherOf((calls) => (sent.push(calls), Promise.resolve([...calls])));
    const calls = [batcher.submit('topics', 'first')];
    expect(sent).toEqual([['first']]);
    calls.push(...times(1000, (n) => batcher.submit('topics', `${n}`)), batcher.submit('owners', 'urgent'));
    expect((await Promise.all(calls)).at(-1)).toBe('urgent');
    expect(sent[1]).toContain('urgent');
  });

  test('does not repeat a batch with an unknown outcome, and gives up on calls that waited too long', async () => {
    const clock = new ManualClock();
    let requests = 0;
    const batcher = batcherOf(async () => {
      requests++;
      for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
      clock.advance(5000);
      throw new GemingaError('Timeout', 'no answer');
    }, clock);
    const results = await Promise.allSettled(times(1000, (n) => batcher.submit('', `${n}`)));
    expect(results).toMatchObject(times(1000, () => ({ reason: { code: 'Timeout' } })));
    expect(requests).toBe(4);
  });
});
