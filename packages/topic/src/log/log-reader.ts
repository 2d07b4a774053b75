import type { LedgerReader } from '@geminga/ledger';
import { batchSizeOf, type EntryRun, GemingaError } from '@geminga/protocol';
import { TransientMap } from '@geminga/runtime';
import type { LastMessage } from '../api.ts';
import type { TopicContext } from '../context.ts';
import type { Link, TopicRecordStore } from '../topic-record.ts';
import { Block, type StampedEntry } from './block.ts';
import { READ_BYTES_MIN, Shelf } from './cache.ts';
import { type Chain, endOffsetOf } from './chain.ts';

/** Serves a topic's confirmed entries: from memory if it can, and else from the bookies or its table, reading ahead. */
export class LogReader {
  /** Those that it serves, once they exist. */
  audience: { readonly firstUnsent: number } | undefined;
  private tail: Shelf | undefined;
  private catchUp: Shelf | undefined;
  private reads: TransientMap<number, Promise<Block>> | undefined;
  private readonly ledgerReaders = new Map<number, LedgerReader>();

  constructor(
    private readonly context: TopicContext,
    private readonly chain: Chain,
    private readonly store: Pick<TopicRecordStore, 'name' | 'record'>,
  ) {}

  /** Keeps a block that was just confirmed, for consumers that are a little behind. */
  keep(block: Block): void {
    this.shelve((this.tail ??= new Shelf(this.context.cache.tail)), block.unpin());
  }

  cached(offset: number): Block | undefined {
    return this.tail?.find(offset) ?? this.catchUp?.find(offset);
  }

  /** Reads the block that starts at `offset`. Those who ask at the same time share the read. */
  fetch(offset: number, asker: object, bytesWanted = Infinity): Promise<Block> {
    const reads = (this.reads ??= new TransientMap<number, Promise<Block>>());
    let read = reads.get(offset);
    if (!read) {
      const { cache } = this.context;
      const bytesMax = cache.readBytesFor(asker);
      read = this.read(offset, Math.min(bytesMax, bytesWanted))
        .then((block) => {
          this.shelve((this.catchUp ??= new Shelf(cache.catchUp)), block);
          return block;
        })
        .finally(() => reads.delete(offset));
      reads.add(offset, read);
    }
    return read;
  }

  /** The block that starts at `offset`, from wherever it is stored. It is not cached. */
  async read(offset: number, bytesMax: number): Promise<Block> {
    const link = this.linkHolding(offset);
    try {
      // A slow store must not take the turns of those who read from the bookies.
      const run = await (link.offloaded
        ? this.readTable(link, offset, bytesMax)
        : this.context.cache.limitReads(() => this.readLedger(offset, bytesMax)));
      return new Block(link, run).unpin();
    } catch (error) {
      const hasMoved = !link.offloaded && this.chain.linkHolding(offset)?.offloaded;
      if (hasMoved) return this.read(offset, bytesMax);
      throw error;
    }
  }

  /** Starts on a block that will be wanted soon. A failure shows when it is really wanted. */
  prefetch(offset: number, asker: object): void {
    if (offset >= this.chain.end || this.cached(offset) || !this.chain.linkHolding(offset)) return;
    this.fetch(offset, asker).catch(() => undefined);
  }

  /** One entry, without reading ahead. Undefined if it is not held, or is trimmed meanwhile. */
  async probe(offset: number): Promise<StampedEntry | undefined> {
    if (!this.chain.linkHolding(offset)) return undefined;
    try {
      const block = this.cached(offset) ?? (await this.read(offset, READ_BYTES_MIN));
      return block.stampedAt(offset);
    } catch (error) {
      if (this.chain.linkHolding(offset)) throw error;
      return undefined;
    }
  }

  async lastMessage(): Promise<LastMessage | undefined> {
    for (;;) {
      const id = this.chain.idBefore(this.chain.end);
      const offset = id && this.chain.offsetOf(id);
      if (!id || offset === undefined) return undefined;
      const found = await this.probe(offset);
      if (found) return { ...id, batchSize: batchSizeOf(found.entry) };
    }
  }

  releaseBelow(offset: number): void {
    this.tail?.releaseBelow(offset);
    this.catchUp?.releaseBelow(offset);
  }

  /** The open ledger must be read through its writer: opening it in the usual way would fence it. */
  adopt(reader: LedgerReader): void {
    this.ledgerReaders.set(reader.ledgerId, reader);
  }

  forget(ledgerId: number): void {
    this.ledgerReaders.delete(ledgerId);
  }

  private shelve(shelf: Shelf, block: Block): void {
    if (shelf.isCrowded && this.audience) shelf.releaseBelow(this.audience.firstUnsent);
    shelf.add(block);
  }

  private linkHolding(offset: number): Link {
    const link = this.chain.linkHolding(offset);
    if (!link) throw new GemingaError('Unavailable', `the entry at offset ${offset} has been trimmed`);
    return link;
  }

  private async readLedger(offset: number, bytesMax: number): Promise<EntryRun> {
    const { ledgerId, firstOffset, entryCount, offloaded } = this.linkHolding(offset);
    if (offloaded) throw new GemingaError('Unavailable', `ledger ${ledgerId} has left the bookies`);
    const reader = this.ledgerReaders.get(ledgerId) ?? (await this.context.ledgers.recover(ledgerId)).reader;
    this.adopt(reader);
    return reader.read(offset - firstOffset, entryCount - 1, bytesMax);
  }

  private async readTable(link: Link, offset: number, bytesMax: number): Promise<EntryRun> {
    const { name, record } = this.store;
    const span = { from: offset, to: endOffsetOf(link), bytesMax };
    const { count, bytes } = await this.context.tables.read(name, record.tableId ?? '', span);
    return { firstEntryId: offset - link.firstOffset, count, bytes };
  }
}
