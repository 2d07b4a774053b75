import type { Disk } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import type { MetadataStore } from '../src/index.ts';
import { contents, LOG, openStore, put, record, remove, write } from './support.ts';

const STEPS = 12;
/** Small enough for the workload to compact several times. */
const options = { garbageBytes: 2500 };

/** Each step spans sectors, and changes three keys at once. */
const padded = (step: number) => `${step}`.padEnd(700, '.');
const operationsOf = (step: number) => [
  put('/count', `${step}`),
  put(`/${step}`, padded(step)),
  remove(`/${step - 1}`),
];
const stateAfter = (step: number) => (step === 0 ? {} : { '/count': `${step}`, [`/${step}`]: padded(step) });

/** The furthest that anyone was told the store had come. */
class Witness {
  step = 0;
  revision = 0;

  saw(step: number, revision: number) {
    this.step = Math.max(this.step, step);
    this.revision = Math.max(this.revision, revision);
  }

  async check(store: MetadataStore) {
    const { revision } = await store.list('/');
    const state = await contents(store);
    const step = Number(state['/count'] ?? 0);
    expect(state).toEqual(stateAfter(step));
    expect(step).toBeGreaterThanOrEqual(this.step);
    expect(revision).toBeGreaterThanOrEqual(this.revision);
    this.saw(step, revision);
  }
}

/** Opens the store and writes, two steps to a group, until it is done or the disk has crashed. */
async function work(disk: SimulatedDisk, witness: Witness) {
  const store = await openStore(disk, options).catch((error: unknown) => {
    if (!disk.crashed) throw error;
  });
  if (!store) return;
  await witness.check(store);
  const watch = record(store, '/count', witness.revision);
  const run = async (step: number) => witness.saw(step, (await write(store, ...operationsOf(step))).revision);
  while (witness.step < STEPS && !disk.crashed) {
    const results = await Promise.allSettled([run(witness.step + 1), run(witness.step + 2)]);
    if (!disk.crashed) expect(results).toMatchObject([{ status: 'fulfilled' }, { status: 'fulfilled' }]);
  }
  for (const event of watch.seen) witness.saw(Number(/=(\d+)/.exec(event)![1]), Number(event.split('@')[1]));
  await store.close();
}

async function countOperations() {
  const disk = new SimulatedDisk();
  await work(disk, new Witness());
  expect(disk.usedBytes).toBeLessThan((STEPS * 700) / 2);
  return disk.counts.operations;
}

async function recoverAndFinish(disk: SimulatedDisk, witness: Witness, scenario: object) {
  try {
    await work(disk, witness);
    expect(witness.step).toBe(STEPS);
    await witness.check(await openStore(disk.restart()));
  } catch (cause) {
    throw new Error(`in ${JSON.stringify(scenario)}`, { cause });
  }
}

test('a power cut at any point loses nothing that anyone saw, and splits no transaction', async () => {
  const operations = await countOperations();
  for (let seed = 0; seed < 20; seed++) {
    for (let point = 1; point <= operations; point++) {
      const [disk, witness] = [new SimulatedDisk({ seed: seed * 1000 + point }), new Witness()];
      disk.cutPowerAt(point);
      await work(disk, witness);
      expect(disk.crashed).toBe(true);
      await recoverAndFinish(disk.restart(), witness, { seed, point });
    }
  }
});

test('nor does a kill at any point, followed by a power cut during or soon after recovery', async () => {
  const operations = await countOperations();
  for (let killPoint = 1; killPoint <= operations; killPoint++) {
    for (let cutPoint = 1; cutPoint <= 24; cutPoint++) {
      const [disk, witness] = [new SimulatedDisk({ seed: killPoint * 1000 + cutPoint }), new Witness()];
      disk.killAt(killPoint);
      await work(disk, witness);
      const second = disk.restart();
      second.cutPowerAt(cutPoint);
      await work(second, witness);
      await recoverAndFinish(second.restart(), witness, { killPoint, cutPoint });
    }
  }
});

test('nor does a failed sync of the header, followed by a restart and then a power cut', async () => {
  const disk = new SimulatedDisk();
  await (await openStore(disk)).close();
  // After a failed sync, Linux shows the bytes until it evicts them, and no later sync writes them.
  let headerOnDisk = disk.readFile(LOG);
  let failing = false;
  const openFile = disk.open.bind(disk);
  disk.open = async (...args: Parameters<Disk['open']>) => {
    const file = await openFile(...args);
    const writeFile: typeof file.write = async (buffers, position) => {
      await file.write(buffers, position);
      if (position > 0) return;
      if (failing) throw new Error('EIO');
      headerOnDisk = Buffer.concat(buffers);
    };
    return { ...file, write: writeFile };
  };
  const first = await openStore(disk);
  failing = true;
  await expect(write(first, put('/a'))).rejects.toMatchObject({ code: 'Unavailable' });
  failing = false;
  await first.close();

  const seen = await contents(await openStore(disk));
  disk.overwrite(LOG, 0, headerOnDisk);
  expect(await contents(await openStore(disk.restart()))).toEqual(seen);
});

test.each(['EIO', 'ENOSPC'])(
  'a sync that failed with %s is not built on, though it looks done',
  async (code) => {
    for (let round = 0; round < 120; round++) {
      let disk = new SimulatedDisk({ seed: round });
      const witness = new Witness();
      const store = await openStore(disk, { ...options, onFatal: () => undefined });
      disk.failSync({ skip: round % 30, code, staysCached: true });
      for (let attempt = 0; attempt < STEPS; attempt++) {
        const step = witness.step + 1;
        await write(store, ...operationsOf(step)).then(
          ({ revision }) => witness.saw(step, revision),
          (error) => expect(error.code).toMatch(/^(Unavailable|StorageFull)$/),
        );
      }
      disk.kill();
      disk = disk.restart();
      // The next process has no room to write the header again.
      disk.failWrite({ code: 'ENOSPC' });
      await witness.check(await openStore(disk, options));
      await witness.check(await openStore(disk.restart(), options));
    }
  },
);
