import type { Setup } from '../driver-protocol.ts';

export const CUMULATIVE_ACK_EVERY = 100;
/** The same as the Java driver's. */
export const RECEIVER_QUEUE_SIZE = 10_000;

export interface Closable {
  close(): Promise<void>;
}

export interface Producers extends Closable {
  send(topic: number, key: string | undefined, payload: Buffer): void;
}

/** A failure is thrown where nobody catches it. */
export interface DrivenClient {
  /** Creates the topics, their subscriptions and their producers. Each topic's messages are confirmed in order. */
  produce(setup: Setup, confirmed: (topic: number) => void): Promise<Producers>;
  /** Starts all consumers, which acknowledge what they have handed over. */
  consume(setup: Setup, received: (subscription: number, payload: Buffer) => void): Promise<Closable>;
}

export interface Seat {
  readonly topic: string;
  readonly subscription: number;
}

/** One for each of that many consumers on every subscription. */
export function seatsOf({ topics, subscriptionCount }: Setup, consumerCount: number): Seat[] {
  return topics.flatMap((topic) =>
    Array.from({ length: subscriptionCount * consumerCount }, (_, index) => ({
      topic,
      subscription: index % subscriptionCount,
    })),
  );
}
