import type { Ledgers, Quorums } from '@geminga/ledger';
import type { MetadataStore } from '@geminga/metadata';
import type { Policies, TopicName } from '@geminga/protocol';
import type { ByteBudget, Clock, Logger, TurnQueue } from '@geminga/runtime';
import type { Compactor } from './compaction/compactor.ts';
import type { Geo } from './geo/api.ts';
import type { SharedCache } from './log/cache.ts';
import type { Totals } from './metrics/totals.ts';
import type { TopicQuota } from './quota/api.ts';
import type { Tables } from './tiering/api.ts';

/** The world as a topic sees it. Writes through `metadata` and `ledgers` fail once its bundle has moved. */
export interface TopicContext {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly metadata: MetadataStore;
  readonly ledgers: Ledgers;
  readonly cache: SharedCache;
  readonly compactor: Compactor;
  readonly tables: Tables;
  /** Without it, nothing is replicated. */
  readonly geo?: Geo | undefined;
  /** Published bytes that are not yet durable. */
  readonly publishBudget: ByteBudget;
  /** The logs that have entries to send. */
  readonly flushes: TurnQueue;
  readonly totals: Totals;
  /** As they are now. A loaded topic asks again when it is told that they have changed. */
  policiesOf(topic: TopicName): Policies;
  quorumsOf(topic: TopicName): Quorums;
  /** Asked together with the policies. Undefined if it is under none. */
  quotaOf?(topic: TopicName): TopicQuota | undefined;
  /** After a restore, and until an operator says so, no policy may remove anything. */
  isDeletionHeld?(): boolean;
  /** A ledger is closed once it holds this much. Space is returned a closed ledger at a time. */
  readonly ledgerBytesMax: number;
  /** A name that no producer has had before. */
  newProducerName(): string;
}
