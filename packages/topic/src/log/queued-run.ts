import type { EntryShape, GemingaError } from '@geminga/protocol';
import { BlockBuilder } from './block.ts';

/** Hears the fate of its entries, in order. After a failure, none of those still queued is confirmed. */
export interface Author {
  confirmed(ledgerId: number, firstEntryId: number, count: number): void;
  duplicated(): void;
  failed(reason: GemingaError): void;
}

/** A stretch of one author's entries. With a count of 0, it is one duplicate. */
interface Share {
  readonly author: Author;
  count: number;
}

/** Entries that are stored together, and who is to hear of each. */
export class QueuedRun {
  readonly builder: BlockBuilder;
  budgetBytes = 0;
  private shares: Share[] = [];

  /** `arrivedAtMs` is monotonic, and that of the entry which has waited longest. */
  constructor(
    expectedBytes: number,
    public arrivedAtMs: number,
  ) {
    this.builder = new BlockBuilder(expectedBytes);
  }

  add(entry: Buffer, shape: EntryShape, author: Author): void {
    this.builder.add(entry, shape);
    const share = this.shares.at(-1);
    // Most runs have one author, and a push would make room for sixteen more.
    if (!share) this.shares = [{ author, count: 1 }];
    else if (share.author === author && share.count > 0) share.count++;
    else this.shares.push({ author, count: 1 });
  }

  addDuplicate(author: Author): void {
    this.shares.push({ author, count: 0 });
  }

  confirm(ledgerId: number, firstEntryId: number): void {
    let entryId = firstEntryId;
    for (const { author, count } of this.shares) {
      if (count === 0) author.duplicated();
      else author.confirmed(ledgerId, entryId, count);
      entryId += count;
    }
  }

  fail(reason: GemingaError): void {
    for (const { author } of this.shares) author.failed(reason);
  }
}
