import { startAuditor } from '@geminga/ledger';
import {
  type Action,
  authorize,
  type Authorizer,
  GemingaError,
  MEMBER,
  parseNamespaceName,
  parseTopicName,
  partitionOf,
  type Principal,
  type SchemaInfo,
  type TopicName,
  type VersionedSchema,
} from '@geminga/protocol';
import { type ByteBudget, Closer, randomName } from '@geminga/runtime';
import type {
  Consumer,
  ConsumerRequest,
  ConsumerSink,
  LastMessage,
  Producer,
  ProducerListener,
  ProducerRequest,
  Topic,
  TopicContext,
} from '@geminga/topic';
import pLimit from 'p-limit';
import type { AdminService } from './admin/api.ts';
import type { Forward } from './admin/call.ts';
import { createAdminService } from './admin/service.ts';
import { enforceRevocations } from './auth/revocations.ts';
import { startBalancer, startLoadReports } from './balancer/index.ts';
import { type BrokerOptions, topicContextOf } from './broker-options.ts';
import { countPartitions, getNamespace, isKnownTopic, topicsOf } from './cluster/catalog.ts';
import { FirstUse } from './cluster/first-use.ts';
import { initialiseCluster } from './cluster/initialise.ts';
import { namespaceIdOf } from './cluster/records.ts';
import { ClusterView } from './cluster/view.ts';
import type { MessagingService } from './door.ts';
import { BrokerGeo } from './geo/broker-geo.ts';
import { Housekeeper } from './housekeeper.ts';
import { BrokerMetrics } from './metrics/broker-metrics.ts';
import { applyProgressLive } from './offload/live-progress.ts';
import { DEFAULT_TIERING } from './offload/options.ts';
import { BrokerTables } from './offload/tables.ts';
import { applyPoliciesLive } from './ownership/live-policies.ts';
import { type Location, Locator } from './ownership/locator.ts';
import { Membership } from './ownership/membership.ts';
import type { BundleContext, OwnedBundle } from './ownership/owned-bundle.ts';
import type { BrokerEndpoints } from './ownership/records.ts';
import { Quotas } from './quotas/quotas.ts';
import { awaitingAcceptance, followRestore, unlessRestoring } from './restore/hold.ts';
import type { SchemaRegistry } from './schemas/api.ts';
import { StoredSchemas } from './schemas/registry.ts';

export type { BrokerOptions };

/** Enough to fill the metadata store's batches. More would only delay the first topics of a failover. */
const LOADS_AT_ONCE = 500;

/** Authorises the doors' requests and takes them to their topics. It holds nothing that is not also stored. */
export class Broker implements MessagingService {
  readonly publishBudget: ByteBudget;
  readonly authorizer: Authorizer;
  readonly incarnation: string;
  readonly locator: Locator;
  readonly schemas: SchemaRegistry;
  readonly tables: BrokerTables;
  readonly quotas: Quotas;
  readonly geo: BrokerGeo;
  readonly metrics: BrokerMetrics;
  /** Set by `join`. */
  id: string | undefined;
  private readonly context: BundleContext;
  private readonly parts = new Closer();
  private membership: Membership | undefined;
  private forward: Forward | undefined;
  private ownAdmin: AdminService | undefined;
  private closing: Promise<void> | undefined;

