import { parseTopicName } from '@geminga/protocol';
import { checkInteger, closedError } from './checks.ts';
import { Connection } from './connection.ts';
import { Consumer, type ConsumerOptions } from './consumer.ts';
import type { MessageId } from './message-id.ts';
import { Producer, type ProducerOptions } from './producer.ts';
import { Reader, type ReaderOptions } from './reader.ts';

export interface ClientOptions {
  /** `HOST:PORT` of a broker's gRPC door. The default is `localhost:6660`. */
  readonly url?: string | undefined;
  /** How long opening, closing, flushing acknowledgements and looking up an id may take. The default is 10 s. */
  readonly operationTimeoutMs?: number | undefined;
}

interface Handle {
  open(): Promise<void>;
  close(): Promise<void>;
}

/** One connection, shared by any number of producers, consumers and readers. It connects on first use. */
export class Client {
  private readonly connection: Connection;
  private readonly handles = new Set<Handle>();
  private closing: Promise<void> | undefined;

  constructor({ url = 'localhost:6660', operationTimeoutMs = 10_000 }: ClientOptions = {}) {
    this.connection = new Connection(url, checkInteger('operationTimeoutMs', operationTimeoutMs, 1));
  }

  createProducer(options: ProducerOptions): Promise<Producer> {
    return this.open((forget) => new Producer(this.connection, options, forget));
  }

  subscribe(options: ConsumerOptions): Promise<Consumer> {
    return this.open((forget) => new Consumer(this.connection, options, forget));
  }

  createReader(options: ReaderOptions): Promise<Reader> {
    return this.open((forget) => new Reader(this.connection, options, forget));
  }

  /** Undefined if the topic has no message. */
  async getLastMessageId(topic: string): Promise<MessageId | undefined> {
    return this.connection.lastMessageId(parseTopicName(topic).full);
  }

  /** Closes every producer, consumer and reader, and then the connection. Rejects if one of them does. */
  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async open<Opened extends Handle>(create: (forget: () => void) => Opened): Promise<Opened> {
    if (this.closing !== undefined) throw closedError('client');
    const handle: Opened = create(() => this.handles.delete(handle));
    this.handles.add(handle);
    try {
      await handle.open();
      return handle;
    } catch (error) {
      this.handles.delete(handle);
      throw error;
    }
  }

  private async shutDown(): Promise<void> {
    const closings = [...this.handles].map((handle) => handle.close());
    await Promise.allSettled(closings);
    this.connection.close();
    await Promise.all(closings);
  }
}
