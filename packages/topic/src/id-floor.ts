import { type MetadataStore, RecordKind } from '@geminga/metadata';

/*
 * Clients compare message ids, and may keep one across the deletion of its topic. So a new topic's ledgers lie
 * above those of every deleted one, which a broker's own block of ids need not.
 */
const counters = new RecordKind<{ readonly highest: number }>('counters', 1);
const FLOOR = 'deleted-topics-ledger-id';

export async function idFloor(metadata: MetadataStore): Promise<number> {
  return (await counters.get(metadata, FLOOR))?.value.highest ?? -1;
}

export async function raiseIdFloor(metadata: MetadataStore, ledgerId: number): Promise<void> {
  for (;;) {
    const floor = await counters.get(metadata, FLOOR);
    if (ledgerId <= (floor?.value.highest ?? -1)) return;
    await metadata.transact(
      [counters.at(FLOOR, floor?.revision ?? 0)],
      [counters.put(FLOOR, { highest: ledgerId })],
    );
  }
}
