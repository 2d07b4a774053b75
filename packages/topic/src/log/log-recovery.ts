import type { Ledgers } from '@geminga/ledger';
import type { TopicRecordStore } from '../topic-record.ts';
import { Block } from './block.ts';
import { linkAfter } from './chain.ts';

/** Fences the ledger that the last owner left open, if any, and enters it in the chain as closed. */
export async function recoverOpenLedger(ledgers: Ledgers, store: TopicRecordStore): Promise<void> {
  const { openLedgerId, lastClosed } = store.record;
  if (openLedgerId === null) return;
  const { readFrom, lastEntryId } = await ledgers.recover(openLedgerId);
  const empty = linkAfter(lastClosed, openLedgerId);
  const link = lastEntryId < 0 ? empty : new Block(empty, await readFrom(lastEntryId, 1)).linkEndingHere();
  await store.update({ closed: link, openLedgerId: null }, []);
}
