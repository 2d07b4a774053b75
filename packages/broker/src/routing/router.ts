import { type Action, authorize, GemingaError, parseTopicName, partitionName } from '@geminga/protocol';
import type { TopicName } from '@geminga/protocol';
import { ByteBudget, type Clock, fittedToMemory, type Subscription } from '@geminga/runtime';
import type { LastMessage } from '@geminga/topic';
import type { Broker } from '../broker.ts';
import { countPartitions } from '../cluster/catalog.ts';
import type { DoorBudgets } from '../door-budgets.ts';
import type { PeerChannels } from '../peers/channels.ts';
import { NamespaceWatches } from '../namespace-watches.ts';
import type { Caller, Placed } from './api.ts';
import { PartitionCounts } from './partition-counts.ts';
import type { PartitionCount } from './partition-set.ts';
import { Route, type RoutingContext } from './route.ts';

const MiB = 1024 * 1024;
/**
 * Not part of the publish budget: two brokers that forward to each other would fill theirs, and then wait for
 * each other. One call gets only a part, so that a stalled owner does not stop the calls to others.
 */
const UNCONFIRMED_BYTES_MAX = fittedToMemory(64 * MiB);
/** What owners can have on its way to one call, shared among its sources. */
const WINDOW_BYTES = 2 * MiB;
const WINDOW_BYTES_PER_SOURCE_MIN = 32 * 1024;

/** How to open something on a topic of either kind. */
export interface Openers<T> {
  whole(route: Route): Promise<T>;
  partitioned(count: PartitionCount, routeTo: (index: number) => Route): Promise<T>;
}

/** Takes a call to its topic's partitions, at this broker or at others. */
export class Router {
  readonly counts: PartitionCounts;
  readonly namespaces: NamespaceWatches;
  readonly unconfirmed = new ByteBudget(UNCONFIRMED_BYTES_MAX);
  readonly context: RoutingContext;
  private readonly shutdownWatch: Subscription;
  private namesMade = 0;

  constructor(
    readonly broker: Broker,
    peers: PeerChannels,
    readonly budgets: DoorBudgets,
    readonly clock: Clock,
  ) {
    this.context = { broker, peers, budgets, clock, attachments: new Set() };
    this.counts = new PartitionCounts(broker.view.topicSpecs);
    this.namespaces = new NamespaceWatches(broker.options);
    this.shutdownWatch = broker.view.moved.subscribe(() => {
      const { closeReason } = broker.locator;
      if (closeReason) this.close(closeReason);
    });
  }

  newProducerName(prefix: string): string {
    return `${prefix}${this.broker.cluster}-${this.broker.incarnation}-r${this.namesMade++}`;
  }

  /** One for the topic, or for each partition, that holds a message. */
  async lastMessages(caller: Caller, topic: string, readCompacted: boolean): Promise<Placed<LastMessage>[]> {
    const ask = async (route: Route, partition?: number): Promise<Placed<LastMessage> | undefined> => {
      const last = await route.reach((owner) => owner.lastMessage(readCompacted));
      if (!last) return undefined;
      const { ledgerId, entryId, batchSize, batchIndex } = last;
      return { ledgerId, entryId, batchSize, batchIndex, partition };
    };
    const answers = await this.dispatch(caller, 'consume', parseTopicName(topic), {
      whole: async (route) => [await ask(route)],
      partitioned: ({ initial }, routeTo) =>
        Promise.all(Array.from({ length: initial }, (_, index) => ask(routeTo(index), index))),
    });
    return answers.filter((last) => last !== undefined);
  }

  async dispatch<T>(caller: Caller, action: Action, topic: TopicName, open: Openers<T>): Promise<T> {
    const { metadata } = this.broker.options;
    authorize(this.broker.authorizer, caller.principal, action, topic);
    let initial = caller.isDirect ? 0 : this.counts.of(topic);
    if (initial === 0) {
      try {
        return await open.whole(new Route(this.context, caller, topic));
      } catch (error) {
        // The view lags. Asking the store only now keeps it off the path of every `Publish`.
        const { code } = GemingaError.from(error);
        const mayBePartitioned = !caller.isDirect && (code === 'NotAllowed' || code === 'TopicNotFound');
        if (mayBePartitioned) initial = await countPartitions(metadata, topic);
        if (initial === 0) throw error;
      }
    }
    const count: PartitionCount = { initial, watch: (listener) => this.counts.watch(topic, listener) };
    return open.partitioned(count, (index) => new Route(this.context, caller, partitionName(topic, index)));
  }

  /** What owners have been sent is still confirmed. It closes by itself once the broker has handed over. */
  close(reason = new GemingaError('Unavailable', 'the broker is shutting down')): void {
    this.shutdownWatch.cancel();
    this.counts.close();
    const { attachments } = this.context;
    for (const attachment of attachments) attachment.shutDown(reason);
    attachments.clear();
  }
}

export function windowBytesFor(sourceCount: number): number {
  return Math.max(Math.ceil(WINDOW_BYTES / sourceCount), WINDOW_BYTES_PER_SOURCE_MIN);
}

export function idNeedsPartition(topic: TopicName): GemingaError {
  return new GemingaError(
    'InvalidArgument',
    `${topic.full} is partitioned, and an id is a place in only one partition: ` +
      `read that one by its name, as in ${partitionName(topic, 0).full}`,
  );
}
