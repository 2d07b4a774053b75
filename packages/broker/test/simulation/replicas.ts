import type { Cluster } from './cluster.ts';

/** Says what repair has left undone. It goes by the records and the disks alone, not by the auditor's reports. */
export async function findMissingReplica({ etcd, bookies }: Cluster) {
  const parse = ({ value }) => JSON.parse(Buffer.from(value).toString());
  const draining = (await etcd.store.list('/bookies/')).items.find(
    (item) => parse(item).state === 'draining',
  );
  if (draining) return `${draining.key} is still draining`;

  for (const item of (await etcd.store.list('/ledgers/')).items) {
    const ledgerId = Number(item.key.split('/').at(-1));
    const { state, fragments, quorums, stripeEntries, lastEntryId } = parse(item);
    if (state !== 'closed') continue;
    const holdings = new Map();
    for (const { member } of bookies) {
      if (member?.isReady) holdings.set(member.id, (await member.api.holdings([ledgerId]))[0]);
    }
    for (let entryId = 0; entryId <= lastEntryId; entryId++) {
      const ensemble = fragments.findLast(({ firstEntryId }) => firstEntryId <= entryId).bookies;
      for (let replica = 0; replica < quorums.write; replica++) {
        const bookieId = ensemble[(Math.floor(entryId / stripeEntries) + replica) % ensemble.length];
        if (!holdings.get(bookieId)?.some(([first, last]) => first <= entryId && entryId <= last)) {
          return `bookie ${bookieId} lacks entry ${entryId} of ledger ${ledgerId}`;
        }
      }
    }
  }
  return undefined;
}
