import { crc32c } from '@node-rs/crc32';
import type { Catalog } from './catalog.ts';
import { Summary } from './file-index.ts';
import type { Readable } from './io.ts';
import type { OpenSegment } from './open-segment.ts';
import { Rows } from './rows.ts';
import { BLOCK_BYTES, GROUP_HEADER_BYTES, SegmentFormat } from './segment-format.ts';
import { KIB } from './settings.ts';
import type { StoredFile } from './stored-file.ts';
import { Window } from './window.ts';

const WINDOW_BYTES = 512 * KIB;

interface Checksummed {
  readonly position: number;
  readonly bytes: number;
  readonly checksum: number;
}

/** Reads a file from front to back, to tell whether anything is wrong with it. It does not say what. */
export class FileCheck {
  private readonly runs: Window;

  constructor(
    private readonly file: StoredFile,
    private readonly source: Readable,
    private readonly catalog: Catalog,
  ) {
    this.runs = new Window(source, Math.min(file.sizeBytes, WINDOW_BYTES));
  }

  /** As far as it is synced. Its directories count too: they are all that a start would have to go by. */
  async isOpenSegmentSound(segment: OpenSegment): Promise<boolean> {
    return (await this.areGroupsSound(segment.end)) && this.isHeaderSound(segment);
  }

  async isSealedFileSound(): Promise<boolean> {
    const { file, source, catalog } = this;
    if (!file.seal || !(await Summary.read(source, file, file.seal))) return false;
    const index = new Window(source, Math.min(file.sizeBytes, WINDOW_BYTES));
    let runsEnd = file.seal.summaryPosition;
    for (const { ledgerId, rows: stored } of file.index.holdings()) {
      if (stored instanceof Rows) return false;
      runsEnd = Math.min(runsEnd, stored.position);
      if (catalog.deleted.has(ledgerId)) continue;
      const encoded = await index.read(stored.position, stored.bytes);
      if (!matches(encoded, stored)) return false;
      // Only an archive has a ledger's runs side by side.
      if (file.kind === 'archive' && !(await this.areRunsSound(new Rows(encoded)))) return false;
    }
    return file.kind === 'archive' || this.areGroupsSound(runsEnd);
  }

  private async isHeaderSound(segment: OpenSegment): Promise<boolean> {
    // A mark may be under way, and a read beside it may be torn.
    for (;;) {
      const markCount = await segment.marksSettled();
      const block = await new Window(this.source, BLOCK_BYTES).read(0, BLOCK_BYTES);
      if (this.format.decodeSyncedBytes(block, this.file.path) !== undefined) return true;
      if ((await segment.marksSettled()) === markCount) return false;
    }
  }

  private async areRunsSound(rows: Rows): Promise<boolean> {
    for (let place = 0; place < rows.length; place++) {
      const row = rows.at(place);
      if (!matches(await this.runs.read(row.position, row.bytes), row)) return false;
    }
    return true;
  }

  private async areGroupsSound(end: number): Promise<boolean> {
    const { runs, format, catalog } = this;
    // What lies behind may be in the middle of a write.
    runs.limit = end;
    for (let position = BLOCK_BYTES; position < end;) {
      const directoryBytes = format.directoryBytes(await runs.read(position, GROUP_HEADER_BYTES), position);
      const group = directoryBytes && format.decodeGroup(await runs.read(position, directoryBytes), position);
      if (!group) return false;
      for (const record of group.records) {
        if (record.bytes === 0 || catalog.deleted.has(record.ledgerId)) continue;
        const run = runs.peek(record.position, record.bytes);
        if (!matches(run ?? (await runs.read(record.position, record.bytes)), record)) return false;
      }
      position = group.end;
    }
    return true;
  }

  private get format(): SegmentFormat {
    return new SegmentFormat(this.catalog.stamp, this.file.generation);
  }
}

function matches(found: Buffer, { bytes, checksum }: Checksummed): boolean {
  return found.length === bytes && crc32c(found) === checksum;
}
