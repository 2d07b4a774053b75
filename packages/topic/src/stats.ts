import type { SubscriptionMode } from './api.ts';
import type { Link } from './topic-record.ts';

/** Totals count from when the topic was loaded. Rates are of the last few seconds. */
export interface Traffic {
  readonly messages: number;
  readonly bytes: number;
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
}

export interface TopicStats {
  readonly published: Traffic;
  readonly delivered: Traffic;
  /** Oldest first. The last may be open. */
  readonly ledgers: readonly Link[];
  readonly producers: readonly { readonly name: string; readonly published: Traffic }[];
  readonly subscriptions: readonly SubscriptionStats[];
}

export interface SubscriptionStats {
  readonly name: string;
  readonly durable: boolean;
  /** Undefined while it has no consumer. */
  readonly mode: SubscriptionMode | undefined;
  /** A batch counts once, as in Pulsar's `msgBacklog`. */
  readonly backlogEntries: number;
  readonly delivered: Traffic;
  readonly consumers: readonly ConsumerStats[];
}

export interface ConsumerStats {
  readonly name: string | undefined;
  readonly permits: number;
  readonly unackedEntries: number;
  readonly delivered: Traffic;
}

/** Counts traffic, also into the meter of the whole that it is a part of. */
export class Meter {
  private messages = 0;
  private bytes = 0;
  private sampled = { messages: 0, bytes: 0, messagesPerSecond: 0, bytesPerSecond: 0 };

  constructor(private readonly whole?: Meter) {}

  get traffic(): Traffic {
    return { ...this.sampled, messages: this.messages, bytes: this.bytes };
  }

  add(messages: number, bytes: number): void {
    this.messages += messages;
    this.bytes += bytes;
    this.whole?.add(messages, bytes);
  }

  /** Sets the rates from what was added in the `seconds` since the last sample. */
  sample(seconds: number): void {
    const { messages, bytes, sampled } = this;
    sampled.messagesPerSecond = (messages - sampled.messages) / seconds;
    sampled.bytesPerSecond = (bytes - sampled.bytes) / seconds;
    sampled.messages = messages;
    sampled.bytes = bytes;
  }
}
