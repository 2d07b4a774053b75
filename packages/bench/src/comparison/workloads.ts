import type { Shape } from './driver-protocol.ts';

export interface Workload extends Shape {
  readonly title: string;
  readonly topicCount: number;
  /** The most that may be unconfirmed. */
  readonly windowMax: number;
  /** How many times as fast as the best peer that syncs Geminga is to be. */
  readonly lead?: number;
  /** It is also to equal the peers that do not sync. */
  readonly equalsUnsynced?: true;
}

const PLAIN = {
  messageBytes: 1024,
  batching: true,
  mode: 'exclusive',
  topicCount: 1,
  subscriptionCount: 1,
  consumerCount: 1,
  keyCount: 0,
  windowMax: 16_000,
} as const;
const UNBATCHED = { ...PLAIN, messageBytes: 100, batching: false } as const;
const LEAD = 1.2;

export const WORKLOADS = {
  batched: { ...PLAIN, title: 'Batched 1 KiB', lead: LEAD },
  unbatched: { ...UNBATCHED, title: 'Unbatched 100 B', lead: 2, equalsUnsynced: true },
  // Kafka's producer batches unless it is told not to, so its users would not know it by the row above.
  'batched-small': { ...UNBATCHED, title: 'Batched 100 B', batching: true },
  'one-at-a-time': { ...UNBATCHED, title: 'One at a time', windowMax: 1, lead: LEAD },
  topics: { ...PLAIN, title: '100 topics', topicCount: 100, lead: LEAD },
  shared: { ...PLAIN, title: 'Shared', mode: 'shared', consumerCount: 10, lead: LEAD },
  'key-shared': {
    ...PLAIN,
    title: 'Key_Shared',
    mode: 'key_shared',
    consumerCount: 10,
    keyCount: 1000,
    lead: LEAD,
  },
  'fan-out': { ...PLAIN, title: 'Fan-out to 10', subscriptionCount: 10, lead: LEAD },
} as const satisfies Record<string, Workload>;
