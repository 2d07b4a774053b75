import { Report } from '@geminga/runtime';
import { bookieRecords, liveBookieRecords } from '../src/index.ts';
import { INSTANCE_KEY, instanceRecords } from '../src/member/records.ts';
import { entryOf, runOf } from './harness.ts';
import { MemberRig } from './member-rig.ts';

const leaseOf = async (rig: MemberRig) => (await liveBookieRecords.get(rig.store, rig.member.id))!.leaseId!;

test('leaves the registry first, and then stops with nothing left behind', async () => {
  const rig = await MemberRig.start();
  expect(rig.member.isReady).toBe(true);
  expect(await rig.live()).toMatchObject({ grpcAddress: 'here:3182', writable: true, refusesAppends: false });
  await rig.member.leave();
  await rig.rest(4);
  expect([rig.member.isReady, await rig.live()]).toEqual([false, undefined]);
  await Promise.all([rig.append(1, 1), rig.member.close()]);
  await expect(rig.read(1, 0)).rejects.toMatchObject({ code: 'Unavailable' });
  expect([rig.clock.pendingTimers, rig.disk.openFiles]).toEqual([0, 0]);
});

test('takes over the key of its last run, and restores what vanishes', async () => {
  const rig = await MemberRig.start();
  const { id } = rig.member;
  const staleLease = await leaseOf(rig);
  rig.crash();
  await rig.open();
  expect(await leaseOf(rig)).not.toBe(staleLease);

  await rig.setState('decommissioned');
  await rig.rest();
  await rig.store.transact([], [liveBookieRecords.delete(id), bookieRecords.delete(id)]);
  await rig.rest();
  expect(await rig.record()).toMatchObject({ state: 'decommissioned' });
  await rig.store.revokeLease(await leaseOf(rig));
  await rig.rest();
  expect(await rig.live()).toMatchObject({ refusesAppends: true });
});

test('serves while etcd is away, and registers again', async () => {
  const rig = await MemberRig.start();
  const leaseId = await leaseOf(rig);
  rig.outage = 'failing';
  await rig.store.revokeLease(leaseId);
  await rig.rest(12);
  await rig.append(5, 0);
  expect([rig.member.isReady, await rig.live()]).toEqual([true, undefined]);
  rig.outage = undefined;
  await rig.rest(1);
  expect(await rig.live()).toMatchObject({ highestLedgerId: 5 });
});

test('stops although etcd never answers', async () => {
  const rig = await MemberRig.start();
  rig.outage = 'hanging';
  await Promise.all([rig.member.close(), rig.rest(5)]);
  expect([rig.clock.pendingTimers, rig.disk.openFiles]).toEqual([0, 0]);
});

test('publishes figures every few seconds, trouble at once, and nothing when idle', async () => {
  const rig = await MemberRig.start();
  await rig.rest();
  expect(await rig.live()).toMatchObject({ highestLedgerId: -1 });
  await rig.rest(12);
  expect(await rig.live()).toMatchObject({ highestLedgerId: 1, usedBytes: 104 });
  const { transactionCount } = rig;
  await rig.rest(30);
  expect(rig.transactionCount).toBe(transactionCount);

  const segment = rig.disk.paths().find((path) => path.endsWith('.segment'))!;
  rig.disk.flipBit(segment, rig.disk.readFile(segment).indexOf(entryOf(1, 0)));
  await expect(rig.read(1, 0)).rejects.toMatchObject({ code: 'DataDamaged' });
  await rig.rest();
  expect(await rig.live()).toMatchObject({ damageCount: 1 });
  rig.disk.capacityBytes = rig.disk.usedBytes + 1000;
  await rig.rest(1);
  expect(await rig.live()).toMatchObject({ writable: false });
});

