import type { ServerHttp2Stream } from 'node:http2';
import type { FrameReader } from '@geminga/protocol/grpc';
import { type Holder, type Share, SMALL_SHARE_BYTES } from '@geminga/runtime';
import { type Capacity, watchArrivals } from './capacity.ts';

export interface InputEvents {
  /** More has come, and is about to be read unless the call is paused now. */
  arriving(): void;
  evicted(): void;
}

/** Says when a streaming call is read, and counts what it has not handed on against the budget of all calls. */
export class StreamInput implements Holder {
  private readonly share: Share;
  private isPaused = false;
  private waitsForRoom = false;
  private isBackedUp = false;
  /** The first request is kept while the call opens. */
  private openingBytes: number | undefined;

  constructor(
    private readonly stream: ServerHttp2Stream,
    private readonly reader: FrameReader,
    private readonly capacity: Capacity,
    private readonly events: InputEvents,
  ) {
    this.share = capacity.budgets.input.open(this);
    watchArrivals(stream, (chunk, push) => {
      if (chunk && !this.isPaused) events.arriving();
      const wantsMore = push(chunk);
      this.weigh();
      if (chunk && !this.isPaused && !this.waitsForRoom && !this.share.mayReceive()) this.waitForRoom();
      return wantsMore;
    });
  }

  /** A request has been handed on. */
  taken(bytes: number): void {
    this.openingBytes ??= this.isPaused ? bytes : 0;
    this.share.progressed();
    this.weigh();
  }

  pause(): void {
    this.isPaused = true;
    this.reader.pause();
  }

  resume(): void {
    if (!this.isPaused) return;
    this.isPaused = false;
    this.openingBytes = 0;
    if (!this.waitsForRoom) this.reader.resume();
    this.weigh();
  }

  /** Drops what has come and what will. */
  close(): void {
    this.reader.stop();
    this.share.close();
    this.weigh();
  }

  roomMade(): void {
    this.waitsForRoom = false;
    if (!this.isPaused) this.reader.resume();
  }

  evicted(): void {
    this.close();
    this.events.evicted();
  }

  isExcused(): boolean {
    return this.isPaused;
  }

  private waitForRoom(): void {
    this.waitsForRoom = true;
    this.reader.pause();
    this.weigh();
  }

  private weigh(): void {
    const { share } = this;
    share.hold(this.reader.heldBytes + this.stream.readableLength + (this.openingBytes ?? 0));
    const isBackedUp = (this.isPaused || this.waitsForRoom) && share.bytes >= SMALL_SHARE_BYTES;
    if (isBackedUp !== this.isBackedUp) this.capacity.windows.countBackedUp(isBackedUp ? 1 : -1);
    this.isBackedUp = isBackedUp;
  }
}
