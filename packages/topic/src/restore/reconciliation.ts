import { forgetLedger, ledgerKey, ledgerRecords, type MetadataChange } from '@geminga/ledger';
import { RecordKind } from '@geminga/metadata';
import { GemingaError, topicIdOf, type TopicName } from '@geminga/protocol';
import { CompactedLedger } from '../compaction/compacted-ledger.ts';
import type { TopicContext } from '../context.ts';
import { CursorStore } from '../cursor/cursor-store.ts';
import { endOffsetOf, linkAfter } from '../log/chain.ts';
import { linkOfClosed, recoverOpenLedger } from '../log/log-recovery.ts';
import type { TableContents } from '../tiering/api.ts';
import { type Link, type TopicEdit, TopicRecordStore } from '../topic-record.ts';

/** What a topic had in a backup, and has no more. */
export interface Losses {
  readonly ledgers: number;
  /** Of ledgers that were closed. How many an open one had is not known. */
  readonly entries: number;
  readonly subscriptions: boolean;
  readonly compaction: boolean;
  readonly table: boolean;
}

/** By topic, until the restore is finished. */
export const lossRecords = new RecordKind<Losses>('restore-losses', 1);

export const NO_LOSSES: Losses = {
  ledgers: 0,
  entries: 0,
  subscriptions: false,
  compaction: false,
  table: false,
};

/** A topic's part of its table. Undefined if it has none, and `gone` if that is no longer in its store. */
export type FoundTable = (TableContents & { readonly id: string }) | 'gone' | undefined;

/**
 * Brings the restored record of a topic that is not loaded into line with its ledgers, whose own records are true
 * by now, and with its table. It leaves no tombstone. It can be interrupted, and run again.
 */
export async function reconcileTopic(
  name: TopicName,
  context: TopicContext,
  table: FoundTable,
): Promise<void> {
  const store = await TopicRecordStore.claim(context.metadata, name, undefined);
  const losses = (await lossRecords.get(context.metadata, topicIdOf(name)))?.value ?? NO_LOSSES;
  await new Reconciliation(context, store, table, losses).run();
}

class Reconciliation {
  private readonly contents: TableContents | undefined;

  constructor(
    private readonly context: TopicContext,
    private readonly store: TopicRecordStore,
    private readonly table: FoundTable,
    private losses: Losses,
  ) {
    this.contents = table === 'gone' ? undefined : table;
  }

  async run(): Promise<void> {
    const { store, table } = this;
    await this.closeOpenLedger();
    for (const link of [...store.closed]) await this.check(link);
    if (table === 'gone' && store.record.tableId !== undefined)
      await this.lose({ table: true }, { tableId: undefined, tableFloor: 0, upserted: 0 });
    if (typeof table === 'object' && store.record.tableId !== table.id)
      await store.update({ tableId: table.id }, []);
    await this.linkNewerRows();
    await this.checkCompaction();
    await this.checkState();
    await this.skipUsedOffsets();
  }

  private async closeOpenLedger(): Promise<void> {
    const { context, store } = this;
    const { openLedgerId } = store.record;
    if (openLedgerId === null) return;
    if ((await this.entryCountOf(openLedgerId)) !== undefined)
      return recoverOpenLedger(context.ledgers, store);
    if (this.contents?.spans.some(({ from, to }) => from <= this.end && this.end < to))
      await store.update({ openLedgerId: null }, []);
    else await this.lose({ ledgers: this.losses.ledgers + 1 }, { openLedgerId: null });
  }

  private async check(link: Link): Promise<void> {
    const { context, store, losses, contents } = this;
    const { ledgerId, entryCount } = link;
    const heldCount = link.offloaded ? 0 : await this.entryCountOf(ledgerId);
    if (heldCount === entryCount || entryCount === 0) return;
    if (contents?.spans.some(({ from, to }) => from <= link.firstOffset && endOffsetOf(link) <= to)) {
      if (!link.offloaded)
        await store.update({ relinked: [{ ...link, offloaded: true }] }, [forgetLedger(ledgerId)]);
      return;
    }
    // A table that is behind may yet be restored itself. Until then, its readers wait.
    if (link.offloaded && contents && contents.end < endOffsetOf(link)) return;
    if (heldCount) {
      const shortened = await linkOfClosed(context.ledgers, link);
      return this.lose({ entries: losses.entries + entryCount - heldCount }, { relinked: [shortened] });
    }
    await this.lose(
      { ledgers: losses.ledgers + 1, entries: losses.entries + entryCount },
      { trimmedLedgerIds: new Set([ledgerId]) },
      [forgetLedger(ledgerId)],
    );
  }

