export interface TopicExplanation {
  readonly topic: string;
  readonly subscriptions: readonly SubscriptionExplanation[];
  readonly storage: readonly Finding[];
  readonly publishing: readonly Finding[];
  readonly partitions: number;
  readonly storedBytes: number;
  readonly omittedSubscriptions: number;
  readonly unanswered: readonly Finding[];
}

export type SubscriptionState = 'stuck' | 'waiting' | 'moving' | 'caught_up';

export interface SubscriptionExplanation {
  readonly name: string;
  readonly state: SubscriptionState;
  readonly backlogEntries: number;
  readonly findings: readonly Finding[];
  readonly workingConsumers: readonly string[];
  readonly silentConsumers: readonly string[];
}

export interface Finding {
  readonly kind: string;
  readonly text: string;
  readonly remedies: readonly Remedy[];
  readonly subject?: string | undefined;
  readonly bytes?: number | undefined;
  readonly partitions: readonly number[];
  readonly partitionCount: number;
}

export interface Remedy {
  readonly text: string;
  readonly command?: string | undefined;
  readonly discards: boolean;
}
