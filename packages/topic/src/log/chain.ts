import { firstIndex } from '@geminga/runtime';
import type { EntryId } from '../api.ts';
import { type Link, withReplaced } from '../topic-record.ts';

export function endOffsetOf(link: Link): number {
  return link.firstOffset + link.entryCount;
}

/** The empty ledger that continues from `previous`. */
export function linkAfter(previous: Link, ledgerId: number): Link {
  return {
    ledgerId,
    firstOffset: endOffsetOf(previous),
    firstMessageIndex: previous.firstMessageIndex + previous.messageCount,
    entryCount: 0,
    messageCount: 0,
    byteCount: 0,
    lastTimeMs: previous.lastTimeMs,
  };
}

/**
 * The confirmed entries that a topic holds, and the map between their offsets and their public ids.
 * Ledger ids rise along the chain, since clients compare message ids.
 */
export class Chain {
  private links: Link[];

  /** `newest` is the topic's latest ledger, whether it is kept or not. */
  constructor(
    kept: readonly Link[],
    private newest: Link,
  ) {
    this.links = [...kept];
  }

  /** The offset that the next confirmed entry will have. */
  get end(): number {
    return endOffsetOf(this.newest);
  }

  get all(): readonly Link[] {
    return this.links;
  }

  /** Records what the newest ledger now holds. */
  extend(link: Link): void {
    const { links } = this;
    if (links.at(-1)?.ledgerId === link.ledgerId) links[links.length - 1] = link;
    // A push would leave room for sixteen more, in every topic.
    else this.links = links.concat(link);
    this.newest = link;
  }

  remove(ledgerIds: ReadonlySet<number>): void {
    this.links = this.links.filter((link) => !ledgerIds.has(link.ledgerId));
  }

  replace(links: readonly Link[]): void {
    this.links = withReplaced(this.links, links);
  }

  linkHolding(offset: number): Link | undefined {
    const link = this.links[this.firstLink((candidate) => endOffsetOf(candidate) > offset)];
    return link && link.firstOffset <= offset ? link : undefined;
  }

  /** The lowest offset at or above `from` that is held, or else the end. */
  nextHeld(from: number): number {
    let index = this.firstLink((candidate) => endOffsetOf(candidate) > from);
    while (this.links[index]?.entryCount === 0) index++;
    const link = this.links[index];
    return link ? Math.max(from, link.firstOffset) : this.end;
  }

  /** The bytes from `offset` on. Within a ledger, entries count at its average size. */
  bytesFrom(offset: number): number {
    let bytes = 0;
    for (const link of this.links.slice(this.firstLink((candidate) => endOffsetOf(candidate) > offset))) {
      const entryCount = Math.min(link.entryCount, endOffsetOf(link) - offset);
      if (entryCount > 0) bytes += (link.byteCount * entryCount) / link.entryCount;
    }
    return Math.round(bytes);
  }

  offsetOf({ ledgerId, entryId }: EntryId): number | undefined {
    const link = this.links[this.firstLink((candidate) => candidate.ledgerId >= ledgerId)];
    const isHeld = link?.ledgerId === ledgerId && entryId >= 0 && entryId < link.entryCount;
    return isHeld ? link.firstOffset + entryId : undefined;
  }

  /** The offset of the entry, or of the place where it would be. */
  offsetFrom({ ledgerId, entryId }: EntryId): number {
    const link = this.links[this.firstLink((candidate) => candidate.ledgerId >= ledgerId)];
    if (!link) return this.end;
    return (
      link.firstOffset + (link.ledgerId === ledgerId ? Math.max(0, Math.min(entryId, link.entryCount)) : 0)
    );
  }

  /** Whether the id lies past every entry that was ever confirmed. */
  isAhead({ ledgerId, entryId }: EntryId): boolean {
    const { newest } = this;
    return ledgerId > newest.ledgerId || (ledgerId === newest.ledgerId && entryId >= newest.entryCount);
  }

  /** The last entry held below `offset`. */
  idBefore(offset: number): EntryId | undefined {
    const link = this.links.findLast(
      (candidate) => candidate.firstOffset < offset && candidate.entryCount > 0,
    );
    return (
      link && { ledgerId: link.ledgerId, entryId: Math.min(offset - link.firstOffset, link.entryCount) - 1 }
    );
  }

  /** The ranges of offsets that have been trimmed. */
  *gaps(): Generator<[from: number, to: number]> {
    let from = 0;
    for (const link of this.links) {
      if (from < link.firstOffset) yield [from, link.firstOffset];
      from = endOffsetOf(link);
    }
    if (from < this.end) yield [from, this.end];
  }

  private firstLink(holds: (link: Link) => boolean): number {
    return firstIndex(this.links.length, (index) => holds(this.links[index] as Link));
  }
}
