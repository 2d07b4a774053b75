import type { UnknownLedger } from '@geminga/ledger';
import { factsOf, GemingaError, type TopicName, verifyChecksum } from '@geminga/protocol';
import type { TopicContext } from '../context.ts';
import { Block } from '../log/block.ts';
import { linkAfter } from '../log/chain.ts';
import { type Link, NEW_TOPIC, TopicRecordStore } from '../topic-record.ts';

/** What tells an operator whose ledger it was. A ledger does not name its topic. */
export interface LedgerClues {
  readonly messageCount: number;
  readonly byteCount: number;
  readonly lastTimeMs: number;
  readonly lastProducerName: string;
}

/** Undefined unless it is a ledger of messages. Those of cursors and of compaction are not. */
export function cluesOf(ledger: UnknownLedger): LedgerClues | undefined {
  try {
    const block = lastBlockOf(ledger, NEW_TOPIC.lastClosed);
    const { entry } = block.entryAt(block.endOffset - 1);
    verifyChecksum(entry);
    const { messageCount, byteCount, lastTimeMs } = block.linkEndingHere();
    return { messageCount, byteCount, lastTimeMs, lastProducerName: factsOf(entry).producerName };
  } catch {
    return undefined;
  }
}

/** Appends ledgers of messages, in the order of their ids, to a topic that is not loaded and has only earlier ones. */
export async function adoptLedgers(
  name: TopicName,
  context: TopicContext,
  ledgers: readonly UnknownLedger[],
): Promise<void> {
  const store = await TopicRecordStore.claim(context.metadata, name, undefined);
  for (const ledger of ledgers.toSorted((a, b) => a.ledgerId - b.ledgerId)) {
    const { lastClosed, openLedgerId, terminated } = store.record;
    if (terminated || openLedgerId !== null || lastClosed.ledgerId >= ledger.ledgerId) {
      const fault = terminated ? 'is terminated' : `has a ledger that is newer than ${ledger.ledgerId}`;
      throw new GemingaError('NotAllowed', `${name.full} ${fault}: give the ledgers to a new topic`);
    }
    const link = lastBlockOf(ledger, lastClosed).linkEndingHere();
    const closed = { ...link, lastTimeMs: Math.max(link.lastTimeMs, lastClosed.lastTimeMs) };
    const spec = { topic: name.full, kind: 'data', quorums: context.quorumsOf(name) } as const;
    // Delayed messages among them are found by a replay.
    const digestFrom = store.record.digestFrom ?? closed.firstOffset;
    await store.update({ closed, digestFrom }, [ledger.creation(spec)]);
  }
}

function lastBlockOf({ ledgerId, lastEntry }: UnknownLedger, previous: Link): Block {
  if (!lastEntry)
    throw new GemingaError('DataDamaged', `no bookie has the first entry of ledger ${ledgerId}`);
  return new Block(linkAfter(previous, ledgerId), lastEntry);
}
