import type * as admin from './types.ts';

type Optional<Fields> = { readonly [Field in keyof Fields]?: Fields[Field] | undefined };
type Forcible = Optional<{ force: boolean }>;
type Packable = Optional<{ packed: boolean }>;
type OfCluster = Readonly<{ cluster: string }>;
type ClusterSettings = OfCluster &
  Optional<Omit<admin.Cluster, 'local' | 'credentials'> & Record<admin.ClusterCredential, string>>;
type OfTenant = Readonly<{ tenant: string }>;
type OfNamespace = Readonly<{ namespace: string }>;
type OfTopic = Readonly<{ topic: string }>;
type OfSubscription = Readonly<{ topic: string; subscription: string }>;
type OfBookie = Readonly<{ bookie: string }>;
type OfPolicy = admin.PolicyScope & Readonly<{ name: string }>;
type OfRole = admin.PermissionScope & Readonly<{ role: string }>;
type Version = Readonly<{ version: number }>;
type ListOf<Field extends string, Item> = Readonly<Record<Field, readonly Item[]>>;
type Nothing = admin.Nothing;

/** The request and the response of each method of geminga/v1/admin.proto, which says what they do. */
export interface AdminMethods {
  getCaller: [Nothing, admin.Caller];
  search: [admin.SearchRequest, admin.Page & ListOf<'names', admin.FoundName>];

  listClusters: [Nothing, ListOf<'clusters', string>];
  getCluster: [Optional<{ cluster: string }>, admin.Cluster];
  createCluster: [ClusterSettings, Nothing];
  updateCluster: [ClusterSettings, Nothing];
  deleteCluster: [OfCluster, Nothing];

  createTenant: [OfTenant & Optional<admin.Tenant>, Nothing];
  getTenant: [OfTenant, admin.Tenant];
  listTenants: [admin.PageRequest, admin.Page & ListOf<'tenants', string>];
  updateTenant: [admin.Tenant, Nothing];
  deleteTenant: [OfTenant, Nothing];

  createNamespace: [
    OfNamespace & Optional<{ bundles: number; policies: unknown; permissions: readonly admin.Permission[] }>,
    Nothing,
  ];
  getNamespace: [OfNamespace, admin.Namespace];
  listNamespaces: [OfTenant & admin.PageRequest, admin.Page & ListOf<'namespaces', string>];
  deleteNamespace: [OfNamespace & Forcible, Nothing];
  listBundles: [OfNamespace, ListOf<'bundles', admin.Bundle>];
  unloadNamespace: [admin.UnloadNamespaceRequest, ListOf<'bundles', admin.Bundle>];
  splitBundle: [admin.SplitBundleRequest, ListOf<'bundles', admin.Bundle>];
  clearNamespaceBacklog: [OfNamespace & Optional<{ bundle: string; subscription: string }>, admin.Cleared];
  unsubscribeNamespace: [
    OfNamespace & Readonly<{ subscription: string }> & Optional<{ bundle: string }>,
    Nothing,
  ];

  createTopic: [OfTopic & Optional<{ partitions: number }>, Nothing];
  getTopic: [OfTopic, admin.TopicSummary];
  listTopics: [
    OfNamespace & admin.PageRequest & Optional<{ bundle: string; domain: string }>,
    admin.Page & ListOf<'topics', string>,
  ];
  listPartitionedTopics: [
    OfNamespace & admin.PageRequest & Optional<{ domain: string }>,
    admin.Page & ListOf<'topics', admin.TopicSummary>,
  ];
  growTopic: [OfTopic & Readonly<{ partitions: number }>, Nothing];
  deleteTopic: [OfTopic & Forcible, Nothing];
  lookupTopic: [OfTopic, ListOf<'locations', admin.TopicLocation>];
  getBundleRange: [OfTopic, Readonly<{ bundle: string; hash: string }>];
  unloadTopic: [OfTopic, Nothing];
  getTopicStats: [
    OfTopic & Optional<{ perPartition: boolean; backlogSince: boolean }>,
    admin.TopicStatsResponse,
  ];
  explainTopic: [OfTopic & Optional<{ subscription: string }>, admin.TopicExplanation];
  getTopicInternals: [OfTopic, admin.TopicInternals];
  getTopicActivity: [OfTopic, Readonly<{ inactive: boolean }>];
  getBacklogSize: [OfTopic & Optional<{ position: string }>, Readonly<{ bytes: number }>];
  terminateTopic: [OfTopic, ListOf<'ends', admin.PartitionEnd>];
  compactTopic: [OfTopic, Nothing];
  trimTopic: [OfTopic, Nothing];
  truncateTopic: [OfTopic, Nothing];
  offloadTopic: [OfTopic, Nothing];
  getOffloadStatus: [OfTopic, admin.OffloadStatus];
  readLog: [OfTopic & Optional<{ offset: number }>, admin.LogPage];

