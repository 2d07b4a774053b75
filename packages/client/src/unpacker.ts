import { batchSizeOf, countUnacked, factsOf, GemingaError, isUnacked, type Uint64 } from '@geminga/protocol';
import type { PackedEntry } from '@geminga/protocol/grpc';
import { ChunkAssembler, openEntry, type StoredMessage } from '@geminga/protocol/messages';
import { chunksFrom, MessageId, type Chunks, type Source } from './message-id.ts';
import type { Message } from './message.ts';

export interface Unpacked {
  readonly messages: readonly Message[];
  /** What the broker charged for the entry. */
  readonly permits: number;
  /** Chunks that give no message: those to acknowledge, and those to ask for again. They name no partition. */
  readonly useless?: readonly MessageId[];
  readonly crowdedOut?: readonly MessageId[];
}

export interface UnpackerSettings {
  readonly cluster: Source['cluster'];
  readonly topic: string;
  readonly partition: number | undefined;
  readonly chunkedBytesMax: number;
  /** The broker joins chunks, so any entry may be as large as a chunked message. */
  readonly getsChunksJoined?: boolean;
  /** As in `ChunkAssembler`. */
  readonly isInOrder: boolean;
  /** A reader cannot ask for chunks again, and its ids must say where to resume without missing any. */
  readonly isReader: boolean;
}

/** Without a limit, one message that is never finished would hold a reader's place back for good. */
const RESUME_REACH_MS = 10 * 60_000;

const EMPTY = Buffer.alloc(0);
const BLANK: StoredMessage = {
  value: EMPTY,
  nullValue: false,
  key: undefined,
  binaryKey: undefined,
  orderingKey: undefined,
  properties: Object.freeze({}),
  eventTimeMs: 0,
  sequenceId: 0,
  schemaVersion: undefined,
  producerName: '',
  publishTimeMs: 0,
};

const MESSAGE_FIELDS: Record<keyof Message, unknown> = {
  id: undefined,
  topic: undefined,
  partition: undefined,
  value: undefined,
  data: undefined,
  nullValue: undefined,
  key: undefined,
  binaryKey: undefined,
  orderingKey: undefined,
  properties: undefined,
  eventTimeMs: undefined,
  publishTimeMs: undefined,
  producerName: undefined,
  sequenceId: undefined,
  schemaVersion: undefined,
  replicatedFrom: undefined,
  redeliveryCount: undefined,
  unreadable: undefined,
};

/** Turns one partition's entries into messages. */
export class Unpacker {
  /** Set by a reader that starts early for the sake of chunks: whether it is meant to get the message. */
  isWanted: ((id: MessageId) => boolean) | undefined;

  private source: Source;
  private assembler: ChunkAssembler<MessageId> | undefined;

  constructor(private readonly settings: UnpackerSettings) {
    this.source = { topic: settings.topic, receiver: this, cluster: settings.cluster };
  }

  /** Whether a message has begun, and lacks chunks. */
  get hasUnfinished(): boolean {
    return this.assembler?.isEmpty === false;
  }

  unpack(packed: PackedEntry): Unpacked {
    const unpacked = this.open(packed);
    const { isWanted } = this;
    return isWanted
      ? { ...unpacked, messages: unpacked.messages.filter(({ id }) => isWanted(id)) }
      : unpacked;
  }

  /** See `ChunkAssembler.takeIdle`. */
  takeIdleChunks(): MessageId[] {
    return this.assembler?.takeIdle() ?? [];
  }

  forgetChunks(): void {
    this.assembler = undefined;
  }

  /** A seek: the ids so far are stale from now on. */
  moved(): void {
    this.source = { ...this.source };
  }

  isStale(id: MessageId): boolean {
    const { source } = id;
    return source !== this.source && source?.receiver === this;
  }

  private resumePoint(publishTimeMs: Uint64): MessageId | undefined {
    return this.settings.isReader
      ? this.assembler?.earliestSince(Number(publishTimeMs) - RESUME_REACH_MS)
      : undefined;
  }

