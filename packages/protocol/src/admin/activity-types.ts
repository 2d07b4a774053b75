export interface Activity {
  readonly brokers: readonly BrokerActivity[];
  readonly silentBrokers: readonly string[];
}

export interface BrokerActivity {
  readonly broker: string;
  readonly uptimeMs: number;
  readonly publishedMessages: number;
  readonly publishedBytes: number;
  readonly deliveredMessages: number;
  readonly deliveredBytes: number;
  readonly publishLatency: LatencyHistogram;
  readonly deliveryLatency: LatencyHistogram;
  readonly ackLatency: LatencyHistogram;
  readonly backlogEntries: number;
  readonly backlogBytes: number;
  readonly backlogAgeMs: number;
  readonly topics: number;
  readonly producers: number;
  readonly consumers: number;
  readonly largestBacklogs: readonly TopicBacklog[];
}

export interface LatencyHistogram {
  readonly boundsMs: readonly number[];
  readonly counts: readonly number[];
}

export interface TopicBacklog {
  readonly topic: string;
  readonly subscription: string;
  readonly entries: number;
  readonly bytes: number;
  readonly ageMs: number;
}
