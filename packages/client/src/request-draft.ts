import { beginFrame, endFrame, PRODUCE_REQUEST, REQUEST_MESSAGES_MAX } from '@geminga/protocol/grpc';
import { EntryDraft, type EntryOrigin } from '@geminga/protocol/messages';

/** A request is larger only by its last entry. */
const REQUEST_BYTES = 512 * 1024;
/** A tag and a length. */
const FIELD_OVERHEAD_BYTES_MAX = 6;

/** An entry that is still to be written, or the range of a buffer that holds it. */
export interface RequestEntry {
  source: EntryDraft | Buffer;
  start: number;
  end: number | undefined;
}

/** Entries on their way into one `ProduceRequest`. A draft is written straight into it, and from then on lives there. */
export class RequestDraft {
  private readonly entries: RequestEntry[] = [];
  private bytesMax = 0;

  constructor(private readonly origin: EntryOrigin) {}

  get hasRoom(): boolean {
    return this.bytesMax < REQUEST_BYTES && this.entries.length < REQUEST_MESSAGES_MAX;
  }

  add(entry: RequestEntry): void {
    const { source, start, end } = entry;
    this.entries.push(entry);
    this.bytesMax +=
      source instanceof EntryDraft
        ? source.fieldBytesMax(this.origin)
        : FIELD_OVERHEAD_BYTES_MAX + (end ?? source.length) - start;
  }

  /** Undefined without entries. */
  frame(): Buffer | undefined {
    if (this.entries.length === 0) return undefined;
    const writer = beginFrame(this.bytesMax);
    for (const entry of this.entries) {
      const { source, start, end } = entry;
      if (source instanceof EntryDraft) {
        entry.start = source.writeField(writer, PRODUCE_REQUEST.entries, this.origin);
        entry.end = writer.position;
        entry.source = writer.buffer;
      } else {
        writer.bytes(PRODUCE_REQUEST.entries, source.subarray(start, end));
      }
    }
    return endFrame(writer);
  }
}
