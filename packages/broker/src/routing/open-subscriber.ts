import {
  authorize,
  companionOf,
  GemingaError,
  parseTopicName,
  type SchemaInfo,
  topicIdOf,
} from '@geminga/protocol';
import { ByteBudget } from '@geminga/runtime';
import type { TopicPattern } from '../topic-pattern.ts';
import { AckTimeouts } from './ack-timeouts.ts';
import type { Caller, Subscriber, SubscriberSink } from './api.ts';
import { type DeadLetterRules, DeadLetters } from './dead-letters.ts';
import { directSubscriber } from './direct.ts';
import { FanIn } from './fan-in.ts';
import type { FeedRequest } from './feeds.ts';
import { isEntryId } from './ids.ts';
import { JoinedChunks } from './joined-chunks.ts';
import type { Layer, OpenSubscriber } from './layer.ts';
import { type Backoff, NegativeAckDelays } from './negative-ack-delays.ts';
import { localOwner, type OwnerRequest } from './owner.ts';
import { PatternFollower } from './pattern-follower.ts';
import { RoutedConsumer } from './routed-consumer.ts';
import { idNeedsPartition, type Router, windowBytesFor } from './router.ts';

const ACK_BYTES_PER_CALL_MAX = 8 * 1024 * 1024;

/** What a call consumes. Only with `topic` do its ids name none. */
export type Selection =
  | { readonly topic: string }
  | { readonly topics: readonly string[]; readonly pattern: TopicPattern | undefined };

export interface SubscriberRequest {
  readonly selection: Selection;
  readonly consumer: OwnerRequest;
  readonly schema: SchemaInfo | undefined;
  readonly joinsChunks: boolean;
  readonly negativeAckDelay: Backoff | undefined;
  readonly ackTimeoutMs: number | undefined;
  readonly deadLetter: DeadLetterRules | undefined;
}

export interface Subscribed {
  readonly subscriber: Subscriber;
  /** The same, if it has such rules. */
  readonly deadLetters?: DeadLetters;
}

/** Each layer is there only if it is asked for, and relies on those before it. */
export async function openSubscriber(
  router: Router,
  caller: Caller,
  request: SubscriberRequest,
  sink: SubscriberSink,
): Promise<Subscribed> {
  const { budgets, clock } = router;
  const { consumer, joinsChunks, negativeAckDelay, ackTimeoutMs, deadLetter } = request;
  let open: OpenSubscriber = (outer) => openSources(router, caller, request, outer);
  const wrap = (create: (outer: SubscriberSink) => Layer): void => {
    const openInner = open;
    open = (outer) => create(outer).open(openInner);
  };
  const isInOrder = consumer.mode === 'exclusive' || consumer.mode === 'failover';
  if (joinsChunks) wrap((outer) => new JoinedChunks(outer, isInOrder, budgets.input, clock));
  if (negativeAckDelay) wrap((outer) => new NegativeAckDelays(outer, negativeAckDelay, clock));
  if (ackTimeoutMs) wrap((outer) => new AckTimeouts(outer, ackTimeoutMs, clock));
  if (!deadLetter) return { subscriber: await open(sink) };
  authorizeTargets(router, caller, request.selection, deadLetter);
  const deadLetters = await new DeadLetters(sink, deadLetter, router, caller).open(open);
  return { subscriber: deadLetters, deadLetters };
}

/** The first copy would be refused anyway, perhaps days later. Only a pattern's own targets are not known yet. */
function authorizeTargets(
  { broker }: Router,
  { principal }: Caller,
  selection: Selection,
  rules: DeadLetterRules,
): void {
  const { subscription, deadLetterTopic, retryTopic, initialSubscription } = rules;
  const sources =
    'topic' in selection ? [selection.topic] : selection.topics.filter((topic) => topic !== retryTopic);
  const targets =
    deadLetterTopic === undefined
      ? sources.map((topic) => companionOf(topic, subscription, 'DLQ'))
      : [deadLetterTopic];
  for (const target of targets.map(parseTopicName)) {
    authorize(broker.authorizer, principal, 'produce', target);
    if (initialSubscription !== undefined)
      authorize(broker.authorizer, principal, 'consume', { ...target, subscription: initialSubscription });
  }
  if (retryTopic !== undefined)
    authorize(broker.authorizer, principal, 'produce', parseTopicName(retryTopic));
}

