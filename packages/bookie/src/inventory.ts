import type { EntryRange } from './api.ts';
import type { Catalog } from './catalog.ts';
import { ReadError, type Fetcher } from './fetcher.ts';
import type { Holding } from './file-index.ts';
import { IdSet } from './id-set.ts';
import type { Reader } from './reader.ts';
import { Rows, type Row } from './rows.ts';
import type { Settings } from './settings.ts';
import type { StoredFile } from './stored-file.ts';

/** Lists the entries that a bookie can serve. Leaving one out is safe: it only has it copied here again. */
export class Inventory {
  /** The ledgers whose runs in a damaged file have all been read since the start. */
  private readonly checked = new WeakMap<StoredFile, IdSet>();

  constructor(
    private readonly settings: Settings,
    private readonly catalog: Catalog,
    private readonly fetcher: Fetcher,
    private readonly reader: Reader,
  ) {}

  rangesOf(ledgerId: number): Promise<EntryRange[]> {
    return this.reader.inTurn(async () => {
      const entries = new IdSet();
      for (const [file, holding] of this.catalog.holdersOf(ledgerId)) {
        try {
          for (const row of await this.intactRows(file, holding)) {
            entries.add(row.firstEntryId, row.firstEntryId + row.count - 1);
          }
        } catch (err) {
          if (!(err instanceof ReadError)) throw err;
          this.settings.logger.warn({ err, ledgerId }, `${err.message}; its entries count as missing`);
        }
      }
      return entries.toRanges();
    });
  }

  private async intactRows(file: StoredFile, holding: Holding): Promise<Row[]> {
    // The cache may still have them, but not for good.
    if (!(holding.rows instanceof Rows) && file.flaws.has(holding.rows.position)) return [];
    const stored = await this.fetcher.rows(file, holding);
    if (!stored) return [];
    const rows = stored.toArray();
    if (!file.damaged) return rows;
    // The manifest says only that the file is damaged, and where there is one flaw there are often more.
    const checked = this.checked.get(file) ?? new IdSet();
    this.checked.set(file, checked);
    if (!checked.has(holding.ledgerId)) await this.fetcher.check(file, holding.ledgerId, rows);
    checked.add(holding.ledgerId);
    return rows.filter((row) => !file.flaws.has(row.position));
  }
}