describe('draining', () => {
  test('refuses appends of every kind, also after a restart, and serves the rest', async () => {
    const rig = await MemberRig.start();
    await rig.setState('draining');
    await rig.rest();
    const status = async (report = new Report()) => {
      await rig.member.report(report);
      return report.sumOf('bookie_SERVER_STATUS');
    };
    for (let run = 0; run < 2; run++) {
      expect(await rig.live()).toMatchObject({ refusesAppends: true });
      expect(await status()).toBe(0);
      for (const kind of ['data', 'state', 'recovery'] as const) {
        await expect(rig.append(2, 0, kind)).rejects.toMatchObject({ code: 'Unavailable', retryable: true });
      }
      expect([await rig.member.api.fence(1), await rig.read(1, 0)]).toEqual([-1, runOf(1, 0)]);
      await rig.stop();
      await rig.open({ address: `moved:${run}` });
      await rig.rest();
    }
    await rig.setState('active');
    await rig.rest();
    expect(await rig.live()).toMatchObject({ refusesAppends: false });
    expect(await status()).toBe(1);
    await rig.append(2, 0);
  });

  test('is published only once what was accepted is synced', async () => {
    const rig = await MemberRig.start();
    await rig.rest();
    const deferred: (() => void)[] = [];
    rig.clock.defer = (task) => void deferred.push(task);
    const accepted = rig.append(1, 1);
    await rig.setState('draining');
    await rig.rest(4);
    await expect(rig.append(1, 2)).rejects.toThrow('is draining');
    expect(await rig.live()).toMatchObject({ refusesAppends: false });
    for (const task of deferred) task();
    await accepted;
    await rig.rest();
    expect(await rig.live()).toMatchObject({ refusesAppends: true });
  });

  test('ends only once the registry no longer says that appends are refused', async () => {
    const rig = await MemberRig.start();
    await rig.setState('draining');
    await rig.rest();
    const transact = rig.store.transact.bind(rig.store);
    const changed = rig.setState('active');
    rig.store.transact = (conditions, operations) =>
      operations[0]?.key.startsWith(liveBookieRecords.prefix)
        ? Promise.reject(new Error('timed out'))
        : transact(conditions, operations);
    await changed;
    await rig.rest(1);
    await expect(rig.append(1, 1)).rejects.toThrow('is becoming active');
    rig.store.transact = transact;
    await rig.rest(1);
    await rig.append(1, 1);
  });
});

test('given up as lost while it runs, it joins as a new bookie and never answers for the old', async () => {
  const rig = await MemberRig.start();
  const { id, api } = rig.member;
  await rig.setState('lost');
  await rig.rest(1);
  expect(rig.member.id).not.toBe(id);
  expect([rig.member.isReady, rig.member.apiFor(id), await rig.live(id)]).toEqual([
    true,
    undefined,
    undefined,
  ]);
  expect(await rig.live()).toMatchObject({ usedBytes: 0 });
  await expect(rig.read(1, 0, api)).rejects.toMatchObject({ code: 'Unavailable' });
  await rig.append(2, 0);
  expect(rig.disk.paths()).toContain('/data/set-aside-1.manifest.0');
  await rig.member.close();
  expect([rig.fatal, rig.clock.pendingTimers]).toEqual([[], 0]);
});

test('given up as lost just as it registers again, it is never offered under the old id', async () => {
  const rig = await MemberRig.start();
  const { id } = rig.member;
  await rig.rest();
  const transact = rig.store.transact.bind(rig.store);
  let isRegistered;
  rig.store.transact = async (conditions, operations) => {
    if (operations[0]?.key !== liveBookieRecords.prefix + id) return transact(conditions, operations);
    await rig.setState('lost');
    const outcome = await transact(conditions, operations);
    isRegistered ||= outcome.applied;
    return outcome;
  };
  await rig.store.revokeLease(await leaseOf(rig));
  await rig.rest(1);
  expect(isRegistered).toBe(false);
  expect(rig.member.id).not.toBe(id);
});

test('written off while it was away, it comes back in time and keeps its id', async () => {
  const rig = await MemberRig.start();
  const { id } = rig.member;
  await rig.member.close();
  const { value } = (await bookieRecords.get(rig.store, id))!;
  await rig.store.transact([], [bookieRecords.put(id, { ...value, writtenOff: true })]);
  await rig.open();
  expect([rig.member.id, (await bookieRecords.get(rig.store, id))!.value]).toEqual([id, value]);
});

describe('it stops for good', () => {
  test('when a copy of its directories starts elsewhere', async () => {
    const rig = await MemberRig.start();
    const copy = new MemberRig(rig.store);
    await copy.restore(rig.snapshot());
    await copy.open({ address: 'there:3181' });
    await rig.rest(1);
    expect(rig.fatal.map(String)).toEqual([expect.stringContaining('another process has started as bookie')]);
    await expect(rig.append(1, 1)).rejects.toMatchObject({ code: 'Unavailable' });
    expect([copy.fatal, await rig.record()]).toMatchObject([[], { address: 'there:3181' }]);
  });

  test("when etcd has become another cluster's", async () => {
    const rig = await MemberRig.start();
    await rig.store.transact([], [instanceRecords.put(INSTANCE_KEY, { instanceId: 'other' })]);
    await rig.store.revokeLease(await leaseOf(rig));
    await rig.rest(1);
    expect(rig.fatal.map(String)).toEqual([expect.stringContaining('belongs to a different cluster')]);
    expect(await rig.live()).toBeUndefined();
  });
});
