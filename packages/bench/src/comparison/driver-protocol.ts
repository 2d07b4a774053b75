/**
 * A driver is a process that holds one client. It reads a command from each line of its input, and answers with a
 * line of JSON. On any failure it says why on stderr, and exits. There is one in each of Java, Go and TypeScript.
 *
 * Message N goes to topic N modulo the topics, under key N modulo the keys. Its payload is N, the time at which it
 * was due, and random bytes. Each subscription must receive each message, in the order that its mode promises.
 */
export type Command =
  /** Creates the topics, their subscriptions and their producers. */
  | { readonly command: 'open'; readonly setup: Setup }
  /** Starts the consumers, and answers with an outcome when all that was published has arrived. */
  | { readonly command: 'consume' }
  /** Answers with an outcome when all is confirmed and, if the consumers were started, has arrived. */
  | { readonly command: 'publish'; readonly load: Load }
  | { readonly command: 'close' };

export interface Shape {
  readonly messageBytes: number;
  readonly batching: boolean;
  /** In the two shared modes each message is acknowledged by itself, and otherwise cumulatively. */
  readonly mode: 'exclusive' | 'shared' | 'key_shared';
  /** On each topic. */
  readonly subscriptionCount: number;
  /** On each subscription. */
  readonly consumerCount: number;
  readonly keyCount: number;
}

export interface Setup extends Shape {
  readonly addresses: readonly string[];
  readonly replicas: number;
  /** For Kafka, where that is a setting of the topic. */
  readonly syncs: boolean;
  readonly topics: readonly string[];
}

export interface Load {
  readonly durationMs: number;
  /** Messages a second, of which each millisecond's are due together. With 0, as many as the window allows. */
  readonly rate: number;
  /** Without a rate: the most messages to send. */
  readonly messageCount: number;
  /** Without a rate: how many may be unconfirmed. Four times as many, or 1,000, may be on their way to a subscription. */
  readonly window: number;
}

export interface Percentiles {
  readonly p50Ms: number;
  readonly p99Ms: number;
}

export interface Outcome {
  readonly messageCount: number;
  readonly seconds: number;
  /** Deliveries beyond the first. */
  readonly repeatCount: number;
  /** With a rate: from when a message was due until it was confirmed. */
  readonly confirmation?: Percentiles | undefined;
  /** With a rate: from when it was due until a consumer had it. */
  readonly receipt?: Percentiles | undefined;
}