  private constructor(
    readonly options: BrokerOptions,
    readonly cluster: string,
    readonly view: ClusterView,
  ) {
    const { metadata, bookies, housekeepingIntervalMs: intervalMs } = options;
    this.authorizer =
      typeof options.authorizer === 'function' ? options.authorizer(view) : options.authorizer;
    this.incarnation = randomName(options.random);
    this.tables = this.parts.add(new BrokerTables(options, view, options.tiering ?? DEFAULT_TIERING));
    const geo = (this.geo = this.parts.add(new BrokerGeo(options, cluster, view)));
    const topics = { ...topicContextOf(options, view, this.tables, `${cluster}-${this.incarnation}`), geo };
    this.publishBudget = topics.publishBudget;
    const metrics = (this.metrics = new BrokerMetrics(this, topics, options.listedTopicsMax));
    if (options.metrics) this.parts.add(options.metrics.register((report) => metrics.collect(report)));
    this.schemas = new StoredSchemas(topics);
    const quotas = (this.quotas = this.parts.add(new Quotas({ ...options, view, self: this })));
    const firstUse = new FirstUse(metadata, view, quotas.topics);
    const refusal = (): GemingaError | undefined =>
      view.restoreState === 'found' ? awaitingAcceptance() : undefined;
    this.context = {
      topics,
      firstUse,
      quotas,
      refusal,
      counts: metrics.counts,
      limitLoads: pLimit(LOADS_AT_ONCE),
    };
    const locator = (this.locator = new Locator(view, this, options));
    const following = [
      applyPoliciesLive(view, this),
      applyProgressLive(view, this),
      followRestore(view, this, topics.ledgers, options.logger),
      enforceRevocations(view, this, this.authorizer),
    ];
    const retirePartitioned = (topic: TopicName): Promise<boolean> => this.retirePartitioned(topic);
    this.parts.add(view);
    this.parts.add({ close: () => following.forEach((subscription) => subscription.cancel()) });
    this.parts.add(
      new Housekeeper({ context: topics, bookies, view, self: this, locator, retirePartitioned, intervalMs }),
    );
  }

  /** It owns nothing until it joins. */
  static async open(options: BrokerOptions): Promise<Broker> {
    const cluster = await initialiseCluster(options.metadata, options.cluster);
    return new Broker(options, cluster, await ClusterView.open(options, options.defaultPolicies));
  }

  /** The bundles that it owns, or undefined while it has no lease. */
  get bundles(): ReadonlyMap<string, OwnedBundle> | undefined {
    return this.membership?.tenure?.bundles;
  }

  /** For work on topics that is not done as their owner. */
  get topicContext(): TopicContext {
    return this.context.topics;
  }

  /** For what it does by itself. */
  get admin(): AdminService {
    return (this.ownAdmin ??= createAdminService(this, this.forward));
  }

  get isReady(): boolean {
    return this.bundles !== undefined && !this.closing;
  }

  /** Registers with the cluster, once the doors have their addresses. `forward` reaches the other brokers. */
  async join(brokerId: string, endpoints: BrokerEndpoints, forward?: Forward): Promise<void> {
    const { options, view, context, incarnation } = this;
    const { labels, leaseTtlSeconds, watchPeer, balancing, repair } = options;
    this.id = brokerId;
    this.forward = forward;
    this.membership = new Membership({
      brokerId,
      record: { ...endpoints, incarnation, labels },
      leaseTtlSeconds,
      view,
      context,
      watchPeer,
      roles: {
        balancer: (metadata) =>
          startBalancer({ ...options, metadata, view, balancing, counts: context.counts }),
        auditor: (metadata) => unlessRestoring(view, () => startAuditor({ ...options, ...repair, metadata })),
      },
      accompany: (leaseId) =>
        startLoadReports({ ...options, brokerId, leaseId, bundles: () => this.bundles?.values() ?? [] }),
    });
    await this.membership.join();
  }

  async lookup(principal: Principal, topic: string): Promise<Location> {
    return this.locator.locate(this.authorize(principal, 'lookup', topic));
  }

  async countPartitions(principal: Principal, topic: string, mayCreate = false): Promise<number> {
    const { metadata } = this.options;
    const name = this.authorize(principal, 'lookup', topic);
    if (mayCreate) return this.context.firstUse.countPartitions(name);
    if (this.view.bundleOf(name) === undefined) await getNamespace(metadata, namespaceIdOf(name));
    return countPartitions(metadata, name);
  }

  async topicExists(principal: Principal, topic: string): Promise<boolean> {
    return isKnownTopic(this.options.metadata, this.authorize(principal, 'lookup', topic));
  }

  async listTopics(principal: Principal, namespace: string): Promise<TopicName[]> {
    const name = parseNamespaceName(namespace);
    authorize(this.authorizer, principal, 'lookup', name);
    return topicsOf(this.options.metadata, namespaceIdOf(name));
  }

  async admitProducerSchema(
    principal: Principal,
    topic: string,
    schema: SchemaInfo | undefined,
  ): Promise<number | undefined> {
    const name = this.authorize(principal, 'produce', topic);
    if (schema) return this.admit(name, () => this.schemas.admitProducer(name, schema));
    const mayBeRefused = this.view.policyOf('schemaValidationEnforced', name);
    return mayBeRefused ? this.schemas.admitProducer(name, schema) : undefined;
  }

