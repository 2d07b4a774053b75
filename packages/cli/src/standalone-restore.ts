import { join } from 'node:path';
import { type Bookie, keepStandaloneEpochs, reportRestore } from '@geminga/bookie';
import { findMismatch } from '@geminga/ledger';
import type { MetadataStore } from '@geminga/metadata';
import { type Logger, nodeDisk as disk, type Service } from '@geminga/runtime';

/** An operator makes it after restoring a whole directory, which nothing else can tell from a restart. */
const RESTORED_FILE = 'RESTORED';

interface Stores {
  readonly directory: string;
  readonly metadata: MetadataStore;
  readonly bookie: Bookie;
  readonly bookieId: string;
  readonly logger: Logger;
}

/** Reports a restore if the data directory is not as this server left it. Close it before the stores. */
export async function checkForRestore({ directory, bookie, ...stores }: Stores): Promise<Service> {
  const { metadata } = stores;
  const mismatch = await findMismatch(metadata, bookie);
  if (mismatch !== undefined) await reportRestore(metadata, mismatch);
  if ((await disk.list(directory)).includes(RESTORED_FILE)) {
    await reportRestore(metadata, `the data directory had the file ${RESTORED_FILE}`);
    await disk.remove(join(directory, RESTORED_FILE));
    await disk.syncDirectory(directory);
  }
  return keepStandaloneEpochs({ ...stores, disk, dataDirectory: join(directory, 'ledgers') });
}
