import { GemingaError, parseTopicName } from '@geminga/protocol';
import { checkInteger } from './checks.ts';
import { Inbox, type ReceiveOptions } from './inbox.ts';
import type { Message } from './message.ts';
import type { TopicOptions } from './partitions.ts';

export interface ReceiverOptions extends TopicOptions {
  /** No more is fetched ahead while this many bytes wait to be received. The default is 16 MiB. */
  readonly receiverQueueBytesMax?: number | undefined;
}

/** The ways to get messages, which consumers and readers share. */
export abstract class Receiver implements AsyncIterable<Message> {
  /** The topic's full name. */
  readonly topic: string;
  protected readonly inbox: Inbox;

  protected constructor({ topic, receiverQueueBytesMax = 16 * 1024 * 1024 }: ReceiverOptions) {
    this.topic = parseTopicName(topic).full;
    const bytesMax = checkInteger('receiverQueueBytesMax', receiverQueueBytesMax, 1);
    this.inbox = new Inbox(bytesMax);
  }

  async receive(options: ReceiveOptions = {}): Promise<Message> {
    const [message] = (await this.inbox.take(1, options)) as [Message];
    return message;
  }

  /** Waits for one message, and returns it with those that have arrived behind it, up to `countMax` in all. */
  async receiveMany(countMax: number, options: ReceiveOptions = {}): Promise<Message[]> {
    return this.inbox.take(checkInteger('countMax', countMax, 1), options);
  }

  /** Yields messages until `close` is called. Leaving the loop closes nothing and loses nothing. */
  [Symbol.asyncIterator](): AsyncIterator<Message> {
    return {
      next: async () => {
        try {
          return { value: this.inbox.poll() ?? (await this.receive()) };
        } catch (error) {
          if (error instanceof GemingaError && error.code === 'Closed')
            return { done: true, value: undefined };
          throw error;
        }
      },
    };
  }
}
