import type { ByteBudget } from '@geminga/runtime';
import type {
  Consumer,
  ConsumerRequest,
  ConsumerSink,
  LastMessage,
  Producer,
  ProducerListener,
  ProducerRequest,
} from '@geminga/topic';
import type { Principal } from '@geminga/protocol';

/** What the doors translate to. It takes topic names as users wrote them, and rejects with `GemingaError`s. */
export interface MessagingService {
  /** Published bytes that are not yet durable. While it is exhausted, doors stop reading from producers. */
  readonly publishBudget: ByteBudget;
  /** Resolves if the topic exists here, or would be created here on first use. */
  lookup(principal: Principal, topic: string): Promise<void>;
  topicExists(principal: Principal, topic: string): Promise<boolean>;
  openProducer(
    principal: Principal,
    topic: string,
    request: ProducerRequest,
    listener: ProducerListener,
  ): Promise<Producer>;
  openConsumer(
    principal: Principal,
    topic: string,
    request: ConsumerRequest,
    sink: ConsumerSink,
  ): Promise<Consumer>;
  /** Undefined if the topic holds no message. */
  lastMessage(principal: Principal, topic: string): Promise<LastMessage | undefined>;
}

/**
 * A listening port. At shutdown the broker first refuses new work and closes its topics, which confirms what
 * is in flight and ends every producer and consumer; then the doors close.
 */
export interface Door {
  /** The port that was bound, which differs from the one asked for when that was 0. */
  readonly port: number;
  /** Sends what is queued, for a short while at most, and closes every connection. */
  close(): Promise<void>;
}

export interface ListenAddress {
  readonly host: string;
  readonly port: number;
}
