import type { GemingaError } from '@geminga/protocol';
import type { SharedBudget } from '@geminga/runtime';
import type { EntryId } from '@geminga/topic';
import type { Parcel, Reader, ReaderSink } from './api.ts';
import { ChunkJoiner, isChunk } from './chunk-joiner.ts';
import { compareEntryIds } from './ids.ts';
import { partFrom } from './routed-reader.ts';

/**
 * Joins a reader's chunks. The chunks of one message can lie around other messages, so each id says how far back
 * to go when reading resumes from it.
 */
export class JoiningSink implements ReaderSink {
  private readonly joiner: ChunkJoiner;

  /** @param start Set if the reader has gone back: the messages before this are passed over. */
  constructor(
    private readonly sink: ReaderSink,
    private readonly start: { readonly id: EntryId; readonly skipCount: number } | undefined,
    input: SharedBudget,
  ) {
    this.joiner = new ChunkJoiner(true, input, (reason) => sink.closed(reason));
  }

  /** Opens the reader that feeds it, and frees what is unfinished when that ends. */
  async open(openInner: (sink: ReaderSink) => Promise<Reader>): Promise<Reader> {
    const { joiner } = this;
    const inner = await openInner(this).catch((error: unknown) => {
      joiner.close();
      throw error;
    });
    return {
      resume: () => inner.resume(),
      close() {
        joiner.close();
        return inner.close();
      },
      abandon() {
        joiner.close();
        inner.abandon();
      },
    };
  }

  get writable(): boolean {
    return this.sink.writable;
  }

  deliver(parcel: Parcel): void {
    if (!isChunk(parcel)) return this.pass(parcel);
    const joined = this.joiner.add(parcel);
    if (joined.kind === 'message') this.pass({ ...joined.parcel, earlierChunks: undefined });
  }

  reachedEnd(isTerminated: boolean): void {
    this.sink.reachedEnd(isTerminated);
  }

  closed(reason: GemingaError): void {
    this.sink.closed(reason);
  }

  private pass(parcel: Parcel): void {
    const { start } = this;
    const wanted = start ? partFrom(start.id, start.skipCount, parcel) : parcel;
    if (!wanted) return;
    const unfinished = this.joiner.earliestIn(parcel);
    this.sink.deliver(
      unfinished ? { ...wanted, firstChunk: earlier(unfinished, parcel.firstChunk) } : wanted,
    );
  }
}

function earlier(one: EntryId, other: EntryId | undefined): EntryId {
  return other && compareEntryIds(other, one) < 0 ? other : one;
}
