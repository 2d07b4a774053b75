import { randomBytes } from 'node:crypto';
import { type BookieDirectory, Ledgers, type Quorums } from '@geminga/ledger';
import type { MetadataStore } from '@geminga/metadata';
import {
  type Action,
  type Authorizer,
  type Principal,
  GemingaError,
  parseTopicName,
  quote,
  type TopicName,
} from '@geminga/protocol';
import { ByteBudget, type Clock, every, type Logger, type Timer } from '@geminga/runtime';
import {
  type CacheLimits,
  type Consumer,
  type ConsumerRequest,
  type ConsumerSink,
  type LastMessage,
  listTopics,
  type Producer,
  type ProducerListener,
  type ProducerRequest,
  SharedCache,
  Topic,
  type TopicContext,
  topicExists,
} from '@geminga/topic';
import { checkNamespaceExists, initialiseCluster } from './cluster.ts';
import type { MessagingService } from './door.ts';
import { LoadedTopics } from './loaded-topics.ts';

const MiB = 1024 * 1024;
const PUBLISH_BYTES_MAX = 16 * MiB;
const CACHE_LIMITS: CacheLimits = { tailBytesMax: 32 * MiB, catchUpBytesMax: 32 * MiB, readsMax: 2 };
const MAINTENANCE_INTERVAL_MS = 5000;

export interface BrokerOptions {
  readonly cluster: string;
  readonly metadata: MetadataStore;
  readonly bookies: BookieDirectory;
  readonly quorums: Quorums;
  readonly ledgerBytesMax: number;
  readonly authorizer: Authorizer;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Authorises the doors' requests and takes them to their topics. It holds nothing that is not also stored. */
export class Broker implements MessagingService {
  readonly publishBudget = new ByteBudget(PUBLISH_BYTES_MAX);
  private readonly ledgers: Ledgers;
  private readonly topics = new LoadedTopics((name) => this.load(name));
  private readonly context: TopicContext;
  private readonly maintenance: Timer;
  private hasLoadedAll = false;

  private constructor(private readonly options: BrokerOptions) {
    const { cluster, metadata, quorums, ledgerBytesMax, clock, logger } = options;
    const incarnation = randomBytes(6).toString('hex');
    let producerCount = 0;
    this.ledgers = new Ledgers(options);
    this.context = {
      clock,
      logger,
      metadata,
      quorums,
      ledgerBytesMax,
      ledgers: this.ledgers,
      cache: new SharedCache(CACHE_LIMITS),
      publishBudget: this.publishBudget,
      newProducerName: () => `${cluster}-${incarnation}-${producerCount++}`,
    };
    this.maintenance = every(clock, MAINTENANCE_INTERVAL_MS, () => this.maintain());
    this.ledgers.collect();
  }

  static async open(options: BrokerOptions): Promise<Broker> {
    await initialiseCluster(options.metadata, options.cluster);
    return new Broker(options);
  }

  async lookup(principal: Principal, topic: string): Promise<void> {
    await checkNamespaceExists(this.options.metadata, this.authorize(principal, 'lookup', topic));
  }

  async topicExists(principal: Principal, topic: string): Promise<boolean> {
    return topicExists(this.options.metadata, this.authorize(principal, 'lookup', topic));
  }

  async openProducer(
    principal: Principal,
    topic: string,
    request: ProducerRequest,
    listener: ProducerListener,
  ): Promise<Producer> {
    const name = this.authorize(principal, 'produce', topic);
    return (await this.topics.get(name)).openProducer(request, listener);
  }

  async openConsumer(
    principal: Principal,
    topic: string,
    request: ConsumerRequest,
    sink: ConsumerSink,
  ): Promise<Consumer> {
    const name = this.authorize(principal, 'consume', topic);
    return (await this.topics.get(name)).openConsumer(request, sink);
  }

  async lastMessage(principal: Principal, topic: string): Promise<LastMessage | undefined> {
    const name = this.authorize(principal, 'consume', topic);
    return (await this.topics.get(name)).lastMessage();
  }

  /** Refuses new work, confirms what is in flight, and saves every cursor. */
  async close(): Promise<void> {
    this.maintenance.cancel();
    try {
      await this.topics.close(new GemingaError('Unavailable', 'the broker is shutting down'));
    } finally {
      await this.ledgers.close();
    }
  }

  private authorize(principal: Principal, action: Action, topic: string): TopicName {
    const name = parseTopicName(topic);
    if (!this.options.authorizer.allows(principal, action, name)) {
      throw new GemingaError(
        'PermissionDenied',
        `role ${quote(principal.role)} may not ${action} on ${name.full}`,
      );
    }
    return name;
  }

  private async load(name: TopicName): Promise<Topic> {
    await checkNamespaceExists(this.options.metadata, name);
    const logger = this.options.logger.child({ topic: name.full });
    try {
      return await Topic.open(name, { ...this.context, logger });
    } catch (error) {
      logger.error({ err: error }, 'the topic could not be loaded');
      throw GemingaError.from(error);
    }
  }

  private maintain(): void {
    const storageIsFull = [...this.options.bookies.all().values()].every(({ live }) => !live?.writable);
    for (const topic of this.topics.all()) topic.maintain(storageIsFull);
    this.context.cache.sweep();
    if (storageIsFull && !this.hasLoadedAll) void this.loadAll();
  }

  /** Only a loaded topic is trimmed, and one that nobody has used since a crash may hold the space that is needed. */
  private async loadAll(): Promise<void> {
    this.hasLoadedAll = true;
    const retryLater = (): string[] => {
      this.hasLoadedAll = false;
      return [];
    };
    for (const name of await listTopics(this.options.metadata).catch(retryLater)) {
      await this.topics.get(parseTopicName(name)).catch(retryLater);
    }
  }
}
