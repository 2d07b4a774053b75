import { crc32c } from '@node-rs/crc32';
import { Bookie } from '../src/index.ts';
import { epochRecords } from '../src/member/records.ts';
import { optionsFor, runOf } from './harness.ts';
import { MemberRig, openMetadata, type Snapshot } from './member-rig.ts';

const STORE_FILE = /\/(manifest\.\d|owner-\w+|\d+\.segment|(epoch|recorded)-\d+)$/;
const asideOf = (path: string, number = 1) => path.replace(/[^/]+$/, `set-aside-${number}.$&`);

async function expectAfresh(rig: MemberRig, oldId: string) {
  expect(await rig.open()).not.toBe(oldId);
  expect(rig.member.apiFor(oldId)).toBeUndefined();
  expect(await rig.record()).toEqual({ address: 'here:3181', zone: 'a', state: 'active' });
  expect(await rig.member.api.holdings([1])).toEqual([[]]);
  await rig.append(2, 0);
}

function expectKept(rig: MemberRig, before: Snapshot) {
  const now = rig.snapshot();
  const changed = [...before].filter(
    ([path, bytes]) => !now.get(STORE_FILE.test(path) ? asideOf(path) : path)?.equals(bytes),
  );
  expect(changed.map(([path]) => path)).toEqual([]);
}

function damageManifests(rig: MemberRig) {
  for (const copy of [0, 1]) rig.disk.flipBit(`/data/manifest.${copy}`, 40);
}

describe('a bookie keeps its id', () => {
  test('when it stops, crashes or moves, with one directory or two', async () => {
    for (const journalDirectory of ['/journal', '/data']) {
      const rig = new MemberRig(await openMetadata());
      const id = await rig.open({ journalDirectory });
      await rig.append(1, 0);
      await rig.stop();
      expect(await rig.open({ journalDirectory })).toBe(id);
      rig.crash();
      expect(await rig.open({ journalDirectory, address: 'there:1', zone: 'b' })).toBe(id);
      expect(await rig.record()).toEqual({ address: 'there:1', zone: 'b', state: 'active' });
      expect(await rig.read(1, 0)).toEqual(runOf(1, 0));
    }
  });

  test('with the power cut anywhere in a start and a stop', async () => {
    const rig = await MemberRig.start();
    const { id } = rig.member;
    await rig.stop();
    for (let nth = 1, isDone = false; !isDone; nth++) {
      rig.disk.cutPowerAt(nth);
      await rig.open().then(() => rig.member.close()).catch(() => undefined); // prettier-ignore
      isDone = !rig.disk.crashed;
      rig.crash();
      expect([nth, await rig.open()]).toEqual([nth, id]);
      await rig.stop();
    }
  });

  test('when etcd is restored from an older backup', async () => {
    const rig = await MemberRig.start();
    const { id } = rig.member;
    await rig.stop();
    await rig.store.transact([], [epochRecords.put(id, { epoch: 1 })]);
    expect(await rig.open()).toBe(id);
  });

  test('when part of its files is lost, and says so', async () => {
    const rig = await MemberRig.start();
    const { id } = rig.member;
    await rig.stop();
    rig.wipe(/segment$/);
    expect(await rig.open()).toBe(id);
    expect((await rig.live())?.damageCount).toBeGreaterThan(0);
    await expect(rig.read(1, 0)).rejects.toMatchObject({ code: 'DataDamaged' });
  });
});

