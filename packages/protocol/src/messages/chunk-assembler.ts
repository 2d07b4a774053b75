import { factsOf, isLastChunk, type Chunk } from '../entry-facts.ts';
import { ENTRY } from '../entry-fields.ts';
import { buildEntry, splitEntry } from '../entry.ts';
import { GemingaError } from '../errors.ts';
import { FieldWriter } from './field-writer.ts';

/** What remembering a chunk's id costs in memory. */
const ID_BYTES = 128;
const UNFINISHED_MAX = 1000;
const FINISHED_MAX = 100;

export interface ChunkId {
  readonly ledgerId: number;
  readonly entryId: number;
}

/** The ids are in the order of the topic, and include those of repeated chunks. */
export type Assembly<Id> =
  /** Nothing to do yet. */
  | { readonly kind: 'held' }
  /** `entry` is the message as one entry, for `openEntry`. To acknowledge it, acknowledge all of `ids`. */
  | { readonly kind: 'whole'; readonly ids: Id[]; readonly entry: Buffer }
  /** No message can come of these, or an earlier copy has been put together. Acknowledge them. */
  | { readonly kind: 'useless'; readonly ids: Id[] }
  /** Other messages took its room. Ask for these again, or if that cannot be done, report the error. */
  | { readonly kind: 'crowded_out'; readonly ids: Id[]; readonly error: GemingaError }
  /** It can never fit. Report the error in the message's place. */
  | { readonly kind: 'too_large'; readonly ids: Id[]; readonly error: GemingaError };

interface Unfinished<Id> {
  readonly publishTimeMs: number;
  first: Id;
  isIdle: boolean;
  readonly ids: Map<string, Id>;
  /** By chunk index. Emptied for good once `fate` is set. */
  readonly pieces: Map<number, Buffer>;
  pieceBytes: number;
  fate: 'crowded_out' | 'too_large' | undefined;
}

const HELD = { kind: 'held' } as const;

/**
 * Puts one partition's chunked messages together. Producers may interleave, and repeat chunks after a
 * reconnect. A chunk that could still become part of a message is never called useless, so what a producer
 * leaves unfinished stays unacknowledged.
 */
export class ChunkAssembler<Id extends ChunkId> {
  /** The one that has waited longest for a chunk comes first. */
  private readonly unfinished = new Map<string, Unfinished<Id>>();
  /** The last chunk of each recent message. */
  private readonly finished = new Map<string, ChunkId & { readonly publishTimeMs: number }>();
  private heldBytes = 0;
  private hasForgotten = false;

  /**
   * @param bytesMax For all unfinished messages together, and so also for any one.
   * @param isInOrder Whether every unacknowledged chunk comes here, in order, as it does for a reader and in the
   * exclusive and failover modes. Only then is a beginning that has not come known to be gone.
   */
  constructor(
    private readonly bytesMax: number,
    private readonly isInOrder: boolean,
  ) {}

  get isEmpty(): boolean {
    return this.unfinished.size === 0;
  }

  /** What the unfinished messages take. */
  get bytes(): number {
    return this.heldBytes;
  }

  /** The first chunk of all that are unfinished. Whoever starts again later than this misses a message. */
  get earliest(): Id | undefined {
    return this.earliestSince(0);
  }

  /** The same, among the messages that were published at or after that time. */
  earliestSince(timeMs: number): Id | undefined {
    let earliest: Id | undefined;
    for (const { first, publishTimeMs } of this.unfinished.values()) {
      if (publishTimeMs >= timeMs && (earliest === undefined || compare(first, earliest) < 0))
        earliest = first;
    }
    return earliest;
  }

  /** Gives up the messages that have had no chunk since the call before this one, and returns their chunks. */
  takeIdle(): Id[] {
    const idle = [...this.unfinished].filter(([, { isIdle }]) => isIdle);
    for (const [key] of idle) this.remove(key);
    for (const message of this.unfinished.values()) message.isIdle = true;
    return idle.flatMap(([, message]) => idsOf(message));
  }