  /** What the table took in since the backup is the topic's again, under new ids, and is kept like the rest. */
  private async linkNewerRows(): Promise<void> {
    const { store, contents } = this;
    for (const { from, to, byteCount } of contents?.spans ?? []) {
      const firstOffset = Math.max(from, this.end);
      if (firstOffset >= to) continue;
      const entryCount = to - firstOffset;
      const next = await this.emptyLinkAt(firstOffset);
      const closed: Link = {
        ...next,
        entryCount,
        // Only a reading of all the files would give these two exactly.
        messageCount: entryCount,
        byteCount: Math.round((byteCount * entryCount) / (to - from)),
        lastTimeMs: Math.max(next.lastTimeMs, contents?.storedAtMs ?? 0),
        offloaded: true,
      };
      await store.update({ closed }, []);
    }
  }

  private async checkCompaction(): Promise<void> {
    const { context, store } = this;
    const { compacted, compactingLedgerId = null } = store.record;
    // A load would delete it as unfinished. It may have been finished since, and be the only copy of its keys.
    if (compactingLedgerId !== null)
      await store.update({ compactingLedgerId: null }, [forgetLedger(compactingLedgerId)]);
    if (!compacted) return;
    const isWhole =
      Boolean(await this.entryCountOf(compacted.ledgerId)) &&
      (await CompactedLedger.open(context, compacted).then(
        () => true,
        (error: unknown) => {
          if (GemingaError.from(error).retryable) throw error;
          return false;
        },
      ));
    if (!isWhole)
      await this.lose({ compaction: true }, { compacted: undefined }, [forgetLedger(compacted.ledgerId)]);
  }

  private async checkState(): Promise<void> {
    const { store } = this;
    const named = store.record.stateLedgerIds;
    const counts = await Promise.all(named.map((ledgerId) => this.entryCountOf(ledgerId)));
    const stateLedgerIds = named.filter((_, index) => counts[index] !== undefined);
    if (stateLedgerIds.length === named.length) return;
    if (counts.some(Boolean)) {
      await store.update({ stateLedgerIds }, []);
      return;
    }
    // A load must not need the table.
    const lastOffloaded = store.closed.findLast(({ offloaded }) => offloaded);
    const digestFrom = lastOffloaded ? endOffsetOf(lastOffloaded) : 0;
    await this.lose({ subscriptions: true }, { stateLedgerIds, digestFrom });
  }

  /** Cursors and tables can know of later offsets. They would take a new entry there for one that they have had. */
  private async skipUsedOffsets(): Promise<void> {
    const { context, store, contents } = this;
    const { compacted, tableFloor = 0 } = store.record;
    const { cursors, digests } = await CursorStore.recover(context, store);
    let used = Math.max(contents?.end ?? 0, compacted?.horizon ?? 0, tableFloor);
    for (const { replayFrom = 0 } of digests) used = Math.max(used, replayFrom);
    for (const cursor of cursors.values()) {
      const { whole, partial, redeliveryCounts } = cursor.all();
      whole.forEachRange((_, to) => (used = Math.max(used, to)));
      for (const offset of [...partial.keys(), ...redeliveryCounts.keys()]) used = Math.max(used, offset + 1);
    }
    if (used > this.end) await store.update({ closed: await this.emptyLinkAt(used) }, []);
  }

  private get end(): number {
    return endOffsetOf(this.store.record.lastClosed);
  }

  private async emptyLinkAt(firstOffset: number): Promise<Link> {
    const { lastClosed } = this.store.record;
    const ledgerId = await this.context.ledgers.reserveId(lastClosed.ledgerId);
    return { ...linkAfter(lastClosed, ledgerId), firstOffset };
  }

  /** Undefined for a ledger that is gone. */
  private async entryCountOf(ledgerId: number): Promise<number | undefined> {
    const record = await ledgerRecords.get(this.context.metadata, ledgerKey(ledgerId));
    return record && record.value.lastEntryId + 1;
  }

  private async lose(
    more: Partial<Losses>,
    edit: TopicEdit,
    changes: readonly MetadataChange[] = [],
  ): Promise<void> {
    const { store } = this;
    this.losses = { ...this.losses, ...more };
    const note = { conditions: [], operations: [lossRecords.put(topicIdOf(store.name), this.losses)] };
    await store.update(edit, [...changes, note]);
  }
}
