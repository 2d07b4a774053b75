import type { Ledgers } from '@geminga/ledger';
import type { Link, TopicRecordStore } from '../topic-record.ts';
import { Block } from './block.ts';
import { linkAfter } from './chain.ts';

/** Fences the ledger that the last owner left open, if any, and enters it in the chain as closed. */
export async function recoverOpenLedger(ledgers: Ledgers, store: TopicRecordStore): Promise<void> {
  const { openLedgerId, lastClosed } = store.record;
  if (openLedgerId === null) return;
  const link = await linkOfClosed(ledgers, linkAfter(lastClosed, openLedgerId));
  await store.update({ closed: link, openLedgerId: null }, []);
}

/** The link as its ledger has it, once that is closed. For a ledger with no entry, `link` must be empty. */
export async function linkOfClosed(ledgers: Ledgers, link: Link): Promise<Link> {
  const { readFrom, lastEntryId } = await ledgers.recover(link.ledgerId);
  return lastEntryId < 0 ? link : new Block(link, await readFrom(lastEntryId, 1)).linkEndingHere();
}
