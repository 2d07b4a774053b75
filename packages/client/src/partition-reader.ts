import type { GemingaError } from '@geminga/protocol';
import { FORMATS, messagingService, type ReadRequest, type ReadResponse } from '@geminga/protocol/grpc';
import { closedError } from './checks.ts';
import type { Inbox, Lane } from './inbox.ts';
import { entryOf, MessageId, withoutPartition } from './message-id.ts';
import type { Place } from './partitions.ts';
import { ReconnectingCall } from './reconnecting-call.ts';

/** Where the next call starts. With neither id, it starts at the earliest message. The ids name no partition. */
export interface Bookmark {
  readonly startAt?: MessageId;
  readonly startAfter?: MessageId;
}

/** A reader's call to one partition, or to a topic that has none. */
export class PartitionReader {
  readonly call: ReconnectingCall<ReadRequest, ReadResponse>;

  private readonly lane: Lane;

  constructor(
    place: Place,
    private bookmark: Bookmark,
    private readonly inbox: Inbox,
    failed: (error: GemingaError) => void,
  ) {
    this.lane = inbox.addLane(place.partition, () => this.adjustPause());
    this.call = new ReconnectingCall(place, messagingService.read, {
      firstRequest: () => ({ topic: place.topic, format: FORMATS.indexOf('packed'), ...this.bookmark }),
      received: (response) => this.received(response),
      isWaiting: () => false,
      failed,
    });
  }

  /** Whether the message is still to arrive. */
  isBefore(message: MessageId): boolean {
    const id = withoutPartition(message);
    const { startAt, startAfter } = this.bookmark;
    if (startAt !== undefined) return MessageId.compare(id, startAt) >= 0;
    if (startAfter === undefined) return true;
    return MessageId.compare(startAfter.batchIndex === undefined ? entryOf(id) : id, startAfter) > 0;
  }

  close(): Promise<void> {
    return this.call.close(closedError('reader'));
  }

  private received({ entries }: ReadResponse): void {
    const last = entries.at(-1);
    if (last === undefined) return;
    this.bookmark = { startAfter: new MessageId(Number(last.ledgerId), Number(last.entryId)) };
    this.inbox.addEntries(this.lane, entries);
    this.adjustPause();
  }

  private adjustPause(): void {
    this.call.setPaused(this.inbox.isFull(this.lane));
  }
}
