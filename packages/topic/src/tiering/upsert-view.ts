import { factsOf, isLastChunk } from '@geminga/protocol';
import type { EntryId, LastMessage } from '../api.ts';
import type { CompactedView, KeptEntry } from '../compaction/api.ts';
import { lastMessageIn } from '../compaction/last-message.ts';
import { type Source, Sources } from '../compaction/sources.ts';
import { compactsByUpsert, type TopicScope } from '../scope.ts';
import { decodeKept } from './kept-items.ts';

/** By topic, the ledgers that its views have met and that its chain no longer knows. */
const metLedgers = new WeakMap<TopicScope, Sources>();
const NO_SOURCES = new Sources([]);

/** What a compacted read that starts now would use. */
export function compactedViewOf(scope: TopicScope): CompactedView {
  const { name, compacted, store, context } = scope;
  const { tableId, upserted = 0 } = store.record;
  if (tableId === undefined || !compactsByUpsert(scope)) return compacted;
  // The last owner may have trimmed by news that has not reached this one.
  const horizon = Math.max(upserted, context.tables.progressOf(name, tableId)?.upserted ?? 0);
  return horizon > 0 ? new UpsertView(scope, tableId, horizon) : compacted;
}

/** One partition's part of an upsert table. It learns the ids of trimmed ledgers from the entries that it reads. */
class UpsertView implements CompactedView {
  private last: { readonly message: LastMessage | undefined } | undefined;

  constructor(
    private readonly scope: TopicScope,
    private readonly tableId: string,
    readonly horizon: number,
  ) {}

  offsetOf(id: EntryId): number | undefined {
    return this.sources.offsetOf(id);
  }

  offsetFrom(id: EntryId): number {
    return Math.min(this.sources.offsetFrom(id) ?? Infinity, this.horizon);
  }

  idBefore(offset: number): EntryId | undefined {
    return this.sources.idBefore(offset);
  }

  /** The horizon is only seconds behind, so one who resumes must get the tombstones that the log still has. */
  horizonFrom(offset: number): number {
    if (offset === 0) return this.horizon;
    const [, endOfGaps = 0] = [...this.scope.chain.gaps()].at(-1) ?? [];
    return Math.min(endOfGaps, this.horizon);
  }

  async learn(id: EntryId): Promise<void> {
    const { chain } = this.scope;
    if (chain.offsetOf(id) !== undefined) return;
    const isBefore = ({ ledgerId, entryId }: EntryId): boolean =>
      (ledgerId - id.ledgerId || entryId - id.entryId) < 0;
    await this.lastThat(isBefore, Math.min(chain.offsetFrom(id), this.horizon));
  }

  async lastMessage(): Promise<LastMessage | undefined> {
    this.last ??= { message: await this.findLastMessage() };
    return this.last.message;
  }

  async read(offset: number): Promise<readonly KeptEntry[]> {
    const { scope, tableId, horizon } = this;
    const entries = decodeKept(await scope.context.tables.readKept(scope.name, tableId, offset, horizon));
    this.note(entries);
    return entries;
  }

  private get sources(): Sources {
    return metLedgers.get(this.scope) ?? NO_SOURCES;
  }

  private async findLastMessage(): Promise<LastMessage | undefined> {
    for (let to = this.horizon; ;) {
      const last = await this.lastThat(() => true, to);
      const chunk = last && factsOf(last.entry).chunk;
      // A reader would wait for ever for a last message that may never be finished.
      if (!chunk || isLastChunk(chunk)) return last && lastMessageIn(last);
      to = last.offset;
    }
  }

  /** Bisects the entries below `to`. `fits` must be true up to some entry and false from there on. */
  private async lastThat(fits: (entry: KeptEntry) => boolean, to: number): Promise<KeptEntry | undefined> {
    let last: KeptEntry | undefined;
    for (let [low, high] = [0, to]; low < high;) {
      const middle = Math.floor((low + high) / 2);
      const found = (await this.read(middle)).findLast((entry) => entry.offset < to && fits(entry));
      if (found) [last, low] = [found, found.offset + 1];
      else high = middle;
    }
    return last;
  }

  private note(entries: readonly KeptEntry[]): void {
    const { sources } = this;
    const met = new Map<number, Source>();
    for (const entry of entries) {
      const { ledgerId, entryId, offset } = entry;
      if (sources.offsetOf(entry) === undefined && !this.scope.chain.linkHolding(offset))
        met.set(ledgerId, { ledgerId, firstOffset: offset - entryId, entryCount: entryId + 1 });
    }
    if (met.size === 0) return;
    const all = [...sources.all.filter(({ ledgerId }) => !met.has(ledgerId)), ...met.values()];
    metLedgers.set(this.scope, new Sources(all.sort((one, other) => one.ledgerId - other.ledgerId)));
  }
}
