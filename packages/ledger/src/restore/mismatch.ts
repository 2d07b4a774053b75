import { RESTORE_ID, restoreRecords } from '@geminga/bookie';
import type { MetadataStore } from '@geminga/metadata';
import { type LocalBookie, localBookies } from '../bookies.ts';
import { ledgerRecords } from '../records.ts';
import { RestoredLedgers } from './restored-ledgers.ts';

/** Only ledgers that were closed while a copy was being made can be too short in it. */
const NEWEST_LEDGERS = 64;

/**
 * Says how the metadata and the only bookie contradict each other, if they do. No crash can make them: only a copy
 * whose parts are of different moments. Nothing else may be using either.
 */
export async function findMismatch(
  metadata: MetadataStore,
  bookie: LocalBookie,
): Promise<string | undefined> {
  // Damage takes entries and deletions away too, and is reported as what it is.
  if (bookie.status().damageCount > 0) return undefined;
  const ledgers = await RestoredLedgers.open(metadata, localBookies(new Map([['', bookie]])));
  for await (const { ledgerId } of ledgers.gone())
    return `the metadata names ledger ${ledgerId}, which the ledgers' directory does not have`;

  const floor = (await restoreRecords.get(metadata, RESTORE_ID))?.value.ledgerIdFloor ?? 0;
  const unknown = (await ledgers.unknown()).find((ledgerId) => ledgerId >= floor);
  if (unknown !== undefined)
    return `the ledgers' directory has ledger ${unknown}, which the metadata does not name`;

  const { items } = await metadata.list(ledgerRecords.prefix);
  for (const item of items.toSorted((a, b) => b.revision - a.revision).slice(0, NEWEST_LEDGERS)) {
    const [ledgerId, { value }] = [Number(ledgerRecords.idOf(item.key)), ledgerRecords.decode(item)];
    if (value.state !== 'closed') continue;
    const [held = []] = await bookie.holdings([ledgerId]);
    const { lastEntryId } = value;
    if ((held.at(-1)?.[1] ?? -1) >= lastEntryId) continue;
    // Holdings also leave out what cannot be read for now.
    const request = { ledgerId, firstEntryId: lastEntryId, lastEntryId, bytesMax: 1, fence: false };
    const isShort = (await bookie.read(request).catch(() => undefined)) === 'absent';
    if (isShort && bookie.status().damageCount === 0)
      return `the ledgers' directory has only a part of ledger ${ledgerId}`;
  }
  return undefined;
}
