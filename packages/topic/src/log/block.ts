import {
  type EntryRun,
  type EntryShape,
  factsOf,
  GemingaError,
  messageCountOf,
  RUN_PREFIX_BYTES,
} from '@geminga/protocol';
import { SHAPE_CHUNK, SHAPE_DELAYED, SHAPE_REPLICATED, skipEntries, Views } from '@geminga/protocol';
import type { EntryId } from '../api.ts';
import type { Link } from '../topic-record.ts';

/*
 * In a ledger, each entry follows a big-endian header:
 *
 *   u48 broker's time | u48 messages | u48 bytes | u32 this entry's shape
 *
 * The second and third are the ledger's running totals, with this entry. So the last entry describes the
 * whole ledger, and any two entries give the exact backlog between them.
 */
const TIME_AT = 0;
const MESSAGE_TOTAL_AT = 6;
const BYTE_TOTAL_AT = 12;
const SHAPE_AT = 18;
const HEADER_BYTES = 22;
const U48 = 6;

export interface StoredEntry extends EntryId {
  readonly offset: number;
  readonly entry: Buffer;
  readonly messageCount: number;
  readonly isChunk?: boolean;
  readonly isDelayed?: boolean;
  /** When it was confirmed, or else stored. What compaction kept has no such time. */
  readonly availableAtMs?: number;
}

/** An entry with the rest of its header. */
export interface StampedEntry extends StoredEntry {
  readonly storedAtMs: number;
  /** What its ledger holds up to and with it. */
  readonly ledgerBytes: number;
}

/** Since when a subscription could have had the entry. One that is taken before it is due has no delay. */
export function readyAtMsOf({ entry, isDelayed, availableAtMs = 0 }: StoredEntry, nowMs: number): number {
  const dueMs = isDelayed ? factsOf(entry).deliverAtMs : 0;
  return dueMs > availableAtMs && dueMs <= nowMs ? dueMs : availableAtMs;
}

export function storedBytesOf(entry: Buffer): number {
  return RUN_PREFIX_BYTES + HEADER_BYTES + entry.length;
}

/* For those who go through a run's bytes themselves. `start` is where an entry's length is. */

export function storedTimeAt(bytes: Buffer, start: number): number {
  return bytes.readUIntBE(start + RUN_PREFIX_BYTES + TIME_AT, U48);
}

export function messageCountAt(bytes: Buffer, start: number): number {
  return messageCountOf(bytes.readUInt32BE(start + RUN_PREFIX_BYTES + SHAPE_AT));
}

export function entryBetween(bytes: Buffer, start: number, end: number): Buffer {
  return bytes.subarray(start + RUN_PREFIX_BYTES + HEADER_BYTES, end);
}

/** Gathers entries into a block, copying each once, before it is known where in which ledger they will go. */
export class BlockBuilder {
  /** How much of `bytes` is filled. */
  length = 0;
  private count = 0;
  private bytes: Buffer;

  constructor(expectedBytes: number) {
    this.bytes = Buffer.allocUnsafe(expectedBytes);
  }

  add(entry: Buffer, shape: EntryShape): void {
    const end = this.length + storedBytesOf(entry);
    if (end > this.bytes.length) this.resize(Math.max(end, 2 * this.bytes.length));
    const headerAt = this.bytes.writeUInt32BE(HEADER_BYTES + entry.length, this.length);
    this.bytes.writeUInt32BE(shape, headerAt + SHAPE_AT);
    this.bytes.set(entry, headerAt + HEADER_BYTES);
    this.length = end;
    this.count++;
  }

  /** Places the entries after what `link` holds. Returns them, and the link as it is with them. */
  finish(link: Link, nowMs: number): { block: Block; after: Link } {
    if (this.length < this.bytes.length / 2) this.resize(this.length);
    const bytes = this.length === this.bytes.length ? this.bytes : this.bytes.subarray(0, this.length);
    // Times never go back, so that entries can be searched by time.
    const lastTimeMs = Math.max(nowMs, link.lastTimeMs);
    let { messageCount, byteCount } = link;
    for (let at = 0; at < bytes.length;) {
      const headerAt = at + RUN_PREFIX_BYTES;
      const entryBytes = bytes.readUInt32BE(at) - HEADER_BYTES;
      messageCount += messageCountOf(bytes.readUInt32BE(headerAt + SHAPE_AT));
      byteCount += entryBytes;
      bytes.writeUIntBE(lastTimeMs, headerAt + TIME_AT, U48);
      bytes.writeUIntBE(messageCount, headerAt + MESSAGE_TOTAL_AT, U48);
      bytes.writeUIntBE(byteCount, headerAt + BYTE_TOTAL_AT, U48);
      at = headerAt + HEADER_BYTES + entryBytes;
    }
    return {
      block: new Block(link, { firstEntryId: link.entryCount, count: this.count, bytes }),
      // Spelt out, since a spread takes several times as long here.
      after: {
        ledgerId: link.ledgerId,
        firstOffset: link.firstOffset,
        firstMessageIndex: link.firstMessageIndex,
        entryCount: link.entryCount + this.count,
        messageCount,
        byteCount,
        lastTimeMs,
      },
    };
  }