  getLastPosition: [OfTopic, admin.FoundPosition];
  getPositionAt: [OfTopic & Readonly<{ timeMs: number }>, admin.FoundPosition];
  peekEntry: [OfSubscription & Optional<{ ordinal: number }> & Packable, admin.Inspection];
  getEntry: [OfTopic & Readonly<{ position: string }> & Packable, admin.Inspection];
  examineEntry: [OfTopic & Optional<{ from: string; ordinal: number }> & Packable, admin.Inspection];
  browseMessages: [
    OfTopic & admin.PageRequest & Optional<{ position: string; timeMs: number }>,
    admin.BrowsedPage,
  ];
  publishMessage: [
    OfTopic & Readonly<{ value: string }> & Optional<{ key: string; properties: admin.Properties }>,
    admin.PublishedMessage,
  ];

  listSubscriptions: [OfTopic, ListOf<'subscriptions', string>];
  createSubscription: [
    OfSubscription & Optional<{ position: string; properties: admin.Properties; replicated: boolean }>,
    Nothing,
  ];
  deleteSubscription: [OfSubscription & Forcible, Nothing];
  setSubscriptionReplicated: [OfSubscription & Readonly<{ replicated: boolean }>, Nothing];
  getSubscriptionReplicated: [OfSubscription, Readonly<{ replicated: Readonly<Record<string, boolean>> }>];
  setSubscriptionProperties: [OfSubscription & Readonly<{ properties: admin.Properties }>, Nothing];
  skipMessages: [OfSubscription & Readonly<{ entries: number }>, admin.Cleared];
  clearBacklog: [OfTopic & Optional<{ subscription: string }>, admin.Cleared];
  expireMessages: [
    OfTopic & Optional<{ subscription: string; ageSeconds: number }> & admin.Mark,
    admin.Cleared,
  ];
  resetCursor: [OfSubscription & Optional<{ timeMs: number }> & admin.Mark, Nothing];

  getSchema: [OfTopic & Optional<Version>, admin.RegisteredSchema];
  listSchemas: [OfTopic, ListOf<'schemas', admin.RegisteredSchema>];
  uploadSchema: [admin.SchemaUpload, Version];
  checkSchema: [admin.SchemaUpload, admin.SchemaVerdict];
  lookupSchema: [admin.SchemaUpload, Version];
  deleteSchema: [OfTopic & Forcible, Version];

  getPermissions: [
    admin.PermissionScope & Optional<{ withTopics: boolean }>,
    ListOf<'permissions', admin.Permission> & ListOf<'reservations', admin.Reservation>,
  ];
  grantPermission: [OfRole & ListOf<'actions', string> & Optional<ListOf<'subscriptions', string>>, Nothing];
  revokePermission: [OfRole, Nothing];
  reserveSubscription: [OfNamespace & admin.Reservation, Nothing];
  releaseSubscription: [OfNamespace & Readonly<{ subscription: string; role: string }>, Nothing];

  listBrokers: [Nothing, ListOf<'brokers', admin.Broker>];
  getLeader: [Nothing, admin.Broker];
  checkHealth: [Nothing, Nothing];
  getBrokerConfiguration: [Nothing, Readonly<{ settings: admin.Properties }>];
  checkBacklogQuotas: [Nothing, Nothing];
  getActivity: [Nothing, admin.Activity];

  listBookies: [Nothing, admin.Bookies];
  decommissionBookie: [OfBookie, admin.Bookie];
  recommissionBookie: [OfBookie, admin.Bookie];

  getRestore: [Optional<{ afterLedgerId: number }>, admin.Restore];
  acceptRestore: [Forcible, Nothing];
  finishRestore: [Nothing, Nothing];
  adoptLedgers: [OfTopic & ListOf<'ledgerIds', number>, Nothing];
  deleteUnknownLedgers: [
    Optional<{ ledgerIds: readonly number[]; all: boolean }>,
    Readonly<{ count: number }>,
  ];

  describePolicies: [Nothing, ListOf<'policies', admin.PolicyDescription>];
  getPolicies: [
    admin.PolicyScope & Optional<{ name: string; effective: boolean }>,
    ListOf<'policies', admin.PolicyValue>,
  ];
  setPolicy: [OfPolicy & Readonly<{ value: unknown }>, Nothing];
  removePolicy: [OfPolicy, Nothing];

  getQuota: [admin.QuotaScope, admin.QuotaStatus];
  setQuota: [admin.QuotaScope & Pick<admin.QuotaStatus, 'quota'>, Nothing];
  removeQuota: [admin.QuotaScope, Nothing];
}

export type AdminMethod = keyof AdminMethods;
export type AdminRequest<Method extends AdminMethod> = AdminMethods[Method][0];
export type AdminResponse<Method extends AdminMethod> = AdminMethods[Method][1];
