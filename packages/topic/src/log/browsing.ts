import { GemingaError } from '@geminga/protocol';
import type { StartPosition } from '../api.ts';
import type { TopicScope } from '../scope.ts';
import { locate, offsetAt } from '../subscribing/addresses.ts';
import type { Block, StoredEntry } from './block.ts';

const READ_BYTES = 256 * 1024;
/** The entry that goes past it is the last. */
const STRETCH_BYTES_MAX = 2 * 1024 * 1024;

/** Reads a log in either direction, for someone who only looks. It leaves the caches to the consumers. */
export class LogBrowser {
  constructor(private readonly scope: TopicScope) {}

  async offsetOf(position: StartPosition): Promise<number> {
    const { scope } = this;
    return offsetAt(await locate(scope, position, undefined), scope.chain, scope.chain.end);
  }

  holdsAnyBelow(offset: number): boolean {
    return this.scope.chain.idBefore(offset) !== undefined;
  }

  holdsAnyFrom(offset: number): boolean {
    const { chain } = this.scope;
    return chain.nextHeld(offset) < chain.end;
  }

  /** The entries from `offset` on, until they have that many messages or are too large to go on. */
  readFrom(offset: number, messages: number): Promise<StoredEntry[]> {
    const { chain } = this.scope;
    return this.gather(messages, 1, (last) => {
      const next = chain.nextHeld(last ? last.offset + 1 : offset);
      return next < chain.end ? { offset: next, read: () => this.blockAt(next) } : undefined;
    });
  }

  /** The same for the entries below `offset`, newest first. */
  readBelow(offset: number, messages: number): Promise<StoredEntry[]> {
    const { chain } = this.scope;
    return this.gather(messages, -1, (last) => {
      const id = chain.idBefore(last?.offset ?? offset);
      const next = id && chain.offsetOf(id);
      return next === undefined ? undefined : { offset: next, read: () => this.blockUpTo(next, messages) };
    });
  }

  private async gather(
    messages: number,
    step: 1 | -1,
    after: (last: StoredEntry | undefined) => { offset: number; read: () => Promise<Block> } | undefined,
  ): Promise<StoredEntry[]> {
    const entries: StoredEntry[] = [];
    let [messagesLeft, bytesLeft] = [messages, STRETCH_BYTES_MAX];
    const hasRoom = (): boolean => messagesLeft > 0 && bytesLeft > 0;
    for (let next; hasRoom() && (next = after(entries.at(-1)));) {
      this.scope.checkOpen();
      const { offset } = next;
      const block = await next.read().catch((error: unknown) => {
        // What has been trimmed meanwhile is passed over.
        if (this.scope.chain.linkHolding(offset)) throw error;
      });
      for (let at = offset; hasRoom() && block?.holds(at); at += step) {
        const stored = block.entryAt(at);
        // A view would keep all of its block.
        const entry = Buffer.allocUnsafeSlow(stored.entry.length);
        entry.set(stored.entry);
        entries.push({ ...stored, entry });
        messagesLeft -= stored.messageCount;
        bytesLeft -= entry.length;
      }
    }
    return entries;
  }

  private async blockAt(offset: number): Promise<Block> {
    const { reader } = this.scope;
    const block = reader.cached(offset) ?? (await reader.read(offset, READ_BYTES));
    if (block.holds(offset)) return block;
    throw new GemingaError('Unavailable', `the entry at offset ${offset} could not be read`);
  }

  /** Storage reads only forwards. So it guesses where to start by the ledger's averages, and then closes in. */
  private async blockUpTo(last: number, messages: number): Promise<Block> {
    const { chain, reader } = this.scope;
    const link = chain.linkHolding(last);
    if (!link || reader.cached(last)) return this.blockAt(last);
    const share = Math.min(messages / link.messageCount, READ_BYTES / 2 / link.byteCount, 1);
    const count = Math.ceil(share * link.entryCount) || 1;
    for (let from = Math.max(link.firstOffset, last + 1 - count); ;) {
      const block = await this.blockAt(from);
      if (block.holds(last)) return block;
      from = Math.max(block.endOffset, Math.ceil((from + last) / 2));
    }
  }
}
