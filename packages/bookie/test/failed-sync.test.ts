import type { Disk } from '@geminga/runtime';
import { SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import { altered, KIB, Rig, turn } from './harness.ts';
import { MemberRig } from './member-rig.ts';
import { Model } from './model.ts';

const SMALL = { segmentBytes: 32 * KIB, journalBytesMax: 64 * KIB };

// As on Linux, what a sync failed to write goes on looking written, also to the next process.
describe.each(['EIO', 'ENOSPC'])('a sync that fails with %s', (code) => {
  test('is not built on, by this process or the next, wherever it comes', async () => {
    for (let skip = 0; skip < 60; skip++) {
      const random = new SeededRandom(skip);
      const rig = await Rig.start(SMALL, new SimulatedDisk({ seed: skip }));
      const model = new Model(rig);
      const work = async (stepCount: number) => {
        for (let step = 0; step < stepCount && rig.fatal.length === 0; step++) {
          await model
            .step(random)
            .catch((error) => expect(error.code).toBe(code === 'EIO' ? 'Unavailable' : 'StorageFull'));
        }
      };
      rig.disk.failSync({ skip, code, staysCached: true });
      await work(120);
      expect(rig.fatal.splice(0)).toHaveLength(code === 'EIO' ? 1 : 0);
      await turn();
      rig.disk.kill();
      await rig.crash();
      await work(skip % 10);
      await rig.crash();
      await model.verify();
    }
  });

  test('leaves no group to build on, even if the process dies before it can erase it', async () => {
    for (let seed = 1; seed < 12; seed++) {
      const disk = new SimulatedDisk({ seed });
      const open: Disk['open'] = async (path, options) => {
        const file = await disk.open(path, options);
        const die = (error: Error) => (disk.kill(), Promise.reject(error));
        return { ...file, write: (buffers, position) => file.write(buffers, position).catch(die) };
      };
      const rig = await Rig.start({ disk: altered(disk, { open }) }, disk);
      await rig.append(1, 0);
      await turn();
      disk.failSync({ path: 'segment', code, staysCached: true });
      await expect(rig.append(1, 1, 1, 2000)).rejects.toThrow();
      rig.options = {};
      await rig.crash();
      const before = await rig.probe(1, 1, 2000);
      await rig.append(2, 0);
      await rig.crash();
      expect([await rig.probe(1, 1, 2000), await rig.probe(2, 0), rig.errors]).toEqual([
        before,
        'intact',
        [],
      ]);
    }
  });

  test('on a directory does not let that epoch be recorded', async () => {
    const rig = await MemberRig.start();
    const epochs = () => rig.disk.paths().filter((path) => path.startsWith('/data/epoch-'));
    const pass = async () => {
      rig.clock.advance(10_000);
      for (let turns = 0; turns < 20; turns++) await turn();
    };
    await pass();
    await rig.append(1, 1);
    await turn();
    rig.disk.failSync({ path: '/data', code });
    await pass();
    const [unsynced] = epochs();
    await pass();
    const recorded = JSON.parse(
      Buffer.from((await rig.store.get(`/bookie-epochs/${rig.member.id}`))!.value).toString(),
    );
    expect(epochs()).toEqual([`/data/epoch-${recorded.epoch}`]);
    expect(epochs()).not.toEqual([unsynced]);
    expect(rig.fatal).toEqual([]);
  });
});
