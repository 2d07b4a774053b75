/* Who may use each RPC, Pulsar command and REST route. The walk fails on one that is missing here. */

const SUPERUSERS = ['root'];
const ADMINS = ['shop-admin', ...SUPERUSERS];
const READERS = ['consumer', ...ADMINS];
/** `billing` may consume only through a subscription that the requests do not name. */
const ANY_CONSUMERS = ['billing', ...READERS];
const SUBSCRIBERS = READERS;
const PRODUCERS = ['producer', ...ADMINS];
const USERS = ['producer', 'peer-cluster', ...ANY_CONSUMERS];
const NO_ROLE: string[] = [];

/** `stranger` has signed in and has no rights. `neighbour` has all of them in another tenant. */
export const OUTSIDERS = ['stranger', 'neighbour'];
export const ROLES = [...OUTSIDERS, ...USERS];

const each = (service, roles, methods) =>
  methods.split(/\s+/).map((method) => [`${service}/${method}`, roles]);
const admin = (roles, methods) => each('geminga.v1.Admin', roles, methods);
const messaging = (roles, methods) => each('geminga.v1.Messaging', roles, methods);

export const RPC_RULES: Record<string, string[]> = Object.fromEntries([
  ...messaging(PRODUCERS, 'Publish Produce'),
  ...messaging(SUBSCRIBERS, 'Consume'),
  ...messaging(READERS, 'Read'),
  ...messaging(ANY_CONSUMERS, 'GetLastMessageId'),
  ...messaging(USERS, 'Lookup ListTopics GetSchema'),
  ...each('geminga.v1.replication.Replication', ['peer-cluster', ...ADMINS], 'Replicate'),
  ...each('geminga.v1.peer.Peer', NO_ROLE, 'Watch Produce Consume GetLastMessage ListOffloadDemands'),

  ...admin(
    SUPERUSERS,
    `ListClusters GetCluster CreateCluster UpdateCluster DeleteCluster
     CreateTenant ListTenants UpdateTenant DeleteTenant UnloadNamespace SplitBundle DescribePolicies
     ListBrokers GetLeader CheckHealth GetBrokerConfiguration CheckBacklogQuotas GetActivity
     ListBookies DecommissionBookie RecommissionBookie
     GetRestore AcceptRestore FinishRestore AdoptLedgers DeleteUnknownLedgers`,
  ),
  ...admin(
    ADMINS,
    `GetTenant CreateNamespace GetNamespace ListNamespaces DeleteNamespace ListBundles
     ClearNamespaceBacklog UnsubscribeNamespace GetQuota SetQuota RemoveQuota
     CreateTopic GrowTopic DeleteTopic GetBundleRange UnloadTopic GetTopicInternals GetTopicActivity GetBacklogSize
     TerminateTopic CompactTopic TrimTopic TruncateTopic OffloadTopic UploadSchema DeleteSchema
     GetPermissions GrantPermission RevokePermission ReserveSubscription ReleaseSubscription
     GetPolicies SetPolicy RemovePolicy`,
  ),
  ...admin(READERS, 'GetEntry ExamineEntry BrowseMessages ReadLog GetOffloadStatus'),
  ...admin(PRODUCERS, 'PublishMessage'),
  ...admin(ROLES, 'GetCaller Search'),
  ...admin(
    SUBSCRIBERS,
    `CreateSubscription DeleteSubscription SetSubscriptionProperties
     GetSubscriptionReplicated SetSubscriptionReplicated
     PeekEntry SkipMessages ClearBacklog ExpireMessages ResetCursor`,
  ),
  ...admin(ANY_CONSUMERS, 'GetLastPosition GetPositionAt'),
  ...admin(
    USERS,
    `GetTopic ListTopics ListPartitionedTopics LookupTopic GetTopicStats ExplainTopic ListSubscriptions
     GetSchema ListSchemas CheckSchema LookupSchema`,
  ),
]);

/** The commands that name a topic or a namespace. */
export const COMMAND_RULES: Record<string, string[]> = {
  lookup: USERS,
  partitionedMetadata: USERS,
  topicsOfNamespace: USERS,
  watchTopicList: USERS,
  getSchema: USERS,
  getOrCreateSchema: PRODUCERS,
  producer: PRODUCERS,
  subscribe: SUBSCRIBERS,
};

/** They reach only what their own connection has opened, or nothing. */
export const COMMANDS_OF_A_CONNECTION =
  `ping pong authResponse send closeProducer flow ack redeliver lastMessageId
  consumerStats seek unsubscribe closeConsumer watchTopicListClose`.split(/\s+/);

export const COMMANDS_NOT_IMPLEMENTED = `coordinatorConnect newTransaction addPartition addSubscription
  endTransaction endOnPartition endOnSubscription`.split(/\s+/);

/* Any other command ends the connection, and any other route refuses outsiders or is not implemented. */

export const ROUTES_FOR_ANYONE = ['GET /healthz', 'GET /readyz'];
export const ROUTES_FOR_ANY_ROLE = ['GET /admin/v2/brokers/ready', 'GET /admin/v2/brokers/version'];
