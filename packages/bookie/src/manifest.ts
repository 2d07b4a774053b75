import { join } from 'node:path';
import { GemingaError } from '@geminga/protocol';
import type { DiskFile } from '@geminga/runtime';
import { unwrap, wrap } from './envelope.ts';
import type { EncodedIds } from './id-set.ts';
import { isOutOfSpace, readAt, roundUp } from './io.ts';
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
  readonly files: readonly FileEntry[];
}

interface Version {
  readonly sequence: number;
  readonly manifest: Manifest;
}

const NAMES = ['manifest.0', 'manifest.1'];
/** Room to grow in, so that saving seldom needs a new block from a full disk. */
const PADDING_BYTES = 16 * KIB;

/**
 * The manifest, kept twice. The copies are overwritten one after the other, and a save counts only when both
 * are: so a power cut leaves a whole one, and either can be damaged without losing anything that counted.
 */
export class ManifestStore {
  /** In the order to write them: the last is known to be whole. */
  private readonly copies: DiskFile[] = [];
  private sequence = 0;

  constructor(private readonly settings: Settings) {}

  /** Gives `undefined` if none was ever saved. */
  async load(): Promise<Manifest | undefined> {
    const { disk, dataDirectory, logger } = this.settings;
    const found: { path: string; bytes: Buffer; version: Version | undefined }[] = [];
    for (const path of NAMES.map((name) => join(dataDirectory, name))) {
      const file = await disk.open(path, { create: true, syncWrites: true });
      this.copies.push(file);
      // A killed process may have left it unsynced.
      await file.sync();
      const bytes = await readAt(file, 0, await file.size());
      const body = unwrap('GMMF', bytes, path);
      found.push({ path, bytes, version: body && (JSON.parse(body.toString()) as Version) });
    }
    await disk.syncDirectory(dataDirectory);

    const [first, second] = found.map(({ version }) => version);
    const newest = (first?.sequence ?? 0) > (second?.sequence ?? 0) ? first : second;
    if (!newest) {
      if (found[1]?.bytes.length === 0) return undefined;
      throw new GemingaError('DataDamaged', `both ${NAMES.join(' and ')} in ${dataDirectory} are damaged`);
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
      await copy.write([padded], 0);
      this.copies.reverse();
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.copies.map((copy) => copy.close()));
  }
}