  /**
   * Takes an entry that `openEntry` has called a chunk, and keeps a copy of its payload. If its bytes never
   * change, say so: they are then kept as they are, unless that would keep much else alive.
   */
  add(entry: Buffer, id: Id, isImmutable = false): Assembly<Id> {
    const { producerName, publishTimeMs, chunk } = factsOf(entry);
    if (chunk === undefined) return { kind: 'whole', ids: [id], entry };
    const key = `${chunk.count}/${chunk.uuid}/${producerName}`;
    if (this.isUseless(key, chunk, id, publishTimeMs)) return { kind: 'useless', ids: [id] };

    let message = this.remove(key);
    // Pulsar's clients make the uuid of their name and a sequence id, which can recur after a restart.
    if (message === undefined || (chunk.index === 0 && message.publishTimeMs !== publishTimeMs)) {
      message = {
        publishTimeMs,
        first: id,
        isIdle: false,
        ids: new Map(),
        pieces: new Map(),
        pieceBytes: 0,
        fate: undefined,
      };
    }
    const { metadata, payload } = splitEntry(entry);
    message.ids.set(`${id.ledgerId}:${id.entryId}`, id);
    message.isIdle = false;
    if (compare(id, message.first) < 0) message.first = id;
    if (message.fate === undefined && !message.pieces.has(chunk.index)) {
      const isKeptAsItIs = isImmutable && payload.length > 0.9 * payload.buffer.byteLength;
      message.pieces.set(chunk.index, isKeptAsItIs ? payload : Buffer.from(payload));
      message.pieceBytes += payload.length;
      if (bytesOf(message) > this.bytesMax) giveUp(message, 'too_large');
    }

    if (message.pieces.size === chunk.count) return this.finish(key, message, metadata);
    if (message.fate !== undefined && isLastChunk(chunk)) {
      return { kind: message.fate, ids: idsOf(message), error: this.explain(message.fate) };
    }
    this.unfinished.set(key, message);
    this.heldBytes += bytesOf(message);
    this.makeRoom();
    return HELD;
  }

  /** For when all that is unacknowledged is going to be delivered again. */
  clear(): void {
    this.unfinished.clear();
    this.finished.clear();
    this.heldBytes = 0;
    this.hasForgotten = false;
  }

  private isUseless(key: string, { index, count }: Chunk, id: Id, publishTimeMs: number): boolean {
    if (index >= count) return true;
    // Only a later copy gives way, so two consumers cannot each drop the one that the other relies on.
    const last = this.finished.get(key);
    if (last?.publishTimeMs === publishTimeMs && compare(id, last) > 0) return true;
    return index > 0 && this.isInOrder && !this.hasForgotten && !this.unfinished.has(key);
  }

  private finish(key: string, message: Unfinished<Id>, metadata: Buffer): Assembly<Id> {
    const ids = idsOf(message);
    const { ledgerId, entryId } = ids.at(-1) as Id;
    this.finished.set(key, { ledgerId, entryId, publishTimeMs: message.publishTimeMs });
    for (const oldest of this.finished.keys()) {
      if (this.finished.size <= FINISHED_MAX) break;
      this.finished.delete(oldest);
    }
    // Of a repeated field the last counts, so this makes it the metadata of a whole message.
    const whole = new FieldWriter(metadata.length + 3);
    whole.raw(metadata);
    whole.uint(ENTRY.chunkCount, 1);
    const pieces = [...message.pieces].sort(([a], [b]) => a - b).map(([, piece]) => piece);
    return { kind: 'whole', ids, entry: buildEntry(whole.written, pieces) };
  }

  private makeRoom(): void {
    for (const message of this.unfinished.values()) {
      if (this.heldBytes <= this.bytesMax) break;
      this.heldBytes -= message.pieceBytes;
      giveUp(message, 'crowded_out');
    }
    for (const key of this.unfinished.keys()) {
      if (this.heldBytes <= this.bytesMax && this.unfinished.size <= UNFINISHED_MAX) break;
      this.remove(key);
      this.hasForgotten = true;
    }
  }

  private remove(key: string): Unfinished<Id> | undefined {
    const message = this.unfinished.get(key);
    if (message !== undefined) this.heldBytes -= bytesOf(message);
    this.unfinished.delete(key);
    return message;
  }

  private explain(fate: 'crowded_out' | 'too_large'): GemingaError {
    const what = fate === 'too_large' ? 'the chunked message has' : 'the unfinished chunked messages had';
    return new GemingaError('MessageTooLarge', `${what} more than the limit of ${this.bytesMax} bytes`);
  }
}

function giveUp(message: Unfinished<unknown>, fate: 'crowded_out' | 'too_large'): void {
  message.fate ??= fate;
  message.pieces.clear();
  message.pieceBytes = 0;
}

function bytesOf({ ids, pieceBytes }: Unfinished<unknown>): number {
  return pieceBytes + ids.size * ID_BYTES;
}

function idsOf<Id extends ChunkId>({ ids }: Unfinished<Id>): Id[] {
  return [...ids.values()].sort(compare);
}

function compare(a: ChunkId, b: ChunkId): number {
  return a.ledgerId - b.ledgerId || a.entryId - b.entryId;
}
