import type { Parts } from '../parts.ts';
import type { TopicScope } from '../scope.ts';
import type { Hold, LedgerStats } from '../stats.ts';
import { backlogOf, offsetInBacklog } from '../subscribing/backlog.ts';
import type { Subscription } from '../subscribing/subscription.ts';
import type { BacklogFacts, HolderFacts, StorageFacts } from './facts.ts';
import { idAt, identityOf, ifQuick } from './look-ups.ts';

/** Each costs a read. The age of the others' oldest entries is that of the ledgers' ends. */
const DATED_HOLDERS_MAX = 10;

type Claim = Pick<HolderFacts, 'kind' | 'name'>;
type Share = Omit<HolderFacts, 'backlog'>;

export async function storageFacts(parts: Parts, only: string | undefined): Promise<StorageFacts> {
  const { scope, subscriptions, upkeep, compaction, replication } = parts;
  const ledgers = upkeep.retention.explain();
  const onBookies = ledgers.filter(({ offloaded }) => !offloaded);
  const shares = sharesOf(ledgers)
    .filter(({ kind, name }) => only === undefined || (kind === 'subscription' && name === only))
    .sort((one, other) => other.bytes - one.bytes);
  const withBacklog = async (share: Share, rank: number): Promise<HolderFacts> => {
    const subscription = share.kind === 'subscription' ? subscriptions.find(share.name ?? '') : undefined;
    return { ...share, backlog: subscription && (await backlogFacts(subscription, scope, rank)) };
  };
  return {
    bytesOnBookies: bytesOf(onBookies) + (compaction.stats.ledger?.bytes ?? 0),
    releasedBytes: bytesOf(onBookies.filter(({ heldBy }) => heldBy.length === 0)),
    isDeletionHeld: scope.context.isDeletionHeld?.() === true,
    hasDurableSubscription: subscriptions.durable.length > 0,
    compaction: compaction.stats,
    replication: replication.stats,
    holders: await Promise.all(shares.map(withBacklog)),
  };
}

function sharesOf(ledgers: readonly LedgerStats[]): Share[] {
  const shares = new Map<string, Share>();
  for (const ledger of ledgers.filter(({ byteCount }) => byteCount > 0)) {
    const isClosed = !ledger.heldBy.some(({ kind }) => kind === 'open');
    for (const claim of claimsOn(ledger)) {
      const key = `${claim.kind} ${claim.name ?? ''}`;
      const { bytes = 0, entries = 0, hasClosedLedger = false } = shares.get(key) ?? {};
      shares.set(key, {
        ...claim,
        bytes: bytes + ledger.byteCount,
        entries: entries + ledger.entryCount,
        hasClosedLedger: hasClosedLedger || isClosed,
        oldestLedgerBytes: shares.get(key)?.oldestLedgerBytes ?? ledger.byteCount,
      });
    }
  }
  return [...shares.values()];
}

/** Only those whose end would bring the ledger's end nearer. */
function claimsOn({ heldBy, offloaded }: LedgerStats): Claim[] {
  const claimOf = (hold: Hold): Claim => ({
    kind: hold.kind === 'table' && !offloaded ? 'table_copy' : hold.kind,
    name: 'name' in hold ? hold.name : undefined,
  });
  const table = heldBy.filter(({ kind }) => kind === 'table');
  // Once it is in the table, it leaves the bookies whoever still wants it.
  if (table.length > 0) return table.map(claimOf);
  return heldBy.filter(({ kind }) => kind !== 'open' || heldBy.length === 1).map(claimOf);
}

async function backlogFacts(
  subscription: Subscription,
  scope: TopicScope,
  rank: number,
): Promise<BacklogFacts> {
  const { durable, cursor, attendees } = subscription;
  const { chain, reader, delays, context } = scope;
  const backlog = {
    durable,
    hasConsumers: attendees.size > 0,
    entries: backlogOf(cursor, chain).backlogEntries,
  };
  const offset = offsetInBacklog(cursor, chain, 1);
  const [id, link] = [idAt(chain, offset), chain.linkHolding(offset)];
  if (!id || !link) return { ...backlog, oldest: undefined };
  const holder = [...attendees].find(({ held }) => held.covers(offset, offset + 1));
  const oldest = {
    id,
    isOvertaken: cursor.nextAcked(offset) < chain.end,
    isDelayed: delays.pending.has(offset),
    holder: holder && identityOf(holder),
  };
  const found = rank < DATED_HOLDERS_MAX ? await ifQuick(scope, reader.probe(offset)) : undefined;
  const storedForMs = Math.max(0, context.clock.now() - (found?.storedAtMs ?? link.lastTimeMs));
  return { ...backlog, oldest: { ...oldest, storedForMs } };
}

function bytesOf(ledgers: readonly LedgerStats[]): number {
  return ledgers.reduce((sum, { byteCount }) => sum + byteCount, 0);
}
