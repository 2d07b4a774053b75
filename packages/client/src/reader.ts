import { FORMATS, messagingService, type ReadRequest, type ReadResponse } from '@geminga/protocol/grpc';
import { closedError, invalid } from './checks.ts';
import type { Connection } from './connection.ts';
import { entryOf, MessageId } from './message-id.ts';
import { Receiver, type ReceiverOptions } from './receiver.ts';
import { ReconnectingCall } from './reconnecting-call.ts';

export interface ReaderOptions extends ReceiverOptions {
  /**
   * The oldest message that the topic still has, the next one to be published, the message with an id,
   * or the one after it. The default is `earliest`.
   */
  readonly start?:
    'earliest' | 'latest' | { readonly at: MessageId } | { readonly after: MessageId } | undefined;
}

/** Where the next call starts. With neither id, it starts at the earliest message. */
interface Bookmark {
  readonly startAt?: MessageId;
  readonly startAfter?: MessageId | undefined;
}

/** Reads a topic in order, without a subscription. After a reconnect it goes on exactly where it was. */
export class Reader extends Receiver {
  private readonly call: ReconnectingCall<ReadRequest, ReadResponse>;
  private readonly startsAtLatest: boolean;
  private bookmark: Bookmark;

  /** @internal */
  constructor(
    private readonly connection: Connection,
    options: ReaderOptions,
    private readonly onClosed: () => void,
  ) {
    super(options);
    this.startsAtLatest = options.start === 'latest';
    this.bookmark = toBookmark(options.start ?? 'earliest');
    this.call = new ReconnectingCall(connection, messagingService.read, {
      firstRequest: () => ({ topic: this.topic, format: FORMATS.indexOf('packed'), ...this.bookmark }),
      received: (response) => this.received(response),
      failed: (error) => this.inbox.end(error),
    });
  }

  /** @internal */
  async open(): Promise<void> {
    // Fixed as an id now, or a reconnect before the first message would skip what was published meanwhile.
    if (this.startsAtLatest) this.bookmark = { startAfter: await this.connection.lastMessageId(this.topic) };
    this.inbox.checkOpen();
    await this.call.open();
  }

  /** Whether the topic has a message that `receive` has not returned yet. */
  async hasMessageAvailable(): Promise<boolean> {
    this.inbox.checkOpen();
    const last = this.inbox.isEmpty ? await this.connection.lastMessageId(this.topic) : undefined;
    return !this.inbox.isEmpty || (last !== undefined && isAhead(last, this.bookmark));
  }

  close(): Promise<void> {
    const reason = closedError('reader');
    this.inbox.end(reason);
    this.onClosed();
    return this.call.close(reason);
  }

  protected entryOpened(): void {
    this.call.setPaused(this.inbox.isFull);
  }

  private received({ entries }: ReadResponse): void {
    const last = entries.at(-1);
    if (last === undefined) return;
    this.bookmark = { startAfter: new MessageId(Number(last.ledgerId), Number(last.entryId)) };
    this.inbox.addEntries(entries);
    this.call.setPaused(this.inbox.isFull);
  }
}

function toBookmark(start: unknown): Bookmark {
  if (start === 'earliest' || start === 'latest') return {};
  const { at, after } = Object(start) as { at?: unknown; after?: unknown };
  if (at instanceof MessageId && after === undefined) return { startAt: at };
  if (after instanceof MessageId && at === undefined) return { startAfter: after };
  throw invalid('start', "'earliest', 'latest', { at: MessageId } or { after: MessageId }", start);
}

function isAhead(id: MessageId, { startAt, startAfter }: Bookmark): boolean {
  if (startAt !== undefined) return MessageId.compare(id, startAt) >= 0;
  if (startAfter === undefined) return true;
  return MessageId.compare(startAfter.batchIndex === undefined ? entryOf(id) : id, startAfter) > 0;
}
