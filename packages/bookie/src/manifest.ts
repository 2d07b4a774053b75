import { join } from 'node:path';
import { GemingaError, type JsonShape, parseStored } from '@geminga/protocol';
import type { DiskFile } from '@geminga/runtime';
import { unwrap, wrap } from './envelope.ts';
import type { EncodedIds } from './id-set.ts';
import { ignoreMissing, isOutOfSpace, isUnreadable, readAt, roundUp } from './io.ts';
import { KIB, type Settings } from './settings.ts';
import type { FileEntry } from './stored-file.ts';

/** Which files should exist, and all that must outlive the segment it was journaled in. */
export interface Manifest {
  /** Eight random bytes, in hex, that tie the journal to this data directory. */
  readonly stamp: string;
  /** Where the journal was last, for the message to someone who starts without it. */
  readonly journalDirectory: string;
  readonly nextGeneration: number;
  readonly highestLedgerId: number;
  /** No open segment mentions a ledger above this. */
  readonly ledgerIdCeiling: number;
  readonly fenced: EncodedIds;
  readonly deleted: EncodedIds;
  readonly limbo: EncodedIds;
  /** How often damage was found. Missing means never. */
  readonly damageCount?: number;
  readonly scrub?: ScrubProgress;
  readonly files: readonly FileEntry[];
}

export interface ScrubProgress {
  /** Of the latest pass, or of the bookie if there has been none. */
  readonly startedAtMs: number;
  /** Of the last pass that came to its end. */
  readonly finishedAtMs?: number;
  /** While a pass is under way. */
  readonly generationsLeft?: readonly [first: number, last: number];
}

interface Copy {
  readonly path: string;
  file: DiskFile;
}

interface Version {
  readonly sequence: number;
  readonly manifest: Manifest;
}

const IDS_SHAPE = ['number'] as const;
const VERSION_SHAPE: JsonShape = {
  sequence: 'count',
  manifest: {
    stamp: 'text',
    journalDirectory: 'text',
    nextGeneration: 'count',
    highestLedgerId: 'number',
    ledgerIdCeiling: 'number',
    fenced: IDS_SHAPE,
    deleted: IDS_SHAPE,
    limbo: IDS_SHAPE,
    'damageCount?': 'count',
    'scrub?': { startedAtMs: 'number', 'generationsLeft?': IDS_SHAPE },
    files: [
      {
        kind: 'text',
        generation: 'count',
        sizeBytes: 'count',
        'seal?': { summaryPosition: 'count', summaryBytes: 'count', ledgers: IDS_SHAPE },
      },
    ],
  },
};

export const MANIFEST_NAMES = ['manifest.0', 'manifest.1'];
/** Room to grow in, so that saving seldom needs a new block from a full disk. */
const PADDING_BYTES = 16 * KIB;

/**
 * The manifest, kept twice. The copies are overwritten one after the other, and a save counts only when both
 * are: so a power cut leaves a whole one, and either can be damaged without losing anything that counted.
 */
export class ManifestStore {
  /** In the order to write them: the last is known to be whole. */
  private readonly copies: Copy[] = [];
  private sequence = 0;
  /** Of the last save that counted. */
  private savedSequence = 0;

  constructor(private readonly settings: Settings) {}

  /** Gives `undefined` if none was ever saved. */
  async load(): Promise<Manifest | undefined> {
    const { disk, dataDirectory, logger } = this.settings;
    const found: { path: string; bytes: Buffer; version: Version | undefined }[] = [];
    const readErrors: unknown[] = [];
    for (const path of MANIFEST_NAMES.map((name) => join(dataDirectory, name))) {
      const file = await this.open(path);
      this.copies.push({ path, file });
      // A killed process may have left it unsynced.
      await file.sync();
      const bytes = await readAt(file, 0, await file.size()).catch((error: unknown) => {
        if (!isUnreadable(error)) throw error;
        readErrors.push(error);
        return Buffer.alloc(0);
      });
      found.push({ path, bytes, version: versionIn(bytes, path) });
    }
    await disk.syncDirectory(dataDirectory);

    const [first, second] = found.map(({ version }) => version);
    const newest = (first?.sequence ?? 0) > (second?.sequence ?? 0) ? first : second;
    if (!newest) {
      // That may pass, so it is no reason to give the store up.
      if (readErrors.length > 0) throw readErrors[0];
      if (found[1]?.bytes.length === 0) return undefined;
      throw new GemingaError(
        'DataDamaged',
        `both ${MANIFEST_NAMES.join(' and ')} in ${dataDirectory} are damaged`,
      );
    }
    this.sequence = newest.sequence;
    if (first?.sequence !== second?.sequence) {
      const broken = found.find(({ version }) => !version);
      if (broken) logger.warn({ file: broken.path }, 'restoring a copy of the manifest from the other');
      if (newest === first) this.copies.reverse();
      await this.save(newest.manifest).catch((error: unknown) => {
        // A full disk must not stop the start. The next save begins with the copy that is behind.
        if (!isOutOfSpace(error)) throw error;
      });
    }
    return newest.manifest;
  }

  /** One at a time. */
  async save(manifest: Manifest): Promise<void> {
    const version: Version = { sequence: ++this.sequence, manifest };
    const envelope = wrap('GMMF', Buffer.from(JSON.stringify(version)));
    const padded = Buffer.concat([envelope], roundUp(envelope.length, PADDING_BYTES));
    for (const copy of [...this.copies]) {
      await copy.file.write([padded], 0);
      this.copies.reverse();
    }
    this.savedSequence = version.sequence;
  }

  /** Reads the copies back. One that is damaged, or has been removed or replaced, is written first by the next save. */
  async reopenDamaged(): Promise<void> {
    const { disk, dataDirectory, logger } = this.settings;
    for (const copy of [...this.copies]) {
      if (await this.isSound(copy.path)) continue;
      logger.warn({ file: copy.path }, `${copy.path} is damaged or missing, and is written again`);
      const replaced = copy.file;
      copy.file = await this.open(copy.path);
      if (this.copies[0] !== copy) this.copies.reverse();
      await replaced.close();
      await disk.syncDirectory(dataDirectory);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.copies.map((copy) => copy.file.close()));
  }

  /** The page cache may show a version whose sync failed. */
  private open(path: string): Promise<DiskFile> {
    return this.settings.disk.open(path, { create: true, syncWrites: true, uncached: true });
  }

  private async isSound(path: string): Promise<boolean> {
    let file: DiskFile | undefined;
    try {
      file = await this.settings.disk.open(path, { uncached: true }).catch(ignoreMissing);
      if (!file) return false;
      const version = versionIn(await readAt(file, 0, await file.size()), path);
      return version !== undefined && version.sequence >= this.savedSequence;
    } catch (err) {
      if (isUnreadable(err)) return false;
      this.settings.logger.warn({ err, file: path }, `${path} could not be scrubbed`);
      return true;
    } finally {
      await file?.close();
    }
  }
}

function versionIn(bytes: Buffer, path: string): Version | undefined {
  const body = unwrap('GMMF', bytes, path);
  if (!body) return undefined;
  const version = parseStored(path, body.toString(), VERSION_SHAPE) as Version;
  const { stamp, files } = version.manifest;
  const isSound = ({ kind, sizeBytes, seal }: FileEntry): boolean =>
    ['segment', 'archive'].includes(kind) && (!seal || seal.summaryPosition + seal.summaryBytes <= sizeBytes);
  if (/^[0-9a-f]{16}$/.test(stamp) && files.every(isSound)) return version;
  throw new GemingaError('DataDamaged', `${path} has a stamp or a file that cannot be`);
}
