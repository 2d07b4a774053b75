import { SimulatedDisk } from '@geminga/runtime/testing';
import { ManifestStore, type Manifest } from '../src/manifest.ts';
import { settingsFrom } from '../src/settings.ts';
import { KIB, optionsFor, seeds } from './harness.ts';

/** Many sectors long, all different from one version to the next, so that any tear spoils it. */
function manifestOf(version: number): Manifest {
  const place = { stamp: '0123456789abcdef', journalDirectory: '/journal', files: [] };
  const ledgers = { highestLedgerId: 0, ledgerIdCeiling: 0, fenced: [], limbo: [] };
  return { ...place, ...ledgers, nextGeneration: version, deleted: Array(2000).fill(version) };
}

test('what was saved or loaded is never lost, through any mix of kills, power cuts, full disks and failed syncs', async () => {
  for (const random of seeds(30)) {
    let disk = new SimulatedDisk({ seed: random.seed });
    await disk.makeDirectory('/data');
    let version = 0;
    let promised = 0;
    for (let life = 0; life < 60; life++) {
      const store = new ManifestStore(settingsFrom(optionsFor(disk)));
      disk[random.pick(['cutPowerAt', 'killAt'] as const)](random.integer(9, 14));
      if (random.chance(0.3)) disk.failWrite({ skip: random.integer(0, 2), code: 'ENOSPC' });
      if (random.chance(0.4))
        disk.failSync({ skip: random.integer(2, 6), code: 'ENOSPC', staysCached: true });
      const survive = (error: unknown) => expect((error as { code: string }).code).toMatch(/^(EIO|ENOSPC)$/);
      const loaded = await store.load().then((manifest) => manifest?.nextGeneration ?? 0, survive);
      if (loaded !== undefined) {
        expect(loaded).toBeGreaterThanOrEqual(promised);
        promised = loaded;
        while (!disk.crashed)
          await store.save(manifestOf(++version)).then(() => (promised = version), survive);
      }
      disk = disk.restart();
    }
    expect(promised).toBeGreaterThan(0);
  }
});

test('loads on a full disk where only one copy had room to grow', async () => {
  let disk = new SimulatedDisk();
  await disk.makeDirectory('/data');
  const store = new ManifestStore(settingsFrom(optionsFor(disk)));
  await store.load();
  await store.save(manifestOf(1));
  disk.capacityBytes = disk.usedBytes + 16 * KIB;
  await expect(store.save(manifestOf(123_456_789))).rejects.toMatchObject({ code: 'ENOSPC' });

  for (let start = 0; start < 2; start++) {
    disk = disk.restart();
    expect(await new ManifestStore(settingsFrom(optionsFor(disk))).load()).toEqual(manifestOf(123_456_789));
  }
});

test('a copy whose sync failed is not taken for the whole one while the other is written', async () => {
  for (let round = 0; round < 60; round++) {
    let disk = new SimulatedDisk({ seed: round });
    const open = () => new ManifestStore(settingsFrom(optionsFor(disk)));
    await disk.makeDirectory('/data');
    const store = open();
    await store.load();
    await store.save(manifestOf(1));
    disk.failSync({ staysCached: true });
    await expect(store.save(manifestOf(2))).rejects.toThrow('EIO');
    disk.kill();
    disk = disk.restart();
    disk.cutPowerAt(10);
    await open()
      .load()
      .catch(() => undefined);
    disk = disk.restart();
    expect([1, 2]).toContain((await open().load())!.nextGeneration);
  }
});
