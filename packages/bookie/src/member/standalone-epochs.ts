import type { MetadataStore } from '@geminga/metadata';
import type { Disk, Logger, Service } from '@geminga/runtime';
import { reportRestore } from '../restores.ts';
import { Epochs } from './epochs.ts';

export interface StandaloneEpochOptions {
  readonly disk: Disk;
  readonly logger: Logger;
  readonly metadata: MetadataStore;
  readonly dataDirectory: string;
  readonly bookieId: string;
}

/**
 * Reports a restore if standalone's metadata and its ledgers are not of the same run. With no replica to be filled
 * from, ledgers that are behind are kept. The epoch is raised now, and again by `close`.
 */
export async function keepStandaloneEpochs(options: StandaloneEpochOptions): Promise<Service> {
  const { disk, logger, metadata, dataDirectory, bookieId } = options;
  const place = { disk, dataDirectory, directories: [dataDirectory] };
  const epochs = await Epochs.read(place, metadata, bookieId, () =>
    reportRestore(metadata, 'the metadata is older than the ledgers'),
  );
  if (await epochs.isBehind()) {
    await reportRestore(metadata, 'the ledgers are older than the metadata');
    await epochs.catchUp();
  }
  await epochs.checkAlone();
  // A full disk must stop neither the start nor the stop.
  const raise = (): Promise<void> =>
    epochs.raise().catch((err: unknown) => logger.warn({ err }, 'the epoch could not be raised'));
  await raise();
  return { close: raise };
}
