import { GemingaError } from '@geminga/protocol';
import { silentLogger as logger } from '@geminga/runtime';
import { ManualClock, SimulatedDisk } from '@geminga/runtime/testing';
import {
  Election,
  guardedStore,
  leaderRecords,
  type Lease,
  LeaseHolder,
  type MetadataStore,
  Mirror,
  RecordKind,
  type Watcher,
} from '../src/index.ts';
import { contents, openStore, put, remove, write } from './support.ts';

let clock: ManualClock;
let store: MetadataStore;
beforeEach(async () => {
  clock = new ManualClock();
  store = await openStore(new SimulatedDisk());
});
afterEach(async () => {
  await store.close();
  expect(clock.pendingTimers).toBe(0);
});

const away = () => Promise.reject(new GemingaError('Unavailable', 'away'));

/** A context on the store, with methods that the test can replace and put back. */
function contextWith(faults: Partial<MetadataStore> = {}) {
  const metadata = new Proxy(store, {
    get: (_, name: keyof MetadataStore) => faults[name] ?? store[name].bind(store),
  });
  return { metadata, clock, logger };
}

async function until(condition: () => unknown) {
  for (let turn = 0; !condition(); turn++) {
    if (turn === 1000) throw new Error(`never true: ${condition.toString()}`);
    await new Promise(setImmediate);
    clock.advance(50);
  }
}

const aWhile = () => {
  const endMs = clock.monotonic() + 2000;
  return until(() => clock.monotonic() > endMs);
};

describe('a mirror', () => {
  const things = new RecordKind<{ n: number }>('things', 1);
  const changesOf = (mirror: Mirror<{ n: number }>) => {
    const seen: string[] = [];
    mirror.changed.subscribe((id, now, before) => seen.push(`${id}:${before?.value.n}>${now?.value.n}`));
    return seen;
  };

  test('follows records as they come, change and go, until it is closed', async () => {
    await write(store, things.put('a', { n: 1 }), put('/things/junk', 'x'), put('/other/b'));
    const mirror = await Mirror.open(things, contextWith());
    const seen = changesOf(mirror);
    expect([...mirror.records.keys()]).toEqual(['a']);
    await write(store, things.put('a', { n: 2 }), things.put('b', { n: 3 }));
    await write(store, things.delete('a'), things.delete('b'), things.delete('junk'));
    await until(() => seen.length === 4);
    mirror.close();
    await write(store, things.put('c', { n: 4 }));
    await aWhile();
    expect(seen).toEqual(['a:1>2', 'b:undefined>3', 'a:2>undefined', 'b:3>undefined']);
  });

  test('does not pass a record off as deleted when a newer release rewrites it', async () => {
    await write(store, things.put('a', { n: 1 }));
    const mirror = await Mirror.open(things, contextWith());
    const seen = changesOf(mirror);
    await write(store, put('/things/a', '{"format":2}'));
    await aWhile();
    expect([seen, mirror.records.get('a')?.value]).toEqual([[], { n: 1 }]);
    await write(store, things.delete('a'));
    await until(() => seen.includes('a:1>undefined'));
  });

  async function compactedMirror() {
    const watchers: Watcher[] = [];
    const faults: Partial<MetadataStore> = {
      watch: (_prefix, _revision, watcher) => (watchers.push(watcher), { cancel: () => undefined }),
    };
    await write(store, ...['same', 'gone', 'changed'].map((id) => things.put(id, { n: 1 })));
    const mirror = await Mirror.open(things, contextWith(faults));
    await write(store, things.delete('gone'), things.put('changed', { n: 2 }));
    faults.list = away;
    watchers[0]!.compacted();
    await aWhile();
    return { mirror, faults, watchers };
  }

  test('lists again after a compaction until that works, and reports only the differences', async () => {
    const { mirror, faults, watchers } = await compactedMirror();
    const seen = changesOf(mirror);
    delete faults.list;
    await until(() => watchers.length === 2);
    expect(seen).toEqual(['gone:1>undefined', 'changed:1>2']);
  });

  test('starts no watch once a listener has closed it', async () => {
    const { mirror, faults, watchers } = await compactedMirror();
    mirror.changed.subscribe(() => mirror.close());
    delete faults.list;
    await aWhile();
    expect(watchers).toHaveLength(1);
  });
});

