import { factsOf, GemingaError } from '@geminga/protocol';
import type { BrowsedMessage } from '@geminga/protocol/admin';
import {
  openEntry,
  plainBytesOf,
  prepareToOpen,
  type StoredMessage,
  UNCOMPRESSED_BYTES_MAX,
  unopenedMessageOf,
} from '@geminga/protocol/messages';
import type { PageJob, ShownPage } from './api.ts';
import { MessageShower } from './shown-message.ts';

/** The message that goes past it is the page's last. All then fits in the 4 MiB that a gRPC stub takes by default. */
const PAGE_LENGTH_MAX = 1024 * 1024;

interface Contents {
  readonly messages: Iterable<StoredMessage>;
  readonly batchSize: number | undefined;
  /** Then its one message stands for the whole entry. */
  readonly unreadable?: string;
}

export async function showPage({ from, isBackwards, entries, size, schemas }: PageJob): Promise<ShownPage> {
  const shower = new MessageShower(schemas);
  const shown: BrowsedMessage[] = [];
  let to = from;
  let lengthLeft = PAGE_LENGTH_MAX;
  let plainBytesLeft = UNCOMPRESSED_BYTES_MAX;
  const isFull = (): boolean => shown.length === size || lengthLeft <= 0;

  for (const { offset, ledgerId, entryId, entry: bytes } of entries) {
    if (isFull() || plainBytesLeft <= 0) break;
    const entry = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    plainBytesLeft -= plainBytesOf(entry);
    await prepareToOpen(entry);
    const { messages, batchSize, unreadable } = contentsOf(entry);
    const count = batchSize ?? 1;
    const start = offset === from.offset ? Math.min(from.index, count) : isBackwards ? count : 0;
    const room = size - shown.length;
    const [low, high] = isBackwards
      ? [Math.max(0, start - room), start]
      : [start, Math.min(count, start + room)];
    const picked = between(messages, low, high);

    let index = start;
    for (const message of isBackwards ? picked.reverse() : picked) {
      if (isFull()) break;
      const batchIndex = isBackwards ? --index : index++;
      if (message.isCompactedOut) continue;
      const position = { ledgerId, entryId, ...(batchSize !== undefined && { batchIndex, batchSize }) };
      const one = shower.show(message, position, unreadable);
      shown.push(one);
      lengthLeft -= JSON.stringify(one).length;
    }
    to = index < count ? { offset, index } : { offset: offset + 1, index: 0 };
    if (isBackwards ? index > 0 : index < count) break;
  }
  return { messages: isBackwards ? shown.reverse() : shown, to };
}

function contentsOf(entry: Buffer): Contents {
  const unopened = (unreadable: string): Contents => ({
    messages: [unopenedMessageOf(entry)],
    batchSize: undefined,
    unreadable,
  });
  try {
    const { chunk } = factsOf(entry);
    if (chunk) return unopened(`it is chunk ${chunk.index + 1} of ${chunk.count} of a large message`);
    return openEntry(entry);
  } catch (error) {
    return unopened(GemingaError.from(error).message);
  }
}

/** A batch can have 100,000 messages, of which only these are kept. */
function between(messages: Iterable<StoredMessage>, low: number, high: number): StoredMessage[] {
  const picked: StoredMessage[] = [];
  let index = 0;
  for (const message of messages) {
    if (index === high) break;
    if (index++ >= low) picked.push(message);
  }
  return picked;
}