async function openSources(
  router: Router,
  caller: Caller,
  { selection, consumer, schema, deadLetter }: SubscriberRequest,
  sink: SubscriberSink,
): Promise<Subscriber> {
  const { broker, clock } = router;
  const ackBudget = new ByteBudget(ACK_BYTES_PER_CALL_MAX);
  const fanning = { mode: consumer.mode, ackBudget, input: router.budgets.input, clock };
  const admit = async (topic: string, { topicMustExist }: OwnerRequest): Promise<void> => {
    if (!schema) return;
    // Admitting a schema would create the topic.
    if (topicMustExist && !(await broker.topicExists(caller.principal, topic)))
      throw new GemingaError('TopicNotFound', `${parseTopicName(topic).full} does not exist`);
    await broker.admitConsumerSchema(caller.principal, topic, schema);
  };

  if ('topic' in selection) {
    const { topic } = selection;
    await admit(topic, consumer);
    if (caller.isDirect)
      return directSubscriber(
        await localOwner(broker, caller.principal, topic).openConsumer(consumer, sink, 0),
      );
    const name = parseTopicName(topic);
    const setup = { request: consumer, ackBudget, windowBytes: windowBytesFor(1) };
    return router.dispatch<Subscriber>(caller, 'consume', name, {
      whole: (route) => new RoutedConsumer(route, setup, sink).open(),
      partitioned(count, routeTo) {
        if (isEntryId(consumer.start)) throw idNeedsPartition(name);
        const fanIn = new FanIn(fanning, sink);
        const own = { ...setup, windowBytes: windowBytesFor(count.initial) };
        return fanIn.open(() => fanIn.feeds.add({ topic: undefined, count, routeTo, setup: own }));
      },
    });
  }

  const { topics, pattern } = selection;
  // Only by its namespace: the ids of one request would otherwise cost a match each.
  const matches =
    pattern &&
    ((topic: string): boolean => topicIdOf(parseTopicName(topic)).startsWith(`${pattern.namespace}/`));
  const fanIn = new FanIn({ ...fanning, matches }, sink);
  const add = async (topic: string, request: OwnerRequest, deleted?: () => void): Promise<void> => {
    await admit(topic, request);
    const name = parseTopicName(topic);
    const feed = (count: FeedRequest['count'], routeTo: FeedRequest['routeTo']): Promise<void> => {
      if (count && isEntryId(request.start)) throw idNeedsPartition(name);
      // The later a source comes, the smaller its window, so that their sum grows only slowly.
      const windowBytes = windowBytesFor(topics.length + fanIn.feeds.all.length + (count?.initial ?? 1));
      return fanIn.feeds.add({ topic, count, routeTo, setup: { request, ackBudget, windowBytes }, deleted });
    };
    await router.dispatch(caller, 'consume', name, {
      whole: (route) => feed(undefined, () => route),
      partitioned: feed,
    });
  };
  // Everything in the retry topic is meant for this subscription.
  const retrying: OwnerRequest = { ...consumer, start: 'earliest', topicMustExist: false };
  const openListed: OpenSubscriber = () =>
    fanIn.open(() =>
      Promise.all(topics.map((topic) => add(topic, topic === deadLetter?.retryTopic ? retrying : consumer))),
    );
  if (!pattern) return openListed(sink);

  const follower = new PatternFollower(sink, router, caller, pattern, {
    has: (topic) => fanIn.feeds.has(topic),
    add: (topic, isLate, deleted) =>
      add(topic, { ...consumer, start: isLate ? 'earliest' : consumer.start, topicMustExist: true }, deleted),
  });
  return follower.open(openListed);
}
