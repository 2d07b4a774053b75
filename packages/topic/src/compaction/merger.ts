import { invariant } from '@geminga/runtime';
import type { LastMessage } from '../api.ts';
import type { UnfinishedMessage } from './chunks.ts';
import { decodePage, encodePage, type Item, itemBytesOf, type Summary } from './format.ts';
import { lastMessageIn } from './last-message.ts';
import { Sieve } from './sieve.ts';
import { type Source, Sources } from './sources.ts';

/** A page grows to this, unless one item alone is larger. It is what a seek reads. */
const PAGE_BYTES = 128 * 1024;

export interface MergePlan {
  /** The last horizon. */
  readonly from: number;
  /** Of the entries that were kept before, and of the new ones. */
  readonly sources: readonly Source[];
  readonly unfinished: readonly UnfinishedMessage[];
  readonly tableBytesMax: number;
}

export interface MergeOutcome {
  /** Those that `sift` has not returned. */
  readonly pages: readonly Uint8Array[];
  readonly summary: Summary;
  readonly entryCount: number;
  readonly byteCount: number;
}

/**
 * All the computing of one pass, and none of its I/O. It is called in this order, one call at a time, and only
 * with what can be sent to a thread.
 */
export interface Merger {
  begin(plan: MergePlan): Promise<void>;
  /** Takes new entries in order. Resolves with an offset if it has no room for that one and those after. */
  survey(page: Uint8Array): Promise<number | undefined>;
  /** Takes the old pages and then what was surveyed, and returns the new pages that are full. */
  sift(pages: readonly Uint8Array[]): Promise<Uint8Array[]>;
  finish(horizon: number): Promise<MergeOutcome>;
}

export class LocalMerger implements Merger {
  private begun: { readonly sieve: Sieve; readonly sources: Sources } | undefined;
  private items: Item[] = [];
  private itemBytes = 0;
  private readonly fullPages: Uint8Array[] = [];
  private readonly lastOffsets: number[] = [];
  private readonly usedSources = new Set<Source>();
  private lastItem: Item | undefined;
  private entryCount = 0;
  private byteCount = 0;

  begin({ from, sources, unfinished, tableBytesMax }: MergePlan): Promise<void> {
    this.begun = { sieve: new Sieve(from, unfinished, tableBytesMax), sources: new Sources(sources) };
    return Promise.resolve();
  }

  async survey(page: Uint8Array): Promise<number | undefined> {
    for (const item of decodePage(page)) {
      if (!(await this.parts.sieve.survey(item))) return item.offset;
    }
    return undefined;
  }

  async sift(pages: readonly Uint8Array[]): Promise<Uint8Array[]> {
    for (const item of pages.flatMap(decodePage)) {
      const left = await this.parts.sieve.sift(item);
      if (left) this.keep(left);
    }
    return this.fullPages.splice(0);
  }

  finish(horizon: number): Promise<MergeOutcome> {
    this.endPage();
    const { fullPages: pages, lastOffsets, entryCount, byteCount } = this;
    const sources = [...this.usedSources].map((source) => ({
      ...source,
      entryCount: Math.min(source.entryCount, horizon - source.firstOffset),
    }));
    const { unfinished } = this.parts.sieve;
    const summary = { lastOffsets, sources, lastMessage: this.lastMessage(), unfinished };
    return Promise.resolve({ pages, summary, entryCount, byteCount });
  }

  private get parts(): { readonly sieve: Sieve; readonly sources: Sources } {
    invariant(this.begun, 'a merger is given its plan first');
    return this.begun;
  }

  private keep(view: Item): void {
    const { sieve, sources } = this.parts;
    // A few views that are kept would hold on to every page that they came from.
    const item = { ...view, entry: Buffer.from(view.entry) };
    if (this.itemBytes + itemBytesOf(item) > PAGE_BYTES) this.endPage();
    this.items.push(item);
    this.itemBytes += itemBytesOf(item);
    this.entryCount++;
    this.byteCount += item.entry.length;
    this.usedSources.add(sources.holding(item.offset));
    // A reader would wait for ever for a last message that may never be finished.
    if (!sieve.isUnfinished(item.offset)) this.lastItem = item;
  }

  private endPage(): void {
    const last = this.items.at(-1);
    if (!last) return;
    this.fullPages.push(encodePage(this.items));
    this.lastOffsets.push(last.offset);
    this.items = [];
    this.itemBytes = 0;
  }

  private lastMessage(): LastMessage | undefined {
    const { lastItem } = this;
    return lastItem && lastMessageIn({ ...lastItem, ...this.parts.sources.idAt(lastItem.offset) });
  }
}
