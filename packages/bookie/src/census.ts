import type { Census } from './api.ts';
import type { Catalog } from './catalog.ts';
import { IdSet } from './id-set.ts';

/** From memory: it reads no file. */
export function censusOf({ files, deleted }: Catalog): Census {
  const ledgerIds = new Set<number>();
  for (const file of files) for (const { ledgerId } of file.index.holdings()) ledgerIds.add(ledgerId);
  const held = new IdSet();
  for (const ledgerId of Float64Array.from(ledgerIds).sort()) if (!deleted.has(ledgerId)) held.add(ledgerId);
  return [held.toRanges(), deleted.toRanges()];
}