describe('a guarded store', () => {
  test('tells a conflict from the loss of its guard, even if that key was made again', async () => {
    const guarded = guardedStore(store, {
      key: '/guard',
      createRevision: (await write(store, put('/guard'))).revision,
    });
    await write(store, put('/guard', 'updated'));
    expect((await guarded.compareAndSwap('/a', 0, Buffer.from('1'))).applied).toBe(true);
    expect((await guarded.compareAndSwap('/a', 0, Buffer.from('2'))).applied).toBe(false);
    for (const change of [remove('/guard'), put('/guard')]) {
      await write(store, change);
      await expect(write(guarded, put('/a', '3'))).rejects.toMatchObject({ code: 'Fenced' });
    }
    expect(await contents(guarded)).toEqual({ '/a': '1', '/guard': '' });
  });
});

describe('a lease holder', () => {
  function member() {
    const [events, leases]: [string[], Lease[]] = [[], []];
    const begin = async (lease: Lease) => {
      const term = leases.push(lease);
      const { applied } = await store.transact([{ key: '/me', revision: 0 }], [put('/me', '', lease.id)]);
      events.push(applied ? `begin ${term}` : 'blocked');
      return {
        close: async () => void events.push(`end ${term}${(await store.get('/me')) ? ' registered' : ''}`),
      };
    };
    return { events, leases, begin };
  }

  test('begins again when its lease is revoked, and at the end closes before it revokes', async () => {
    const { events, leases, begin } = member();
    const holder = await LeaseHolder.start(contextWith(), 4, begin);
    await store.revokeLease(leases[0]!.id);
    await until(() => events.length === 3);
    await holder.close();
    expect(events).toEqual(['begin 1', 'end 1', 'begin 2', 'end 2 registered']);
    expect(await contents(store)).toEqual({});
  });

  test('revokes a lease that it gave up on before it joins again, however long that takes', async () => {
    const { events, begin } = member();
    let giveUp: () => void = () => undefined;
    const lost = new Promise<void>((resolve) => (giveUp = resolve));
    const faults: Partial<MetadataStore> = {
      grantLease: async (ttl) => ({ id: (await store.grantLease(ttl)).id, lost }),
    };
    const holder = await LeaseHolder.start(contextWith(faults), 4, begin);
    delete faults.grantLease;
    faults.revokeLease = away;
    giveUp();
    await aWhile();
    expect(events).toEqual(['begin 1', 'end 1 registered']);
    delete faults.revokeLease;
    await until(() => events.includes('begin 2'));
    await holder.close();
  });

  test('leaves nothing behind when its first attempt fails', async () => {
    const failing = (lease: Lease) => member().begin(lease).then(away);
    await expect(LeaseHolder.start(contextWith(), 4, failing)).rejects.toThrow('away');
    expect(await contents(store)).toEqual({});
  });

  test('can be closed while the store is away', async () => {
    const { events, leases, begin } = member();
    const faults: Partial<MetadataStore> = {};
    const holder = await LeaseHolder.start(contextWith(faults), 4, begin);
    faults.revokeLease = away;
    await store.revokeLease(leases[0]!.id);
    await aWhile();
    await holder.close();
    expect(events).toEqual(['begin 1', 'end 1']);
  });
});

describe('an election', () => {
  async function stand(candidate: string, events: string[], faults: Partial<MetadataStore> = {}) {
    const context = contextWith(faults);
    const [leaders, { id: leaseId }] = [await Mirror.open(leaderRecords, context), await store.grantLease(4)];
    const stores: MetadataStore[] = [];
    const lead = (guarded: MetadataStore) => {
      stores.push(guarded);
      events.push(`+${candidate}`);
      return { close: () => Promise.resolve(void events.push(`-${candidate}`)) };
    };
    return {
      leaseId,
      stores,
      election: new Election({ ...context, leaders, role: 'auditor', candidate, leaseId, lead }),
    };
  }

  test("passes a role on with the leader's lease, and fences the old leader", async () => {
    const events: string[] = [];
    const [a, b] = [await stand('a', events), await stand('b', events)];
    await aWhile();
    expect(events).toEqual(['+a']);
    await store.revokeLease(a.leaseId);
    await until(() => events.includes('+b'));
    await expect(write(a.stores[0]!, put('/work'))).rejects.toMatchObject({ code: 'Fenced' });
    expect((await write(b.stores[0]!, put('/work'))).applied).toBe(true);
    await Promise.all([a.election.close(), b.election.close()]);
    expect(events).toEqual(['+a', '-a', '+b', '-b']);
  });

  test.each([
    ['never arrived', away],
    ['was applied', (...args: Parameters<MetadataStore['transact']>) => store.transact(...args).then(away)],
  ])('is won once after a claim that failed and %s', async (_, transact) => {
    const events: string[] = [];
    const faults: Partial<MetadataStore> = { transact };
    const { election } = await stand('a', events, faults);
    await aWhile();
    delete faults.transact;
    await aWhile();
    await election.close();
    expect(events).toEqual(['+a', '-a']);
  });
});
