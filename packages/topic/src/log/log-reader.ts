import type { LedgerReader } from '@geminga/ledger';
import { batchSizeOf, GemingaError } from '@geminga/protocol';
import { TransientMap } from '@geminga/runtime';
import type { LastMessage } from '../api.ts';
import type { TopicContext } from '../context.ts';
import { Block, type StampedEntry } from './block.ts';
import { READ_BYTES_MIN, Shelf } from './cache.ts';
import type { Chain } from './chain.ts';

/** Serves a topic's confirmed entries: from memory if it can, and else from the bookies, reading ahead. */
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
      read = cache
        .limitReads(async () => {
          const block = await this.read(offset, Math.min(bytesMax, bytesWanted));
          this.shelve((this.catchUp ??= new Shelf(cache.catchUp)), block);
          return block;
        })
        .finally(() => reads.delete(offset));
      reads.add(offset, read);
    }
    return read;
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
      const block =
        this.cached(offset) ?? (await this.context.cache.limitReads(() => this.read(offset, READ_BYTES_MIN)));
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

  private async read(offset: number, bytesMax: number): Promise<Block> {
    const link = this.chain.linkHolding(offset);
    if (!link) throw new GemingaError('Unavailable', `the entry at offset ${offset} has been trimmed`);
    const reader =
      this.ledgerReaders.get(link.ledgerId) ?? (await this.context.ledgers.recover(link.ledgerId)).reader;
    this.adopt(reader);
    const run = await reader.read(offset - link.firstOffset, link.entryCount - 1, bytesMax);
    return new Block(link, run).unpin();
  }
}