describe('a bookie joins under a new id', () => {
  test.each<[string, (rig: MemberRig) => void]>([
    ['everything is wiped', (rig) => rig.wipe(/./)],
    ['the journal is wiped', (rig) => rig.wipe(/^\/journal/)],
    ['the data directory is wiped', (rig) => rig.wipe(/^\/data/)],
    ['the manifests are gone', (rig) => rig.wipe(/manifest/)],
    ['the manifests are damaged', damageManifests],
  ])('when %s, and keeps what was left', async (_, meddle) => {
    const rig = await MemberRig.start();
    const { id } = rig.member;
    await rig.stop();
    meddle(rig);
    await rig.restore(
      new Map(['/data/notes', '/journal/my.segment'].map((path) => [path, Buffer.from('mine')])),
    );
    const before = rig.snapshot();
    await expectAfresh(rig, id);
    expectKept(rig, before);
    expect(rig.errors).toHaveLength(before.size > 2 ? 1 : 0);
    const newId = rig.member.id;
    await rig.stop();
    expect(await rig.open()).toBe(newId);
  });

  test.each<[string, RegExp, boolean]>([
    ['both directories', /./, true],
    ['the journal', /^\/journal/, true],
    ['the data directory', /^\/data/, true],
    ['both directories, over the newer files', /./, false],
  ])('when a snapshot of %s is restored', async (_, pattern, wipesFirst) => {
    const rig = await MemberRig.start();
    const { id } = rig.member;
    const snapshot = rig.snapshot();
    await rig.append(1, 1);
    await rig.stop();
    if (wipesFirst) rig.wipe(pattern);
    await rig.restore(snapshot, pattern);
    await expectAfresh(rig, id);
    expect(rig.errors.at(-1)).toContain('older than those it last ran with');
  });

  test.each([
    ['restart', (rig: MemberRig) => (rig.crash(), rig.open())],
    ['while', (rig: MemberRig) => rig.rest(10)],
  ])('when a snapshot is a %s behind a bookie that never stopped cleanly', async (_, goOn) => {
    const rig = await MemberRig.start();
    const { id } = rig.member;
    const snapshot = rig.snapshot();
    await goOn(rig);
    rig.crash();
    rig.wipe(/./);
    await rig.restore(snapshot);
    await expectAfresh(rig, id);
  });

  test('when it was given up while away, each time beside the files of the last', async () => {
    const rig = await MemberRig.start();
    for (const number of [1, 2]) {
      const { id } = rig.member;
      await rig.stop();
      await rig.setState('lost');
      await expectAfresh(rig, id);
      expect(await rig.record(id)).toMatchObject({ state: 'lost' });
      expect(rig.disk.paths()).toContain(asideOf('/data/manifest.0', number));
    }
  });

  test('with a crash anywhere on the way', async () => {
    for (let nth = 1, isDone = false; !isDone; nth++) {
      const rig = await MemberRig.start(nth);
      const { id } = rig.member;
      await rig.stop();
      damageManifests(rig);
      const before = rig.snapshot();
      rig.disk[nth % 3 === 0 ? 'killAt' : 'cutPowerAt'](nth);
      await rig.open().catch(() => undefined);
      isDone = !rig.disk.crashed;
      rig.crash();
      await expectAfresh(rig, id);
      expectKept(rig, before);
    }
  });
});

describe('a bookie refuses to start, and sets nothing aside,', () => {
  async function expectRefusal(rig: MemberRig, message: string, overrides = {}) {
    await expect(rig.open(overrides)).rejects.toThrow(message);
    expect(rig.disk.paths().filter((path) => path.includes('aside'))).toEqual([]);
    expect(rig.clock.pendingTimers).toBe(0);
  }

  test('while another process has its directories', async () => {
    await expectRefusal(await MemberRig.start(), 'in use by another Geminga process');
  });

  test('on a newer format', async () => {
    const rig = await MemberRig.start();
    await rig.stop();
    const bytes = rig.disk.readFile('/data/manifest.0');
    bytes.writeUInt32LE(2, 8);
    bytes.writeUInt32LE(crc32c(bytes.subarray(8, 16 + bytes.readUInt32LE(12))), 4);
    rig.disk.overwrite('/data/manifest.0', 0, bytes);
    await expectRefusal(rig, 'has format version 2');
  });

  test.each(['EACCES', 'ENOSPC', 'EIO'])('on %s', async (code) => {
    const rig = await MemberRig.start();
    const { id } = rig.member;
    await rig.stop();
    rig.disk.failSync({ path: 'manifest', code });
    await expectRefusal(rig, code);
    expect(await rig.open()).toBe(id);
  });

  test('while etcd is away', async () => {
    const rig = await MemberRig.start();
    await rig.stop();
    rig.outage = 'failing';
    await expectRefusal(rig, 'etcd is away');
  });

  test('in a different cluster, even when damaged', async () => {
    const rig = await MemberRig.start();
    await rig.stop();
    damageManifests(rig);
    rig.store = await openMetadata();
    await expectRefusal(rig, 'no bookie has used this metadata');
    expect((await rig.store.list('/')).items).toEqual([]);
    rig.store = (await MemberRig.start(2)).store;
    await expectRefusal(rig, '/data belongs to a different cluster');
  });

  test("on any of a standalone server's directories", async () => {
    const rig = new MemberRig(await openMetadata());
    await (
      await Bookie.open(optionsFor(rig.disk, { dataDirectory: '/s/ledgers', journalDirectory: '/j' }))
    ).close();
    await rig.disk.makeDirectory('/s/metadata');
    const before = rig.disk.paths();
    for (const overrides of [
      { dataDirectory: '/s' },
      { dataDirectory: '/s/ledgers' },
      { journalDirectory: '/j' },
    ]) {
      await expectRefusal(rig, 'holds the data of a standalone server', overrides);
    }
    expect(rig.disk.paths()).toEqual(before);
  });

  test("on another bookie's journal, or with its own left where it was", async () => {
    const rig = await MemberRig.start();
    await rig.stop();
    await rig.open({ dataDirectory: '/data2', journalDirectory: '/journal2' });
    await rig.stop();
    await expectRefusal(rig, 'last seen at /journal', { journalDirectory: '/typo' });
    rig.wipe(/^\/journal\//);
    await expectRefusal(rig, 'belongs to a different data directory', { journalDirectory: '/journal2' });
  });
});