  private open(packed: PackedEntry): Unpacked {
    const { entry, batchMask, redeliveryCount } = packed;
    const ledgerId = Number(packed.ledgerId);
    const entryId = Number(packed.entryId);
    const { partition, getsChunksJoined, chunkedBytesMax } = this.settings;
    const joined = chunksOfJoined(packed);
    try {
      const {
        messages: stored,
        batchSize,
        isChunk,
      } = openEntry(entry, getsChunksJoined ? chunkedBytesMax : undefined);
      if (isChunk) return this.addChunk(packed, new MessageId(ledgerId, entryId));
      const messages: Message[] = [];
      let permits = 0;
      let index = -1;
      for (const message of stored) {
        index++;
        if (batchMask !== undefined && !isUnacked(batchMask, index)) continue;
        permits++;
        if (message.isCompactedOut) continue;
        const chunks = joined ?? chunksFrom(this.resumePoint(message.publishTimeMs));
        const id = new MessageId(
          ledgerId,
          entryId,
          batchSize && index,
          batchSize,
          partition,
          this.source,
          chunks,
        );
        messages.push(this.toMessage(message, id, redeliveryCount, undefined));
      }
      return { messages, permits };
    } catch (cause) {
      const id = new MessageId(ledgerId, entryId, undefined, undefined, partition, this.source, joined);
      return {
        messages: [this.toMessage(BLANK, id, redeliveryCount, { error: GemingaError.from(cause), entry })],
        permits: batchMask === undefined ? (batchSizeOf(entry) ?? 1) : countUnacked(batchMask),
      };
    }
  }

  private addChunk({ entry, redeliveryCount }: PackedEntry, chunkId: MessageId): Unpacked {
    const { chunkedBytesMax, isInOrder, isReader, partition } = this.settings;
    this.assembler ??= new ChunkAssembler(chunkedBytesMax, isInOrder);
    const assembly = this.assembler.add(entry, chunkId);
    const nothing = { messages: [], permits: 1 };
    if (assembly.kind === 'held') return nothing;
    if (assembly.kind === 'useless') return { ...nothing, useless: assembly.ids };
    if (assembly.kind === 'crowded_out' && !isReader) return { ...nothing, crowdedOut: assembly.ids };

    const { ledgerId, entryId } = assembly.ids.pop() ?? chunkId;
    const [beginning] = [assembly.ids[0], this.resumePoint(factsOf(entry).publishTimeMs)]
      .filter((one) => one !== undefined)
      .sort(MessageId.compare);
    const chunks = chunksFrom(beginning, assembly.ids);
    const id = new MessageId(ledgerId, entryId, undefined, undefined, partition, this.source, chunks);
    try {
      if (assembly.kind !== 'whole') throw assembly.error;
      const stored = [...openEntry(assembly.entry, chunkedBytesMax).messages];
      return {
        messages: stored.map((one) => this.toMessage(one, id, redeliveryCount, undefined)),
        permits: 1,
      };
    } catch (cause) {
      const unreadable = { error: GemingaError.from(cause), entry };
      return { messages: [this.toMessage(BLANK, id, redeliveryCount, unreadable)], permits: 1 };
    }
  }

  private toMessage(
    stored: StoredMessage,
    id: MessageId,
    redeliveryCount: number,
    unreadable: Message['unreadable'],
  ): Message {
    // Once V8 has seen many of a literal's objects outlive a collection, it makes them in the old generation, where
    // they keep their buffers long after their use. It does not do that with copies.
    const message = { ...MESSAGE_FIELDS } as { -readonly [Field in keyof Message]: Message[Field] };
    message.id = id;
    message.topic = this.settings.topic;
    message.partition = id.partition;
    message.value = message.data = stored.value;
    message.nullValue = stored.nullValue;
    message.key = stored.key;
    message.binaryKey = stored.binaryKey;
    message.orderingKey = stored.orderingKey;
    message.properties = stored.properties;
    message.eventTimeMs = Number(stored.eventTimeMs) || undefined;
    message.publishTimeMs = Number(stored.publishTimeMs);
    message.producerName = stored.producerName;
    message.sequenceId = stored.sequenceId;
    message.schemaVersion = stored.schemaVersion;
    message.replicatedFrom = stored.replicatedFrom;
    message.redeliveryCount = redeliveryCount;
    message.unreadable = unreadable;
    return message;
  }
}

function chunksOfJoined({ earlierChunks }: PackedEntry): Chunks | undefined {
  const ids = earlierChunks?.ids.map(
    ({ ledgerId, entryId }) => new MessageId(Number(ledgerId), Number(entryId)),
  );
  return ids && chunksFrom(ids[0], ids);
}
