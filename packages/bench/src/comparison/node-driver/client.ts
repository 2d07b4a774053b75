import type { Setup } from '../driver-protocol.ts';

export const CUMULATIVE_ACK_EVERY = 100;
/** The same as the Java driver's. */
export const RECEIVER_QUEUE_SIZE = 10_000;

export interface Listener {
  /** In the order of each topic's messages. */
  readonly confirmed: (topic: number) => void;
  readonly received: (subscription: number, payload: Buffer) => void;
}

/** A failure is thrown where nobody catches it. */
export interface DrivenClient {
  send(topic: number, key: string | undefined, payload: Buffer): void;
  /** Starts all consumers, which acknowledge what they have handed to the listener. */
  consume(): Promise<void>;
  close(): Promise<void>;
}

/** Creates the topics, their subscriptions and their producers. */
export type OpenClient = (setup: Setup, listener: Listener) => Promise<DrivenClient>;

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
