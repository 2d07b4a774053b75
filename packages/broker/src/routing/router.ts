import { type Action, authorize, GemingaError, parseTopicName, partitionName } from '@geminga/protocol';
import type { TopicName } from '@geminga/protocol';
import { ByteBudget, type Clock, type Subscription } from '@geminga/runtime';
import type { ConsumerRequest, LastMessage } from '@geminga/topic';
import type { Broker } from '../broker.ts';
import { countPartitions } from '../cluster/catalog.ts';
import type { PeerChannels } from '../peers/channels.ts';
import type { Caller, Placed, Publisher, PublisherListener, Subscriber, SubscriberSink } from './api.ts';
import type { Reader, ReaderRequest, ReaderSink } from './api.ts';
import { directPublisher, directSubscriber } from './direct.ts';
import { PartitionCounts } from './partition-counts.ts';
import type { PartitionCount } from './partition-set.ts';
import { PartitionedConsumer } from './partitioned-consumer.ts';
import { PartitionedProducer } from './partitioned-producer.ts';
import { PartitionedReader } from './partitioned-reader.ts';
import { Route, type RoutingContext } from './route.ts';
import { RoutedConsumer } from './routed-consumer.ts';
import { RoutedProducer } from './routed-producer.ts';
import { RoutedReader } from './routed-reader.ts';

const MiB = 1024 * 1024;
/**
 * Not part of the publish budget: two brokers that forward to each other would fill theirs, and then wait for
 * each other. One call gets only a part, so that a stalled owner does not stop the calls to others.
 */
const UNCONFIRMED_BYTES_MAX = 64 * MiB;
const UNCONFIRMED_BYTES_PER_CALL_MAX = 16 * MiB;
const ACK_BYTES_PER_CALL_MAX = 8 * MiB;
/** What owners can have on its way to one call, shared among the partitions. */
const WINDOW_BYTES = 2 * MiB;
const WINDOW_BYTES_PER_PARTITION_MIN = 32 * 1024;

export interface PublisherRequest {
  /** One is made up if it is undefined. */
  readonly name: string | undefined;
  /** It publishes once, so it takes its name only in the partitions that it uses. */
  readonly isBrief: boolean;
}

/** Takes a call to its topic's partitions, at this broker or at others. */
export class Router {
  private readonly context: RoutingContext;
  private readonly counts: PartitionCounts;
  private readonly unconfirmed = new ByteBudget(UNCONFIRMED_BYTES_MAX);
  private readonly shutdownWatch: Subscription;
  private namesMade = 0;

  constructor(
    private readonly broker: Broker,
    peers: PeerChannels,
    clock: Clock,
  ) {
    this.context = { broker, peers, clock, attachments: new Set() };
    this.counts = new PartitionCounts(broker.view.topicSpecs);
    this.shutdownWatch = broker.view.moved.subscribe(() => {
      const { closeReason } = broker.locator;
      if (closeReason) this.close(closeReason);
    });
  }

  async openProducer(
    caller: Caller,
    topic: string,
    { name, isBrief }: PublisherRequest,
    listener: PublisherListener,
  ): Promise<Publisher> {
    const { broker } = this;
    if (caller.isDirect) {
      const producer = await broker.openProducer(caller.principal, topic, { name }, listener);
      return directPublisher(producer, broker.publishBudget);
    }
    const charged = [new ByteBudget(UNCONFIRMED_BYTES_PER_CALL_MAX), this.unconfirmed];
    const setup = {
      name: name ?? `${broker.cluster}-${broker.incarnation}-r${this.namesMade++}`,
      charged,
      budgets: [...charged, broker.publishBudget],
    };
    return this.dispatch<Publisher>(caller, 'produce', topic, {
      whole: (route) => new RoutedProducer(route, setup, listener).open(),
      partitioned: async (count, routeTo, parent) => {
        const producer = new PartitionedProducer(count, routeTo, this.counts.turnOf(parent), setup, listener);
        return isBrief ? producer : await producer.openAll();
      },
    });
  }

