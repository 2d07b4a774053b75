import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nodeDisk, type Disk } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { describeStoreContract, type StoreUnderTest } from './contract.ts';
import { openStore, put, write } from './support.ts';

async function embedded(disk: Disk, directory: string): Promise<StoreUnderTest> {
  const reopen = () => openStore(disk, { directory });
  const store = await reopen();
  const compactHistory = async () => {
    await write(store, put('/filler/', 'x'.repeat(2 ** 20)));
  };
  return { store, reopen, compactHistory };
}

describeStoreContract('on a simulated disk', () => embedded(new SimulatedDisk(), '/meta'));

describeStoreContract('on the real disk', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'geminga-metadata-'));
  return { ...(await embedded(nodeDisk, directory)), dispose: () => rm(directory, { recursive: true }) };
});
