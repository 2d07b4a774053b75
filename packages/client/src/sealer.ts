import { MESSAGE_BYTES_MAX, type Uint64 } from '@geminga/protocol';
import { EntryDraft, sealChunks, type EntryOrigin, type Message } from '@geminga/protocol/messages';

/** Covers what an entry has beside its messages, with the longest producer name. */
const ENTRY_OVERHEAD_BYTES = 330;

export interface SealingSettings {
  readonly batching: boolean;
  /** Undefined without chunking. */
  readonly chunkBytesMax: number | undefined;
}

/** Decides which of a partition's messages share an entry, and which take several. */
export class Sealer {
  /** The topic's limit. */
  entryBytesMax = MESSAGE_BYTES_MAX;

  private highestSequenceId: Uint64 = -1;
  private first!: Message;
  private draft!: EntryDraft;
  private isClosed = false;

  constructor(private readonly settings: SealingSettings) {}

  /** The partition may have this id, and lower ones. */
  noteSequenceId(sequenceId: Uint64): void {
    if (sequenceId > this.highestSequenceId) this.highestSequenceId = sequenceId;
  }

  /**
   * Deduplication keeps or drops an entry whole. So a message that it may drop goes alone, and the ids within
   * a batch rise.
   */
  begin(first: Message, bytes: number): void {
    this.first = first;
    this.draft = new EntryDraft(first, bytes);
    this.isClosed = !this.settings.batching || first.sequenceId <= this.highestSequenceId;
    this.noteSequenceId(first.sequenceId);
  }

  tryAdd(message: Message, bytes: number): boolean {
    if (this.isClosed || message.sequenceId <= this.highestSequenceId) return false;
    if (!this.hasRoomFor(bytes) || !this.draft.tryAdd(message, bytes)) return false;
    this.highestSequenceId = message.sequenceId;
    return true;
  }

  /** One entry, or the chunks of one message. Where it can be, it is left as a draft, to be written without a copy. */
  finish(origin: EntryOrigin): (Buffer | EntryDraft)[] {
    const { chunkBytesMax } = this.settings;
    if (chunkBytesMax !== undefined && !this.hasRoomFor(0)) {
      try {
        return sealChunks(this.first, origin, Math.min(chunkBytesMax, this.entryBytesMax));
      } catch {
        // Its keys and properties leave no room in a chunk. The broker says whether it takes it whole.
      }
    }
    return [origin.codec === undefined ? this.draft : this.draft.seal(origin)];
  }

  private hasRoomFor(bytes: number): boolean {
    const bytesMax = Math.min(this.entryBytesMax, this.settings.chunkBytesMax ?? Infinity);
    return ENTRY_OVERHEAD_BYTES + this.draft.plainBytes + bytes <= bytesMax;
  }
}
