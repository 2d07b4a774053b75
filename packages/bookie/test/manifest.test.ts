import { SimulatedDisk } from '@geminga/runtime/testing';
import { ManifestStore, type Manifest } from '../src/manifest.ts';
import { settingsFrom } from '../src/settings.ts';
import { optionsFor, seeds } from './harness.ts';

/** Many sectors long, all different from one version to the next, so that any tear spoils it. */
function manifestOf(version: number) {
  return { nextGeneration: version, deleted: Array(2000).fill(version) } as unknown as Manifest;
}

test('what was saved or loaded is never lost, through any mix of kills, power cuts and full disks', async () => {
  for (const random of seeds(30)) {
    let disk = new SimulatedDisk({ seed: random.seed });
    await disk.makeDirectory('/data');
    let version = 0;
    let promised = 0;
    for (let life = 0; life < 60; life++) {
      const store = new ManifestStore(settingsFrom(optionsFor(disk)));
      disk[random.pick(['cutPowerAt', 'killAt'] as const)](random.integer(9, 14));
      if (random.chance(0.3)) disk.failWrite({ skip: random.integer(0, 2), code: 'ENOSPC' });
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
