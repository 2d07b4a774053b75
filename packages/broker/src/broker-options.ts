import { type BookieDirectory, Ledgers, type Quorums } from '@geminga/ledger';
import type { MetadataContext } from '@geminga/metadata';
import type { Authorizer, Policies, PolicyOverrides } from '@geminga/protocol';
import { ByteBudget, fittedToMemory, type Metrics, type Random, TurnQueue } from '@geminga/runtime';
import {
  type CacheLimits,
  Compactor,
  SharedCache,
  type Tables,
  type TopicContext,
  Totals,
} from '@geminga/topic';
import type { AuditLog } from './auth/audit.ts';
import type { Authenticator } from './auth/sign-in/authenticator.ts';
import type { BalancingOptions, ProcessProbe } from './balancer/index.ts';
import type { ClusterView } from './cluster/view.ts';
import type { AllowedLocations } from './offload/allowed-locations.ts';
import type { TieringOptions } from './offload/options.ts';
import type { WatchPeer } from './ownership/peer-watch.ts';

const MiB = 1024 * 1024;
const PUBLISH_BYTES_MAX = 16 * MiB;
/** A run costs several times what a message does. Topics that wait for a later turn gather longer runs. */
const FLUSHES_PER_TURN = 256;
const CACHE_BYTES_MAX = fittedToMemory(32 * MiB);
const CACHE_LIMITS: CacheLimits = {
  tailBytesMax: CACHE_BYTES_MAX,
  catchUpBytesMax: CACHE_BYTES_MAX,
  readsMax: 2,
};

const quorumsByPolicy = new WeakMap<Policies['persistence'], Quorums>();

export interface BrokerOptions extends MetadataContext {
  /** Undefined takes the name that is stored. */
  readonly cluster: string | undefined;
  readonly bookies: BookieDirectory;
  readonly random: Random;
  /** One that goes by grants is made from what the broker knows of the cluster. */
  readonly authorizer: Authorizer | ((view: ClusterView) => Authorizer);
  /** Without it every caller is `anonymous`, and credentials are passed over. */
  readonly authenticator?: Authenticator | undefined;
  readonly version?: string;
  /** Without it, none is kept. */
  readonly audit?: AuditLog | undefined;
  /** Without it, nothing is exposed. */
  readonly metrics?: Metrics | undefined;
  /** How many topics get series of their own, and again how many subscriptions and replicators. */
  readonly listedTopicsMax?: number | undefined;
  /** In place of the policy table's defaults. */
  readonly defaultPolicies: PolicyOverrides;
  readonly ledgerBytesMax: number;
  readonly labels: Readonly<Record<string, string>>;
  readonly leaseTtlSeconds: number;
  readonly watchPeer: WatchPeer;
  readonly balancing: BalancingOptions;
  /** Measures this process for the load reports. A simulation has none. */
  readonly probe?: ProcessProbe | undefined;
  readonly repair: { readonly graceMs: number; readonly bytesPerSecondMax: number };
  /** Otherwise compaction shares the broker's own thread, as tests and the simulation need. */
  readonly compactsInThread?: boolean;
  /** The same for the payloads that the admin service decodes and encodes. */
  readonly decodesInThread?: boolean;
  readonly tiering?: TieringOptions;
  /** Without it, a lakehouse policy may name any place. */
  readonly allowedLocations?: AllowedLocations | undefined;
  /** Has a directory for each other cluster, with the credentials that its record lacks. */
  readonly peerCredentialsDirectory?: string | undefined;
  /** How often time-based policies are applied. Only tests shorten it. */
  readonly housekeepingIntervalMs?: number;
}

/** What all of one broker's topics share. */
export function topicContextOf(
  options: BrokerOptions,
  view: ClusterView,
  tables: Tables,
  producerPrefix: string,
): TopicContext {
  const { metadata, ledgerBytesMax, clock, logger } = options;
  let producerCount = 0;
  return {
    clock,
    logger,
    metadata,
    ledgerBytesMax,
    tables,
    ledgers: new Ledgers(options),
    cache: new SharedCache(CACHE_LIMITS),
    compactor: new Compactor({ inThread: options.compactsInThread }),
    publishBudget: new ByteBudget(PUBLISH_BYTES_MAX),
    flushes: new TurnQueue(clock, FLUSHES_PER_TURN),
    totals: new Totals(clock),
    isDeletionHeld: () => view.isDeletionHeld,
    newProducerName: () => `${producerPrefix}-${producerCount++}`,
    policiesOf: (topic) => view.policiesOf(topic),
    quorumsOf: (topic) => quorumsIn(view.policyOf('persistence', topic)),
  };
}

/** Each open ledger keeps its quorums, so those of one policy are one object. */
function quorumsIn(policy: Policies['persistence']): Quorums {
  let quorums = quorumsByPolicy.get(policy);
  if (!quorums) {
    quorums = { ensemble: policy.ensemble, write: policy.writeQuorum, ack: policy.ackQuorum };
    quorumsByPolicy.set(policy, quorums);
  }
  return quorums;
}