  private resize(capacity: number): void {
    const bytes = Buffer.allocUnsafe(capacity);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
  }
}

/** A run of a topic's entries in memory, exactly as the ledger has it. */
export class Block {
  readonly firstOffset: number;
  readonly endOffset: number;
  /** Undefined if it was read back. */
  confirmedAtMs: number | undefined;
  /** Where each entry starts. Worked out on first use, since many blocks are never read. */
  private positions: number[] | undefined;
  private views: Views | undefined;

  /** `link` is the run's ledger, in any state. */
  constructor(
    private readonly link: Link,
    public run: EntryRun,
  ) {
    this.firstOffset = link.firstOffset + run.firstEntryId;
    this.endOffset = this.firstOffset + run.count;
  }

  /** For a block that is to stay. A small view would keep all of a large buffer, such as Node's pool, alive. */
  unpin(): this {
    const { firstEntryId, count, bytes } = this.run;
    if (bytes.length >= bytes.buffer.byteLength / 2) return this;
    this.run = { firstEntryId, count, bytes: Buffer.allocUnsafeSlow(bytes.length) };
    this.run.bytes.set(bytes);
    return this;
  }

  holds(offset: number): boolean {
    return offset >= this.firstOffset && offset < this.endOffset;
  }

  entryAt(offset: number): StoredEntry {
    // A door may hold the entry for as long as its consumer is slow.
    this.views ??= new Views(this.unpin().run.bytes);
    const { bytes } = this.run;
    const headerAt = this.positionOf(offset) + RUN_PREFIX_BYTES;
    const shape = bytes.readUInt32BE(headerAt + SHAPE_AT);
    return {
      offset,
      ledgerId: this.link.ledgerId,
      entryId: offset - this.link.firstOffset,
      messageCount: messageCountOf(shape),
      isChunk: (shape & SHAPE_CHUNK) !== 0,
      isDelayed: (shape & SHAPE_DELAYED) !== 0,
      availableAtMs: this.confirmedAtMs ?? bytes.readUIntBE(headerAt + TIME_AT, U48),
      entry: this.views.of(headerAt + HEADER_BYTES, this.positionOf(offset + 1)),
    };
  }

  stampedAt(offset: number): StampedEntry {
    const { bytes } = this.run;
    const headerAt = this.positionOf(offset) + RUN_PREFIX_BYTES;
    return {
      ...this.entryAt(offset),
      storedAtMs: bytes.readUIntBE(headerAt + TIME_AT, U48),
      ledgerBytes: bytes.readUIntBE(headerAt + BYTE_TOTAL_AT, U48),
    };
  }

  isDelayed(offset: number): boolean {
    return (this.shapeAt(offset) & SHAPE_DELAYED) !== 0;
  }

  /** Whether it came from another cluster. */
  isReplicated(offset: number): boolean {
    return (this.shapeAt(offset) & SHAPE_REPLICATED) !== 0;
  }

  /** With the entries' headers. */
  bytesBetween(from: number, to: number): number {
    return this.positionOf(to) - this.positionOf(from);
  }

  /** The ledger as it is if this block is its last. */
  linkEndingHere(): Link {
    const { bytes } = this.run;
    const headerAt = this.positionOf(this.endOffset - 1) + RUN_PREFIX_BYTES;
    return {
      ...this.link,
      entryCount: this.endOffset - this.link.firstOffset,
      messageCount: bytes.readUIntBE(headerAt + MESSAGE_TOTAL_AT, U48),
      byteCount: bytes.readUIntBE(headerAt + BYTE_TOTAL_AT, U48),
      lastTimeMs: bytes.readUIntBE(headerAt + TIME_AT, U48),
    };
  }

  private shapeAt(offset: number): EntryShape {
    return this.run.bytes.readUInt32BE(this.positionOf(offset) + RUN_PREFIX_BYTES + SHAPE_AT);
  }

  private positionOf(offset: number): number {
    this.positions ??= positionsIn(this.run);
    return this.positions[offset - this.firstOffset] ?? this.run.bytes.length;
  }
}

function positionsIn({ bytes, count }: EntryRun): number[] {
  const positions: number[] = [];
  for (let at = 0, next; positions.length < count; at = next) {
    next = skipEntries(bytes, at, 1);
    if (next - at < RUN_PREFIX_BYTES + HEADER_BYTES)
      throw new GemingaError('DataDamaged', 'a stored entry is shorter than its header');
    positions.push(at);
  }
  return positions;
}
