import { crc32c } from '@node-rs/crc32';
import { ReadError } from './fetcher.ts';
import { type Holding, OpenIndex, Summary } from './file-index.ts';
import { IdSet } from './id-set.ts';
import type { Parts } from './parts.ts';
import { Rows } from './rows.ts';
import type { StoredFile } from './stored-file.ts';

const RETRY_MS_MIN = 1_000;
const RETRY_MS_MAX = 600_000;

/**
 * Decides when the mover may carry off what is intact in a damaged file, and remove it. That is once all the
 * rest has been repaired or deleted: until then, its remains may be the only copy that anyone has.
 */
export class DamagedFiles {
  private readonly retries = new Map<StoredFile, { readonly atMs: number; readonly waitMs: number }>();

  constructor(private readonly parts: Parts) {}

  /** A file that can go now. Its `expendable` says what to leave behind. */
  async next(liveBytesMax: number): Promise<StoredFile | undefined> {
    const { settings, catalog } = this.parts;
    for (const file of this.retries.keys()) if (!catalog.files.has(file)) this.retries.delete(file);
    for (const file of [...catalog.files].filter(({ damaged, seal }) => damaged && seal)) {
      const nowMs = settings.clock.monotonic();
      const retry = this.retries.get(file);
      if ((retry && retry.atMs > nowMs) || file.liveBytes > liveBytesMax) continue;
      const waitMs = retry ? Math.min(RETRY_MS_MAX, 2 * retry.waitMs) : RETRY_MS_MIN;
      this.retries.set(file, { atMs: nowMs + waitMs, waitMs });
      try {
        if (await this.canGo(file)) return file;
      } catch (error) {
        if (!(error instanceof ReadError)) throw error;
      }
    }
    return undefined;
  }

  /** Call with a recovery write, before it is made. */
  noteRepair(ledgerId: number, entryId: number): void {
    const { catalog } = this.parts;
    for (const file of this.noteChange(ledgerId)) {
      if (!file.hasUnknownLoss) continue;
      // A recovery writes back what it read here. Only another replica can bring an entry that was lost.
      const isHeld = catalog
        .holdersOf(ledgerId)
        .some(([, { firstEntryId, lastEntryId }]) => firstEntryId <= entryId && entryId <= lastEntryId);
      if (isHeld) continue;
      // That one ledger has a replica says nothing of the others.
      if (file.unrepaired) file.unrepaired.delete(ledgerId);
      else file.hasUnknownLoss = false;
    }
  }

  /** Has the files that wait for a ledger looked at again soon, and gives them. */
  noteChange(ledgerId: number): StoredFile[] {
    const { catalog } = this.parts;
    if (catalog.damageCount === 0) return [];
    const files = [...catalog.files].filter(
      ({ damaged, seal }) => damaged && seal && IdSet.decode(seal.ledgers).has(ledgerId),
    );
    for (const file of files) this.retries.delete(file);
    return files;
  }

  private async canGo(file: StoredFile): Promise<boolean> {
    const { catalog } = this.parts;
    if (file.index instanceof OpenIndex) await this.retrySummary(file);
    if (file.hasUnknownLoss && !(file.unrepaired && catalog.deleted.hasAll(file.unrepaired))) return false;
    file.expendable.clear();
    for (const ledgerId of new Set(file.flaws.values())) {
      const holding = catalog.deleted.has(ledgerId) ? undefined : file.index.holding(ledgerId);
      if (holding && !(await this.isMadeGood(file, holding))) return false;
    }
    return true;
  }

  /** Whether each of a ledger's flaws has another copy here, or has passed. */
  private async isMadeGood(file: StoredFile, holding: Holding): Promise<boolean> {
    const { catalog, fetcher, inventory } = this.parts;
    const { ledgerId, firstEntryId, lastEntryId } = holding;
    const held = new IdSet();
    for (const range of await inventory.rangesOf(ledgerId)) held.add(...range);
    const rows = await fetcher.rows(file, holding);
    if (!rows) {
      // Nothing says which entries between these two it had, but repair copies in order.
      if (holding.rows instanceof Rows || !held.has(firstEntryId) || !held.has(lastEntryId)) return false;
      if (!held.has(firstEntryId, lastEntryId)) {
        // A hole may be another bookie's stripe, or entries that no replica has. Unreadable rows may yet tell.
        const { position, bytes, checksum } = holding.rows;
        const found = await fetcher.tryRead(file, Buffer.allocUnsafe(bytes), position);
        if (!found || crc32c(found) === checksum) return false;
      }
      catalog.limbo.add(ledgerId);
      file.expendable.add(holding.rows.position);
      return true;
    }
    for (const row of rows.toArray()) {
      if (!file.flaws.has(row.position)) continue;
      if (held.has(row.firstEntryId, row.firstEntryId + row.count - 1)) file.expendable.add(row.position);
      else if (!(await fetcher.check(file, ledgerId, [row]))) return false;
    }
    return true;
  }

  /** The disk may have come round, or the file been put back. */
  private async retrySummary(file: StoredFile): Promise<void> {
    const { catalog, fetcher } = this.parts;
    await fetcher.handles.forget(file.path);
    const read = async (into: Buffer, position: number): Promise<number> =>
      (await fetcher.tryRead(file, into, position))?.length ?? 0;
    const summary = file.seal && (await Summary.read({ read }, file, file.seal));
    if (!summary) return;
    file.setIndex(summary, catalog.deleted);
    file.hasUnknownLoss = false;
  }
}
