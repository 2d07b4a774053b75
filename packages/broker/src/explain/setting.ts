import type { Policies, PolicyLevel, PolicyName, Quota, TopicName } from '@geminga/protocol';
import type { OffloadTrouble } from '../offload/trouble.ts';

/** What the judgement needs besides a topic's own facts. */
export interface Setting {
  /** The partition, or the topic if it has none. */
  readonly piece: TopicName;
  /** What policies are set on. */
  readonly whole: TopicName;
  readonly partitions: number;
  readonly nowMs: number;
  /** The caller may read the topic's messages, and so may learn of its table too. */
  readonly mayRead: boolean;
  readonly policies: Policies;
  /** Of those that are set. */
  readonly levels: Partial<Record<PolicyName, PolicyLevel>>;
  /** The tenant's or the namespace's, whichever the topic would be waiting for. */
  readonly rateQuotas: Readonly<Record<'publish' | 'dispatch', ScopedQuota>>;
  /** Undefined unless one is used up. */
  readonly storageQuota:
    { readonly scope: string; readonly limitBytes: number; readonly usedBytes: number } | undefined;
  readonly writableBookies: number;
  /** Undefined unless its table is behind. */
  readonly offload: OffloadTrouble | undefined;
}

export interface ScopedQuota {
  readonly scope: string;
  readonly limits: Quota;
}
