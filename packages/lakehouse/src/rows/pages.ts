import { skipEntries } from '@geminga/protocol';
import type { LogPage } from '@geminga/topic';
import { entryBetween, storedTimeAt } from '@geminga/topic/block';
import type { TopicSource } from '../api.ts';
import { OFFSET_BYTES } from '../raw-column.ts';
import type { EntryPlace } from './row.ts';

export interface PagedEntry extends EntryPlace {
  /** As it was published. */
  readonly entry: Buffer;
  /** As `_raw` has it. */
  readonly item: Buffer;
}

/** The pages from `from` until one reaches `to`. Each is fetched while the one before is in use. */
export async function* pagesBetween(
  source: Pick<TopicSource, 'readLog'>,
  partition: number,
  from: number,
  to: number,
): AsyncGenerator<LogPage> {
  const fetch = (offset: number): Promise<LogPage> | undefined => {
    const page = offset < to ? source.readLog(partition, offset) : undefined;
    // It may never be wanted.
    page?.catch(() => undefined);
    return page;
  };
  for (let next = fetch(from); next;) {
    const page: LogPage = await next;
    next = page.count > 0 ? fetch(page.firstOffset + page.count) : undefined;
    yield page;
  }
}

/** Those below `to`. */
export function entriesOf(page: LogPage, to: number): PagedEntry[] {
  const { bytes, firstOffset, ledgerId, firstEntryId } = page;
  const count = Math.min(page.count, to - firstOffset);
  const items = Buffer.allocUnsafe(bytes.length + page.count * OFFSET_BYTES);
  const entries: PagedEntry[] = [];
  for (let index = 0, at = 0; index < count; index++) {
    const [end, itemAt] = [skipEntries(bytes, at, 1), at + index * OFFSET_BYTES];
    const entryAt = items.writeUIntBE(firstOffset + index, itemAt, OFFSET_BYTES);
    const itemEnd = entryAt + bytes.copy(items, entryAt, at, end);
    entries.push({
      offset: firstOffset + index,
      ledgerId,
      entryId: firstEntryId + index,
      storedAtMs: storedTimeAt(bytes, at),
      entry: entryBetween(items, entryAt, itemEnd),
      item: items.subarray(itemAt, itemEnd),
    });
    at = end;
  }
  return entries;
}