  async admitConsumerSchema(
    principal: Principal,
    topic: string,
    schema: SchemaInfo | undefined,
  ): Promise<void> {
    const name = this.authorize(principal, 'consume', topic);
    if (schema) await this.admit(name, () => this.schemas.admitConsumer(name, schema));
  }

  async getSchema(
    principal: Principal,
    topic: string,
    version?: number,
  ): Promise<VersionedSchema | undefined> {
    return this.schemas.get(this.authorize(principal, 'lookup', topic), version);
  }

  openProducer(
    principal: Principal,
    topic: string,
    request: ProducerRequest,
    listener: ProducerListener,
    mayCreate = true,
  ): Promise<Producer> {
    const check = (): TopicName => {
      const { initialSubscription } = request;
      if (initialSubscription !== undefined) this.authorize(principal, 'consume', topic, initialSubscription);
      return this.authorize(principal, 'produce', topic);
    };
    return this.attach(check, mayCreate, (loaded) =>
      loaded.openProducer({ ...request, principal }, listener),
    );
  }

  openConsumer(
    principal: Principal,
    topic: string,
    request: ConsumerRequest,
    sink: ConsumerSink,
    mayCreate = true,
  ): Promise<Consumer> {
    const check = (): TopicName => this.authorize(principal, 'consume', topic, request.subscription);
    return this.attach(check, mayCreate, (loaded) => loaded.openConsumer({ ...request, principal }, sink));
  }

  async lastMessage(
    principal: Principal,
    topic: string,
    readCompacted = false,
  ): Promise<LastMessage | undefined> {
    return this.withTopic(this.authorize(principal, 'consume', topic), true, (loaded) =>
      loaded.lastMessage(readCompacted),
    );
  }

  /** Hands its bundles over, confirming what is in flight and saving every cursor, and leaves the cluster. */
  close(): Promise<void> {
    return (this.closing ??= this.leave());
  }

  private async leave(): Promise<void> {
    const reason = new GemingaError('Unavailable', 'the broker is shutting down');
    try {
      await this.membership?.handOver();
      this.locator.close(reason);
      await this.membership?.close(reason);
    } finally {
      await this.parts.close();
    }
  }

  private authorize(principal: Principal, action: Action, topic: string, subscription?: string): TopicName {
    const name = parseTopicName(topic);
    authorize(
      this.authorizer,
      principal,
      action,
      subscription === undefined ? name : { ...name, subscription },
    );
    return name;
  }

  /** Opening can take any time, and a revocation meanwhile finds no client to end. So `check` runs again after it. */
  private async attach<Client extends Producer | Consumer>(
    check: () => TopicName,
    mayCreate: boolean,
    open: (topic: Topic) => Promise<Client>,
  ): Promise<Client> {
    const client = await this.withTopic(check(), mayCreate, open);
    try {
      check();
      return client;
    } catch (refusal) {
      await client.close().catch(() => undefined);
      throw refusal;
    }
  }

  private async withTopic<T>(
    name: TopicName,
    mayCreate: boolean,
    use: (topic: Topic) => Promise<T>,
  ): Promise<T> {
    const { local, brokerId } = await this.locator.locate(name);
    // A partition exists once it is declared, so storing it creates no topic.
    const create = mayCreate || partitionOf(name) !== undefined;
    if (local) return local.receive(name, async () => use(await local.topics.get(name, create)));
    // On the first words, Pulsar's C++ client keeps its connection.
    throw new GemingaError('NotOwner', `Failed to acquire ownership of ${name.full}: ${brokerId} serves it`);
  }

  /** The topic comes first, so that no schema is left behind for one that cannot be created. */
  private admit<T>(name: TopicName, register: () => Promise<T>): Promise<T> {
    const step = (): Promise<T> => this.context.firstUse.ensure(name).then(register);
    return this.locator.find(name)?.local?.receive(name, step) ?? step();
  }

  private async retirePartitioned(topic: TopicName): Promise<boolean> {
    const { AdminCall } = await import('./admin/call.ts');
    const { retirePartitioned } = await import('./admin/topic-deletion.ts');
    return retirePartitioned(new AdminCall(this, MEMBER, this.forward), topic);
  }
}