  async openConsumer(
    caller: Caller,
    topic: string,
    request: ConsumerRequest,
    sink: SubscriberSink,
  ): Promise<Subscriber> {
    if (caller.isDirect)
      return directSubscriber(await this.broker.openConsumer(caller.principal, topic, request, sink));
    const setup = { request, ackBudget: new ByteBudget(ACK_BYTES_PER_CALL_MAX), windowBytes: WINDOW_BYTES };
    return this.dispatch<Subscriber>(caller, 'consume', topic, {
      whole: (route) => new RoutedConsumer(route, setup, sink).open(),
      partitioned: (count, routeTo) => {
        const shared = { ...setup, windowBytes: windowBytesOf(count) };
        return new PartitionedConsumer(count, routeTo, shared, sink, this.context.clock).open();
      },
    });
  }

  openReader(caller: Caller, topic: string, request: ReaderRequest, sink: ReaderSink): Promise<Reader> {
    return this.dispatch<Reader>(caller, 'consume', topic, {
      whole: (route) => new RoutedReader(route, request, WINDOW_BYTES, sink).open(),
      partitioned: (count, routeTo, parent) => {
        if (typeof request.start === 'string')
          return new PartitionedReader(count, routeTo, request, windowBytesOf(count), sink).open();
        throw new GemingaError(
          'InvalidArgument',
          `${parent.full} is partitioned, and an id is a place in only one partition: ` +
            `read that one by its name, as in ${partitionName(parent, 0).full}`,
        );
      },
    });
  }

  /** One for the topic, or for each partition, that holds a message. */
  async lastMessages(caller: Caller, topic: string): Promise<Placed<LastMessage>[]> {
    const ask = async (route: Route, partition?: number): Promise<Placed<LastMessage> | undefined> => {
      const last = await route.reach((owner) => owner.lastMessage());
      return last && { ledgerId: last.ledgerId, entryId: last.entryId, batchSize: last.batchSize, partition };
    };
    const answers = await this.dispatch(caller, 'consume', topic, {
      whole: async (route) => [await ask(route)],
      partitioned: ({ initial }, routeTo) =>
        Promise.all(Array.from({ length: initial }, (_, index) => ask(routeTo(index), index))),
    });
    return answers.filter((last) => last !== undefined);
  }

  /** What owners have been sent is still confirmed. It closes by itself once the broker has handed over. */
  close(reason = new GemingaError('Unavailable', 'the broker is shutting down')): void {
    this.shutdownWatch.cancel();
    this.counts.close();
    const { attachments } = this.context;
    for (const attachment of attachments) attachment.shutDown(reason);
    attachments.clear();
  }

  private async dispatch<T>(
    caller: Caller,
    action: Action,
    name: string,
    open: {
      whole: (route: Route) => Promise<T>;
      partitioned: (count: PartitionCount, routeTo: (index: number) => Route, topic: TopicName) => Promise<T>;
    },
  ): Promise<T> {
    const { authorizer, metadata } = this.broker.options;
    const topic = parseTopicName(name);
    authorize(authorizer, caller.principal, action, topic);
    let initial = caller.isDirect ? 0 : this.counts.of(topic);
    if (initial === 0) {
      try {
        return await open.whole(new Route(this.context, caller, topic));
      } catch (error) {
        // The view lags. Asking the store only now keeps it off the path of every `Publish`.
        const mayBePartitioned = !caller.isDirect && GemingaError.from(error).code === 'NotAllowed';
        if (mayBePartitioned) initial = await countPartitions(metadata, topic);
        if (initial === 0) throw error;
      }
    }
    const count: PartitionCount = { initial, watch: (listener) => this.counts.watch(topic, listener) };
    const routeTo = (index: number): Route => new Route(this.context, caller, partitionName(topic, index));
    return open.partitioned(count, routeTo, topic);
  }
}

function windowBytesOf({ initial }: PartitionCount): number {
  return Math.max(Math.ceil(WINDOW_BYTES / initial), WINDOW_BYTES_PER_PARTITION_MIN);
}
