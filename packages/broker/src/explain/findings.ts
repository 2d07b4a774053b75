import type { Finding, Remedy, SubscriptionState } from '@geminga/protocol/admin';
import type { NamedClient } from '@geminga/topic';

/** The gravest first. docs/explain.md says what each means. */
export const SUBSCRIPTION_KINDS = [
  'busy_elsewhere',
  'read_failing',
  'no_consumer',
  'key_held',
  'keys_uncovered',
  'subscription_unacked_limit',
  'consumer_unacked_limit',
  'no_permits',
  'connection_backed_up',
  'read_ahead_full',
  'redelivery_loop',
  'rate_limit',
  'awaiting_acks',
  'delayed',
  'missed',
  'moving',
  'ended',
  'caught_up',
  'standby',
] as const;

export const STORAGE_KINDS = [
  'subscription',
  'unacked_message',
  'no_subscription',
  'retention',
  'replication',
  'offload_lagging',
  'offload_failing',
  'table_copy',
  'table',
  'compaction',
  'compacted',
  'open_ledger',
  'restore',
  'released',
] as const;

/** The gravest first. */
export const PUBLISHING_KINDS = [
  'terminated',
  'bookies_full',
  'too_few_bookies',
  'storage_quota',
  'backlog_quota',
  'backlog_age_quota',
  'exclusive_producer',
  'producer_limit',
  'publish_rate',
] as const;

export type SubscriptionKind = (typeof SUBSCRIPTION_KINDS)[number];
export type StorageKind = (typeof STORAGE_KINDS)[number];
export type PublishingKind = (typeof PUBLISHING_KINDS)[number];
type Kind = SubscriptionKind | StorageKind | PublishingKind | 'not_served';

/** The worst first. */
export const STATES: readonly SubscriptionState[] = ['stuck', 'waiting', 'moving', 'caught_up'];

/** A finding, and the state that it alone would put its subscription in. */
export interface Verdict {
  readonly state: SubscriptionState;
  readonly finding: Finding;
  /** The consumers that it blames, if their being busy with another partition would explain it. */
  readonly silent?: readonly NamedClient[];
}

type Absent = false | undefined;

export function finding(
  kind: Kind,
  sentences: readonly (string | Absent)[],
  remedies: readonly (Remedy | Absent)[] = [],
  figures: Pick<Finding, 'subject' | 'bytes'> = {},
): Finding {
  return {
    kind,
    text: present(sentences).join(' '),
    remedies: present(remedies).sort((one, other) => Number(one.discards) - Number(other.discards)),
    ...figures,
    partitions: [],
    partitionCount: 0,
  };
}

export function remedy(text: string, command?: string): Remedy {
  return { text, command, discards: false };
}

export function discarding(text: string, command: string): Remedy {
  return { text, command, discards: true };
}

export function present<Item>(items: readonly (Item | Absent)[]): Item[] {
  return items.filter((item): item is Item => item !== false && item !== undefined);
}

export function inOrderOf(kinds: readonly string[]): (one: Finding, other: Finding) => number {
  return (one, other) => kinds.indexOf(one.kind) - kinds.indexOf(other.kind);
}

export function largestFirst(one: Finding, other: Finding): number {
  return (other.bytes ?? 0) - (one.bytes ?? 0);
}
