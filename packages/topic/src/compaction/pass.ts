import type { LedgerWriter } from '@geminga/ledger';
import { packRun } from '@geminga/protocol';
import type { TopicContext } from '../context.ts';
import { endOffsetOf } from '../log/chain.ts';
import type { LogReader } from '../log/log-reader.ts';
import type { Link } from '../topic-record.ts';
import { CompactedLedger } from './compacted-ledger.ts';
import { encodePage, encodeSummary, type Item } from './format.ts';
import type { Merger } from './merger.ts';
import { entriesBetween, type RunProgress } from './run-progress.ts';
import type { Source } from './sources.ts';

export interface PassScope {
  readonly context: TopicContext;
  readonly reader: LogReader;
  readonly merger: Merger;
  readonly writer: LedgerWriter;
  readonly previous: CompactedLedger | undefined;
  /** Those that have entries from the last horizon up to `end`. */
  readonly links: readonly Link[];
  readonly end: number;
  readonly progress: RunProgress;
  readonly signal: AbortSignal;
}

/**
 * Writes the previous compacted ledger, merged with the entries after it, to `writer`. The new horizon is `end`,
 * or lower if the keys do not fit in memory. The topic's record is left to the caller.
 */
export async function writePass(scope: PassScope): Promise<CompactedLedger> {
  const { context, merger, writer, previous, links, end, progress, signal } = scope;
  const { horizon: from = 0, entryCount: keptCount = 0 } = previous?.record ?? {};
  const append = async (entries: readonly Uint8Array[]): Promise<void> => {
    signal.throwIfAborted();
    await Promise.all(entries.map((entry) => writer.append(packRun(writer.nextEntryId, [entry]))));
  };

  await merger.begin({
    from,
    sources: sourcesOf(scope),
    unfinished: previous?.summary.unfinished ?? [],
    tableBytesMax: context.compactor.tableBytesMax,
  });
  const horizon = await survey(scope);
  progress.expect(keptCount + entriesBetween(links, from, horizon) + 2 * entriesBetween(links, horizon, end));
  for await (const pages of keptPages(scope)) await append(await merger.sift(pages));
  for await (const page of newEntries(scope, horizon)) await append(await merger.sift([page]));
  const { pages, summary, entryCount, byteCount } = await merger.finish(horizon);
  await append([...pages, ...encodeSummary(summary)]);
  const record = { ledgerId: writer.ledgerId, horizon, entryCount, byteCount };
  return new CompactedLedger(context, writer.reader, record, summary);
}

/** Returns the horizon. */
async function survey(scope: PassScope): Promise<number> {
  for await (const page of newEntries(scope, scope.end)) {
    const fullAt = await scope.merger.survey(page);
    if (fullAt !== undefined) return fullAt;
  }
  return scope.end;
}

/** Pages stay closed on this thread, so each counts for an equal share of the entries. */
async function* keptPages({ previous, progress }: PassScope): AsyncGenerator<Buffer[]> {
  if (!previous) return;
  const entriesIn = (pageCount: number): number =>
    Math.round((previous.record.entryCount * pageCount) / previous.summary.lastOffsets.length);
  let pageCount = 0;
  for await (const pages of previous.pages()) {
    yield pages;
    progress.advance(entriesIn(pageCount + pages.length) - entriesIn(pageCount));
    pageCount += pages.length;
  }
}

/** The entries from the last horizon up to `end`, a block at a time, each in the form of a page. */
async function* newEntries(scope: PassScope, end: number): AsyncGenerator<Buffer> {
  const { reader, links, previous, progress, signal } = scope;
  // The cache remembers its askers for a while, and must not keep the key table alive.
  const asker = {};
  for (const link of links) {
    const linkEnd = Math.min(end, endOffsetOf(link));
    for (let offset = Math.max(previous?.record.horizon ?? 0, link.firstOffset); offset < linkEnd;) {
      signal.throwIfAborted();
      const block = reader.cached(offset) ?? (await reader.fetch(offset, asker));
      if (block.endOffset < end) reader.prefetch(block.endOffset, asker);
      const items: Item[] = [];
      for (; offset < Math.min(linkEnd, block.endOffset); offset++) {
        const { entry, messageCount } = block.entryAt(offset);
        items.push({ offset, entry, messageCount, kept: undefined });
      }
      yield encodePage(items);
      progress.advance(items.length);
    }
  }
}

/** The ledger that the last horizon lay in may be among both, and may have grown. */
function sourcesOf({ previous, links }: PassScope): Source[] {
  const firstNewId = links[0]?.ledgerId ?? Infinity;
  return [
    ...(previous?.summary.sources ?? []).filter((source) => source.ledgerId < firstNewId),
    ...links.map(({ ledgerId, firstOffset, entryCount }) => ({ ledgerId, firstOffset, entryCount })),
  ];
}
