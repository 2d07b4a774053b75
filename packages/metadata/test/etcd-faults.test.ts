import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Report, silentLogger, systemClock as clock } from '@geminga/runtime';
import { isOutage } from '../src/etcd/failures.ts';
import { Mirror, RecordKind } from '../src/index.ts';
import { startEtcd } from '../src/testing/index.ts';
import { cleanUpAfterEach, connect, describeWithEtcd, isPending, persistently } from './etcd-support.ts';
import { put, record, remove, write } from './support.ts';
import { startProxy } from './tcp-proxy.ts';

describeWithEtcd('etcd in trouble', () => {
  const own = cleanUpAfterEach();

  /** `store` goes through the proxy, and `direct` does not. */
  async function behindProxy() {
    const etcd = own(await startEtcd());
    const proxy = own(await startProxy(etcd.members[0]!.endpoint));
    return { etcd, proxy, store: own(await connect(proxy.url)), direct: own(await connect(etcd.url)) };
  }

  test('a watch and a lease outlast a restart', async () => {
    const etcd = own(await startEtcd());
    const store = own(await connect(etcd.url));
    const lease = await store.grantLease(20);
    const before = await write(store, put('/a', '', lease.id));
    const watch = record(store, '/', before.revision - 1);
    await watch.atLeast(1);
    await etcd.members[0]!.restart();
    const after = await write(store, put('/b', '', lease.id));
    expect(await watch.atLeast(2)).toEqual([`+/a=@${before.revision}`, `+/b=@${after.revision}`]);
    expect(await isPending(lease.lost)).toBe(true);
  });

  test('a watch neither loses nor repeats a change while its connection keeps breaking', async () => {
    const { proxy, store, direct } = await behindProxy();
    const watch = record(store, '/', (await store.list('/')).revision);
    const expected: string[] = [];
    for (let index = 0; index < 60; index++) {
      if (index % 20 === 10) await watch.atLeast(expected.length).then(proxy.loseResponses);
      if (index % 20 === 15) proxy.cut();
      const { revision } = await write(direct, put(`/a${index}`), put(`/b${index}`));
      expected.push(`+/a${index}=@${revision}`, `+/b${index}=@${revision}`);
    }
    expect(await watch.atLeast(expected.length)).toEqual(expected);
  });

  test('an attempt to connect that hangs, after one that was refused, is given up', async () => {
    const { proxy, store } = await behindProxy();
    proxy.refuseNext();
    const ignored = proxy.ignoreNext();
    proxy.cut();
    await ignored;
    expect(await persistently(() => store.list('/'))).toMatchObject({ items: [] });
  });

  test('a watch takes a backlog that is larger than a usual gRPC message', async () => {
    const store = own(await connect(own(await startEtcd()).url));
    const { revision } = await store.list('/');
    for (let index = 0; index < 6; index++) await write(store, put('/large', 'x'.repeat(2 ** 20)));
    expect(await record(store, '/', revision).atLeast(6)).toHaveLength(6);
  });

  test('a delete at the very revision of a compaction is not passed over', async () => {
    const etcd = own(await startEtcd());
    const store = own(await connect(etcd.url));
    const { revision } = await write(store, put('/a'));
    await write(store, remove('/a'));
    await etcd.compact();
    await write(store, put('/b'));
    expect(await record(store, '/', revision).atLeast(1)).toEqual(['compacted']);
  });

  test('a mirror catches up after a compaction under its watch', async () => {
    const { etcd, proxy, store, direct } = await behindProxy();
    const kind = new RecordKind<{ n: number }>('things', 1);
    await write(direct, kind.put('gone', { n: 1 }), kind.put('kept', { n: 1 }));
    const mirror = own(await Mirror.open(kind, { metadata: store, clock, logger: silentLogger }));
    proxy.loseEverything();
    await write(direct, kind.delete('gone'));
    await write(direct, kind.put('new', { n: 2 }));
    await etcd.compact();
    proxy.cut();
    await mirror.changed.until(() => mirror.records.get('new'), clock, 30_000);
    expect([...mirror.records.keys()]).toEqual(['kept', 'new']);
  });

  test('a watch ends when etcd comes back with less history than it had', async () => {
    const directory = await mkdtemp(join(tmpdir(), 'geminga-etcd-'));
    own({ close: () => rm(directory, { recursive: true }) });
    const etcd = own(await startEtcd({ directory }));
    const store = own(await connect(etcd.url));
    const watch = record(store, '/', 0);
    await write(store, put('/a'));
    await watch.atLeast(1);
    await etcd.members[0]!.kill();
    await rm(join(directory, 'etcd-1'), { recursive: true });
    await etcd.members[0]!.restart();
    expect((await watch.atLeast(2))[1]).toBe('compacted');
  });

  test('a write whose answer is lost fails and is not sent again, while a read is', async () => {
    const { proxy, store, direct } = await behindProxy();
    const watch = record(direct, '/', 0);
    await store.get('/a');
    proxy.loseResponses();
    const writing = write(store, put('/a')).catch((error: unknown) => error);
    await watch.atLeast(1);
    const reading = store.get('/a');
    proxy.cut();
    expect(await writing).toMatchObject({ code: 'Unavailable', message: expect.stringContaining('etcd at') });
    const item = (await reading)!;
    expect((await store.list('/')).revision).toBe(item.createRevision);

    const report = new Report();
    store.report(report);
    const counts = (name) =>
      ['read', 'write'].map((operation) => report.sumOf(`geminga_metadata_request_${name}`, { operation }));
    expect(counts('duration_seconds_count')).toEqual([3, 1]);
    expect(counts('failures_total')).toEqual([0, 1]);
  });

  test('behind a silent partition, a holder gives its lease up before etcd deletes its keys', async () => {
    const { proxy, store, direct } = await behindProxy();
    const lease = await store.grantLease(2);
    const watch = record(direct, '/', (await write(store, put('/owner', '', lease.id))).revision);
    proxy.loseEverything();
    await watch.atLeast(1);
    // On a busy machine, a timer that is due can run after a message that came later.
    await new Promise((resolve) => setTimeout(resolve));
    expect(await isPending(lease.lost)).toBe(false);
  });

  test('another process can put a key on a lease, and revoke it', async () => {
    const { store, direct } = await behindProxy();
    const lease = await store.grantLease(4);
    await write(direct, put('/gift', '', lease.id));
    await direct.revokeLease(lease.id);
    await lease.lost;
    expect(await store.get('/gift')).toBeUndefined();
    await expect(write(store, put('/a', '', '0'))).rejects.toThrow(/lease/);
  });

  test('a lease that has ended is an answer from etcd, and not a reason to ask again', async () => {
    const store = own(await connect(own(await startEtcd()).url));
    const { id } = await store.grantLease(4);
    await store.revokeLease(id);
    const refusal = await write(store, put('/a', '', id)).catch((error) => error);
    expect([refusal.retryable, isOutage(refusal)]).toEqual([true, false]);
  });

  test('a full etcd refuses writes, alone or batched, and goes on reading', async () => {
    const store = own(await connect(own(await startEtcd({ args: ['--quota-backend-bytes=200000'] })).url));
    const fill = async () => {
      for (;;) await write(store, put('/filler', 'x'.repeat(50_000)));
    };
    await expect(fill()).rejects.toMatchObject({ code: 'StorageFull' });
    const keys = ['/a', '/b', '/c'];
    const results = await Promise.allSettled(keys.map((key) => write(store, put(key))));
    expect(results).toMatchObject(keys.map(() => ({ reason: { code: 'StorageFull' } })));
    expect(await Promise.all(keys.map((key) => store.get(key)))).toEqual(keys.map(() => undefined));
  });

  test('calls, watches and a lease go on while each of three members is frozen or killed', async () => {
    const args = ['--heartbeat-interval=50', '--election-timeout=300'];
    const etcd = own(await startEtcd({ members: 3, args }));
    const store = own(await connect(etcd.url));
    const lease = await store.grantLease(8);
    const watch = record(store, '/', (await store.list('/')).revision);
    const expected: string[] = [];
    const work = async () => {
      const key = `/${expected.length}`;
      await persistently(() => store.transact([{ key, revision: 0 }], [put(key, '', lease.id)]));
      expected.push(`+${key}=@${(await persistently(() => store.get(key)))!.revision}`);
      expect(await watch.atLeast(expected.length)).toEqual(expected);
    };
    for (const member of etcd.members) {
      member.pause();
      await work();
      await member.kill();
      await work();
      await member.restart();
    }
    expect(await isPending(lease.lost)).toBe(true);
  });
});
