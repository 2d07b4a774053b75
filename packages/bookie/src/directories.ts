import { join, resolve } from 'node:path';
import { GemingaError } from '@geminga/protocol';
import { randomName, type DirectoryLock } from '@geminga/runtime';
import { ignoreMissing } from './io.ts';
import { ManifestStore, type Manifest } from './manifest.ts';
import type { Settings } from './settings.ts';
import { listGenerations } from './stored-file.ts';

/** An empty file whose name ends in the stamp: a name cannot be torn. */
const OWNER_PREFIX = 'owner-';
const FIRST_GENERATION = 1;
const STAMP_DIGITS = 16;

const STORE_FILE = /^(manifest\.[01]|owner-[0-9a-f]{16}|\d{12}\.(segment|archive))$/;

/** Whether a bookie would have made a file of that name. */
export function isStoreFile(name: string): boolean {
  return STORE_FILE.test(name);
}

/** One of the two directories has lost its contents. */
export class HalfStoreError extends GemingaError {
  constructor(message: string) {
    super('InvalidArgument', message);
  }
}

/** Locks the data directory and the journal directory, and makes sure that they belong together. */
export class Directories {
  readonly manifests: ManifestStore;
  private readonly locks: DirectoryLock[] = [];

  constructor(private readonly settings: Settings) {
    this.manifests = new ManifestStore(settings);
  }

  async open(): Promise<Manifest> {
    const { disk, dataDirectory, journalDirectory } = this.settings;
    await disk.makeDirectory(dataDirectory);
    await this.lock(dataDirectory);
    const manifest = await this.manifests.load();
    // Until the manifest has listed a segment, the first start did not finish and there is nothing to lose.
    const used = manifest !== undefined && manifest.nextGeneration > FIRST_GENERATION;
    if (used) await this.checkJournal(manifest);
    else await disk.makeDirectory(journalDirectory);
    if (resolve(journalDirectory) !== resolve(dataDirectory)) await this.lock(journalDirectory);
    const result = used ? manifest : await this.claimJournal(manifest);
    await disk.syncDirectory(journalDirectory);
    return result;
  }

  async close(): Promise<void> {
    await this.manifests.close();
    for (const lock of this.locks) await lock.release();
  }

  private async lock(directory: string): Promise<void> {
    if (!this.settings.isLocked) this.locks.push(await this.settings.disk.lock(directory));
  }

  private async checkJournal({ stamp, journalDirectory: lastUsed }: Manifest): Promise<void> {
    const { disk, dataDirectory, journalDirectory } = this.settings;
    const names = await disk.list(journalDirectory).catch(ignoreMissing);
    if (names?.includes(OWNER_PREFIX + stamp)) return;
    const isAnothers = names?.some((name) => name.startsWith(OWNER_PREFIX)) ?? false;
    let problem = 'is missing';
    if (isAnothers) problem = 'belongs to a different data directory';
    else if (names?.some(isSegmentFile)) problem = `lacks its file ${OWNER_PREFIX}${stamp}`;
    else if (names) problem = 'is empty';
    const message = `the journal directory ${journalDirectory} ${problem}: ${dataDirectory} needs its own journal, last seen at ${lastUsed}`;
    // Then a setting is wrong, and nothing is lost.
    const isElsewhere = (await disk.list(lastUsed).catch(() => undefined))?.includes(OWNER_PREFIX + stamp);
    throw isAnothers || isElsewhere
      ? new GemingaError('InvalidArgument', message)
      : new HalfStoreError(message);
  }

  private async claimJournal(unused: Manifest | undefined): Promise<Manifest> {
    const { settings } = this;
    const { disk, dataDirectory, journalDirectory } = settings;
    if ((await listGenerations(settings, 'archive')).length > 0) {
      throw new GemingaError('DataDamaged', `${dataDirectory} holds archives, but has lost its manifest`);
    }
    const manifest = unused ?? emptyManifest(settings);
    const ownerName = OWNER_PREFIX + manifest.stamp;
    const names = await disk.list(journalDirectory);
    if (
      !names.includes(ownerName) &&
      names.some((name) => name.startsWith(OWNER_PREFIX) || isSegmentFile(name))
    ) {
      throw new HalfStoreError(
        `the journal directory ${journalDirectory} belongs to a different data directory: ${dataDirectory} is new, or has lost its manifest`,
      );
    }
    if (!unused) await this.manifests.save(manifest);
    await (await disk.open(join(journalDirectory, ownerName), { create: true })).close();
    return manifest;
  }
}

function isSegmentFile(name: string): boolean {
  return isStoreFile(name) && name.endsWith('.segment');
}

function emptyManifest({ journalDirectory, random }: Settings): Manifest {
  return {
    stamp: (randomName(random) + randomName(random)).slice(0, STAMP_DIGITS),
    journalDirectory,
    nextGeneration: FIRST_GENERATION,
    highestLedgerId: -1,
    ledgerIdCeiling: -1,
    fenced: [],
    deleted: [],
    limbo: [],
    files: [],
  };
}
