import type { CompatibilityStrategy, PolicyLevel, PolicyOverrides } from '../policies.ts';
import type { SchemaType } from '../schemas.ts';

export type * from './activity-types.ts';
export type * from './message-types.ts';
export type * from './explanation-types.ts';
export type * from './lakehouse-types.ts';
export type * from './quota-types.ts';
export type * from './restore-types.ts';
export type * from './stats-types.ts';

/*
 * The messages of geminga/v1/admin.proto, which says what they mean. A field that is `NAME_json` there is
 * `NAME` here, and holds the value instead of its text.
 */

export type Nothing = Record<string, never>;

export type Properties = Readonly<Record<string, string>>;

export interface PageRequest {
  readonly pageSize?: number | undefined;
  readonly pageToken?: string | undefined;
}

export interface Page {
  readonly nextPageToken: string;
}

export interface Endpoints {
  readonly pulsarUrl: string;
  readonly grpcAddress: string;
  readonly httpUrl: string;
}

export interface Cluster extends Endpoints {
  readonly cluster: string;
  readonly pulsarTlsUrl?: string | undefined;
  readonly httpsUrl?: string | undefined;
  readonly local: boolean;
  readonly credentials: readonly ClusterCredential[];
}

export type ClusterCredential = 'token' | 'caCertificate' | 'certificate' | 'key';

export interface Tenant {
  readonly tenant: string;
  readonly adminRoles: readonly string[];
  readonly allowedClusters: readonly string[];
}

export interface Namespace {
  readonly namespace: string;
  readonly boundaries: readonly string[];
  readonly policies: PolicyOverrides;
  readonly deleting: boolean;
  readonly cluster: string;
}

export interface Caller {
  readonly role: string;
  readonly authenticated: boolean;
  readonly superuser: boolean;
  readonly cluster: string;
  readonly broker: string;
  readonly version: string;
}

export interface SearchRequest extends PageRequest {
  readonly kind: string;
  readonly within?: string | undefined;
  readonly text?: string | undefined;
}

export interface FoundName {
  readonly name: string;
  readonly partitions: number;
}

export interface Bundle {
  readonly range: string;
  readonly broker?: string | undefined;
  readonly topics: number;
  readonly load?: BundleLoad | undefined;
}

export interface BundleLoad {
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
  readonly topics: number;
}

export interface UnloadNamespaceRequest {
  readonly namespace: string;
  readonly bundle?: string | undefined;
  readonly destinationBroker?: string | undefined;
}

export interface SplitBundleRequest {
  readonly namespace: string;
  readonly bundle?: string | undefined;
  readonly byTopicCount?: boolean | undefined;
  readonly positions?: readonly number[] | undefined;
  readonly aroundTopic?: string | undefined;
  readonly unload?: boolean | undefined;
}

export interface TopicSummary {
  readonly topic: string;
  readonly partitions: number;
  readonly deleting: boolean;
}

export interface TopicLocation extends Endpoints {
  readonly topic: string;
  readonly bundle: string;
  readonly broker: string;
}

export interface Broker extends Endpoints {
  readonly id: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly leader: boolean;
  readonly leaving: boolean;
  readonly bundles: number;
  readonly load?: BrokerLoad | undefined;
}

export interface BrokerLoad {
  readonly cpu: number;
  readonly memoryBytes: number;
  readonly memoryBytesMax: number;
  readonly topics: number;
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
}

export interface Bookies {
  readonly bookies: readonly Bookie[];
  readonly underReplicatedLedgers?: number | undefined;
  readonly largestEnsemble?: LargestEnsemble | undefined;
}

export interface LargestEnsemble {
  readonly bookies: number;
  readonly owner: string;
}

export interface Bookie {
  readonly id: string;
  readonly address: string;
  readonly zone: string;
  readonly state: 'active' | 'draining' | 'decommissioned' | 'lost';
  readonly running: boolean;
  readonly writable: boolean;
  readonly freeBytes: number;
  readonly usedBytes: number;
  readonly progress?: EvacuationProgress | undefined;
  readonly reachable: boolean;
  readonly damageCount: number;
  readonly damagedFileCount: number;
  readonly scrubbedAtMs?: number | undefined;
}

export interface EvacuationProgress {
  readonly ledgersLeft: number;
  readonly ledgersMoved: number;
  readonly bytesCopied: number;
  readonly repairStartsInMs: number;
  readonly blockers: readonly {
    readonly ledgerId: number;
    readonly topic: string;
    readonly reason: string;
  }[];
}

export interface SchemaUpload {
  readonly topic: string;
  readonly type: string;
  readonly definition?: string | undefined;
  readonly properties?: Properties | undefined;
}

export interface RegisteredSchema {
  readonly version: number;
  readonly type: SchemaType;
  readonly definition: string;
  readonly properties: Properties;
  readonly createdAtMs: number;
}

export interface SchemaVerdict {
  readonly compatible: boolean;
  readonly strategy: CompatibilityStrategy;
  readonly reason?: string | undefined;
}

export interface PermissionScope {
  readonly level: 'namespace' | 'topic';
  readonly target: string;
}

export interface Permission {
  readonly role: string;
  readonly actions: readonly string[];
  readonly topic?: string | undefined;
  readonly subscriptions?: readonly string[] | undefined;
}

export interface Reservation {
  readonly subscription: string;
  readonly roles: readonly string[];
}

export interface PolicyScope {
  readonly level: PolicyLevel;
  /** The namespace or the topic. */
  readonly target?: string | undefined;
}

export interface PolicyDescription {
  readonly name: string;
  readonly description: string;
  readonly levels: readonly PolicyLevel[];
  readonly schema: Readonly<Record<string, unknown>>;
  readonly defaultValue: unknown;
}

export interface PolicyValue {
  readonly name: string;
  readonly value: unknown;
  readonly source: PolicyLevel | 'default';
}
