import { RESTORE_ID, restoreRecords } from '../src/index.ts';
import { epochRecords } from '../src/member/records.ts';
import { Rig } from './harness.ts';
import { MemberRig } from './member-rig.ts';

const restoreOf = async ({ store }) => (await restoreRecords.get(store, RESTORE_ID))?.value;

/** Returns what puts the bookie's epoch back. */
async function backUp({ store, member: { id } }) {
  const { value } = (await epochRecords.get(store, id))!;
  return () => store.transact([], [epochRecords.put(id, value)]);
}

test.each<[string, (rig: MemberRig) => Promise<unknown>]>([
  ['a clean stop', (rig) => rig.stop()],
  ['ten seconds of writing', (rig) => rig.rest(10).then(() => rig.crash())],
])('a backup from before %s is noticed, and no earlier ledger takes entries', async (_, goOn) => {
  const rig = await MemberRig.start();
  const { id } = rig.member;
  const restore = await backUp(rig);
  await goOn(rig);
  await restore();
  expect(await rig.open()).toBe(id);
  expect(await restoreOf(rig)).toMatchObject({ state: 'found', reason: expect.stringContaining(id) });
  rig.crash();
  await rig.open();
  await expect(rig.append(1, 0)).rejects.toMatchObject({ code: 'Fenced' });
  await rig.append(2, 0);
});

test('a bookie that joined after the backup notices', async () => {
  const rig = await MemberRig.start();
  rig.crash();
  await rig.store.transact([], [epochRecords.delete(rig.member.id)]);
  await rig.open();
  expect(await restoreOf(rig)).toMatchObject({ state: 'found' });
});

test('one that was away while the restore was accepted does not stop the cluster again', async () => {
  const rig = await MemberRig.start();
  const restore = await backUp(rig);
  await rig.stop();
  await restore();
  await rig.store.transact([], [restoreRecords.put(RESTORE_ID, { state: 'finished', ledgerIdFloor: 100 })]);
  await rig.open();
  expect(await restoreOf(rig)).toMatchObject({ state: 'finished' });
});

test('epochs that never reached the metadata are no sign of a restore', async () => {
  const rig = await MemberRig.start();
  const transact = rig.store.transact.bind(rig.store);
  rig.store.transact = () => Promise.reject(new Error('lost'));
  for (let run = 0; run < 3; run++) {
    rig.crash();
    await expect(rig.open()).rejects.toThrow('lost');
  }
  rig.store.transact = transact;
  rig.crash();
  await rig.open();
  expect(await restoreOf(rig)).toBeUndefined();
});

test('a copy whose manifest is from before a move reports what is missing, and keeps the archive', async () => {
  const rig = await Rig.start();
  await rig.fill([1, 2], 40, 2000);
  await rig.restart();
  const manifest = rig.disk.readFile('/data/manifest.0');
  const segments = rig.files('segment');
  await rig.bookie.deleteLedgers([1]);
  await rig.rest(11);
  const archives = rig.files('archive');
  expect(archives).not.toEqual([]);
  await rig.restart(() => {
    for (const copy of [0, 1]) rig.disk.overwrite(`/data/manifest.${copy}`, 0, manifest);
    for (const path of rig.files('segment')) if (!segments.includes(path)) rig.disk.removeFile(path);
  });
  expect(rig.errors.join()).toContain('is missing');
  expect(rig.files('archive')).toEqual(archives);
});

test('a new bookie takes the marks that a wiped one left for no sign of a restore', async () => {
  const rig = await MemberRig.start();
  const { id } = rig.member;
  await rig.stop();
  rig.wipe(/manifest|journal/);
  expect(await rig.open()).not.toBe(id);
  await rig.append(2, 0);
  rig.crash();
  await rig.open();
  expect(await restoreOf(rig)).toBeUndefined();
});
