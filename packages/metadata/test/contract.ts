import { TRANSACTION_BYTES_MAX, TRANSACTION_OPERATIONS_MAX, type MetadataStore } from '../src/index.ts';
import { contents, put, record, remove, text, write } from './support.ts';

export interface StoreUnderTest {
  /** Holds no key under `/`. Its revision may be anything. */
  readonly store: MetadataStore;
  /** Connects to the same data again, after `store` was closed. */
  reopen(): Promise<MetadataStore>;
  /** Makes the store forget its history up to now. It may write under `/filler/`. */
  compactHistory(): Promise<void>;
  dispose?(): Promise<void>;
}

/** What every `MetadataStore` must do. It asserts nothing that etcd would not do. */
export function describeStoreContract(name: string, create: () => Promise<StoreUnderTest>) {
  describe(name, () => {
    let subject: StoreUnderTest;
    let store: MetadataStore;
    beforeEach(async () => {
      subject = await create();
      store = subject.store;
    });
    afterEach(async () => {
      await store.close();
      await subject.dispose?.();
    });
    const revisionNow = async () => (await store.list('/')).revision;
    const keysOf = async (...query: Parameters<MetadataStore['list']>) =>
      (await store.list(...query)).items.map((item) => item.key);

    describe('keys', () => {
      test('keep their creation revision until they are deleted', async () => {
        expect(await store.get('/a')).toBeUndefined();
        const created = await write(store, put('/a', '1'));
        const updated = await write(store, put('/a', '2'));
        expect(updated.revision).toBeGreaterThan(created.revision);
        const item = (await store.get('/a'))!;
        expect({ ...item, value: text(item.value) }).toEqual({
          key: '/a',
          value: '2',
          createRevision: created.revision,
          revision: updated.revision,
          leaseId: undefined,
        });

        await write(store, remove('/a'));
        expect(await store.get('/a')).toBeUndefined();
        const again = await write(store, put('/a'));
        expect((await store.get('/a'))?.createRevision).toBe(again.revision);
      });

      test('hold any bytes, or none, and do not share the buffer they came from', async () => {
        const bytes = Array.from({ length: 256 }, (_, byte) => byte);
        const value = Buffer.from(bytes);
        await write(store, { kind: 'put', key: '/all', value }, put('/none'));
        value.fill(0);
        expect([...(await store.get('/all'))!.value]).toEqual(bytes);
        expect((await store.get('/none'))?.value).toHaveLength(0);
      });

      test('are listed by prefix in the order of their UTF-8 bytes', async () => {
        const keys = ['/p/', '/p/A', '/p/a', '/p/a/b', '/p/é', '/p/\uff5e', '/p/😀', '/p/😁'];
        const { revision } = await write(store, ...['/p', '/p0', ...keys].reverse().map((key) => put(key)));
        expect(await keysOf('/p/')).toEqual(keys);
        expect(await store.list('/none/')).toEqual({ items: [], revision });
      });

      test('are listed in pages', async () => {
        await write(store, ...['/o', '/p/1', '/p/2', '/p/3', '/q'].map((key) => put(key)));
        expect(await keysOf('/p/', { limit: 2 })).toEqual(['/p/1', '/p/2']);
        expect(await keysOf('/p/', { limit: 2, afterKey: '/p/2' })).toEqual(['/p/3']);
        expect(await keysOf('/p/', { afterKey: '/p/15' })).toEqual(['/p/2', '/p/3']);
        expect(await keysOf('/p/', { afterKey: '/p/3' })).toEqual([]);
      });

      test('outlive the connection, and revisions go on rising', async () => {
        await write(store, put('/a', '1'), put('/b'));
        const { revision } = await write(store, remove('/b'));
        const before = await store.get('/a');
        await store.close();
        await expect(store.get('/a')).rejects.toMatchObject({ code: 'Closed' });
        await expect(write(store, put('/c'))).rejects.toMatchObject({ code: 'Closed' });

        store = await subject.reopen();
        expect((await store.list('/')).items).toEqual([before]);
        expect((await write(store, put('/b'))).revision).toBeGreaterThan(revision);
      });
    });

    describe('transactions', () => {
      test('swap only at the expected revision', async () => {
        const swap = (revision: number, value: string) =>
          store.compareAndSwap('/a', revision, Buffer.from(value));
        expect(await swap(5, 'missing')).toMatchObject({ applied: false });
        const first = await swap(0, 'first');
        expect(await swap(0, 'exists')).toEqual({ applied: false, revision: first.revision });
        expect(await swap(first.revision, 'second')).toMatchObject({ applied: true });
        expect(await swap(first.revision, 'stale')).toMatchObject({ applied: false });
        expect(await contents(store)).toEqual({ '/a': 'second' });
      });

      test('have one winner when they race', async () => {
        const outcomes = await Promise.all(
          Array.from({ length: 20 }, (_, racer) => store.compareAndSwap('/a', 0, Buffer.from(`${racer}`))),
        );
        expect(outcomes.filter((outcome) => outcome.applied)).toHaveLength(1);
        expect(await contents(store)).toEqual({
          '/a': `${outcomes.findIndex((outcome) => outcome.applied)}`,
        });
      });

      test('apply everything under one revision, or nothing', async () => {
        const created = await write(store, put('/owner'), put('/old'));
        await write(store, put('/owner', 'renewed'));
        const owned = { key: '/owner', createRevision: created.revision };
        const operations = [put('/a'), put('/b'), remove('/old')];

        expect((await store.transact([owned, { key: '/old', createRevision: 0 }], operations)).applied).toBe(
          false,
        );
        expect(await keysOf('/')).toEqual(['/old', '/owner']);

        const { applied, revision } = await store.transact(
          [owned, { key: '/a', createRevision: 0 }],
          operations,
        );
        expect(applied).toBe(true);
        expect((await store.list('/')).items).toMatchObject([
          { key: '/a', revision },
          { key: '/b', revision },
          { key: '/owner' },
        ]);
      });

      test('take no revision when they change nothing', async () => {
        const revision = await revisionNow();
        expect(await write(store)).toEqual({ applied: true, revision });
        expect(await write(store, remove('/missing'))).toEqual({ applied: true, revision });
      });

      const puts = (count: number) => Array.from({ length: count }, (_, index) => put(`/${index}`));

      test('may be as long as the limit', async () => {
        await write(store, ...puts(TRANSACTION_OPERATIONS_MAX));
        expect(await keysOf('/')).toHaveLength(TRANSACTION_OPERATIONS_MAX);
      });

      test.each([
        ['too many operations', puts(TRANSACTION_OPERATIONS_MAX + 1)],
        ['too many bytes', [put('/a', 'x'.repeat(TRANSACTION_BYTES_MAX + 1))]],
        ['a key put twice', [put('/a'), put('/a')]],
        ['a key put and deleted', [put('/a'), remove('/a')]],
        ['an empty key', [put('/a'), put('')]],
      ])('are refused whole for %s', async (_, operations) => {
        await expect(write(store, ...operations)).rejects.toMatchObject({ code: 'InvalidArgument' });
        expect(await keysOf('/')).toEqual([]);
      });
    });

    describe('watches', () => {
      test('report past and then new changes under the prefix, once each and in order', async () => {
        const start = await write(store, put('/w/seen'));
        const past = await write(store, put('/w/a', '1'), put('/other'));
        const watch = record(store, '/w/', start.revision);
        const both = await write(store, put('/w/b', '2'), remove('/w/a'));
        const last = await write(store, put('/w/b', '3'));
        expect(await watch.atLeast(4)).toEqual([
          `+/w/a=1@${past.revision}`,
          `+/w/b=2@${both.revision}`,
          `-/w/a@${both.revision}`,
          `+/w/b=3@${last.revision}`,
        ]);
      });

      test('report the past without waiting for another write', async () => {
        const start = await revisionNow();
        const { revision } = await write(store, put('/a'));
        expect(await record(store, '/', start).atLeast(1)).toEqual([`+/a=@${revision}`]);
      });

      test('are silent once cancelled', async () => {
        const start = await revisionNow();
        const [cancelled, witness] = [record(store, '/', start), record(store, '/', start)];
        cancelled.cancel();
        await write(store, put('/a'));
        await witness.atLeast(1);
        expect(cancelled.seen).toEqual([]);
      });

      test('end when their history is gone, and resume from a new listing', async () => {
        const start = await revisionNow();
        await write(store, put('/w/a'));
        await write(store, put('/w/b'));
        await subject.compactHistory();
        const late = record(store, '/w/', start);
        await late.atLeast(1);

        const resumed = record(store, '/w/', await revisionNow());
        const { revision } = await write(store, put('/w/c'));
        expect(await resumed.atLeast(1)).toEqual([`+/w/c=@${revision}`]);
        expect(late.seen).toEqual(['compacted']);
      });
    });

    describe('leases', () => {
      test('take their keys with them when revoked', async () => {
        const [lease, other] = [await store.grantLease(5), await store.grantLease(5)];
        await write(store, put('/a', '', lease.id), put('/freed', '', lease.id), put('/other', '', other.id));
        const { revision } = await write(store, put('/freed'));
        expect((await store.get('/a'))?.leaseId).toBe(lease.id);
        const watch = record(store, '/', revision);

        await store.revokeLease(lease.id);
        await lease.lost;
        expect(await keysOf('/')).toEqual(['/freed', '/other']);
        expect(await watch.atLeast(1)).toEqual([`-/a@${await revisionNow()}`]);
      });

      test('take no more keys once ended, and may be revoked again', async () => {
        const lease = await store.grantLease(5);
        await store.revokeLease(lease.id);
        await store.revokeLease(lease.id);
        await expect(write(store, put('/a'), put('/b', '', lease.id))).rejects.toThrow(/lease/);
        expect(await keysOf('/')).toEqual([]);
      });

      test('leave no key behind when a write races with the revocation', async () => {
        const { id } = await store.grantLease(5);
        await Promise.allSettled([
          write(store, put('/a', '', id)),
          store.revokeLease(id),
          write(store, put('/b', '', id)),
        ]);
        expect(await keysOf('/')).toEqual([]);
      });

      test('are lost when the store is closed', async () => {
        const lease = await store.grantLease(5);
        await store.close();
        await expect(lease.lost).resolves.toBeUndefined();
      });
    });
  });
}
