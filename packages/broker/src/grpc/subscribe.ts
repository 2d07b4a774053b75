import {
  checkName,
  checkSuitsCompanions,
  companionOf,
  GemingaError,
  parseTopicName,
  wholeTopicOf,
} from '@geminga/protocol';
import { FORMATS, POSITIONS, SUBSCRIPTION_MODES } from '@geminga/protocol/grpc';
import type * as wire from '@geminga/protocol/grpc';
import type { ClientInfo, StartPosition } from '@geminga/topic';
import type { Caller } from '../routing/api.ts';
import type { DeadLetterRules } from '../routing/dead-letters.ts';
import type { Backoff } from '../routing/negative-ack-delays.ts';
import type { Selection, SubscriberRequest } from '../routing/open-subscriber.ts';
import type { OwnerRequest } from '../routing/owner.ts';
import { parseTopicPattern, type TopicPattern } from '../topic-pattern.ts';
import { enumValue, firstChunkOf, invalid, labelsOf, milliseconds, schemaOf, toEntryId } from './wire.ts';

const TOPICS_MAX = 1000;
const ACK_TIMEOUT_MS_MIN = 100;
/** A timer waits for no more than 24 days. */
const WAIT_MS_MAX = 14 * 24 * 3600 * 1000;

/** Checks a `Subscribe`, and fills in its defaults. */
export function subscriberRequestOf(
  subscribe: wire.Subscribe,
  { isDirect }: Caller,
  client: ClientInfo,
): SubscriberRequest {
  const { topic, topics, topicPattern, negativeAckDelay, ackTimeoutMs } = subscribe;
  const isSingle = topics.length === 0 && topicPattern === '';
  if ([topic, topicPattern, topics].filter(({ length }) => length > 0).length > 1)
    throw invalid('set only one of topic, topics and topic_pattern');
  if (isDirect && !isSingle) throw invalid('a direct call takes one topic, and no list or pattern');
  if (topics.length > TOPICS_MAX)
    throw invalid(`there are ${topics.length} topics, and the limit is ${TOPICS_MAX}`);
  if (ackTimeoutMs !== 0 && (ackTimeoutMs < ACK_TIMEOUT_MS_MIN || ackTimeoutMs > WAIT_MS_MAX))
    throw invalid(`ack_timeout_ms is 0, or from ${ACK_TIMEOUT_MS_MIN} to ${WAIT_MS_MAX}`);

  const named = (isSingle ? [topic] : topics).map((name) => parseTopicName(name).full);
  const consumer = consumerOf(subscribe, client, isSingle);
  const deadLetter = subscribe.deadLetter && rulesOf(subscribe.deadLetter, consumer, named, isSingle);
  const skipsRetryTopic = isDirect || subscribe.deadLetter?.skipRetryTopic;
  const retried = skipsRetryTopic || deadLetter?.retryTopic === undefined ? [] : [deadLetter.retryTopic];
  const pattern = topicPattern === '' ? undefined : withoutDeadLetters(topicPattern, deadLetter);
  const selection: Selection =
    isSingle && retried.length === 0 ? { topic } : { topics: [...new Set([...named, ...retried])], pattern };
  return {
    selection,
    consumer,
    schema: schemaOf(subscribe),
    joinsChunks: enumValue(FORMATS, subscribe.format, 'format') !== 'packed' || deadLetter !== undefined,
    negativeAckDelay: negativeAckDelay && backoffOf(negativeAckDelay),
    ackTimeoutMs: ackTimeoutMs || undefined,
    deadLetter: deadLetter && { ...deadLetter, topic: 'topic' in selection ? topic : undefined },
  };
}

function consumerOf(subscribe: wire.Subscribe, client: ClientInfo, isSingle: boolean): OwnerRequest {
  const { subscription, priority, keyRanges, readCompacted, topicMustExist } = subscribe;
  // A pattern may have no topic yet that would check these.
  checkName('subscription', subscription);
  const mode = enumValue(SUBSCRIPTION_MODES, subscribe.mode, 'mode');
  if (keyRanges.length > 0 && mode !== 'key_shared') throw invalid('key_ranges need the mode Key_Shared');
  if (subscribe.startAt && !isSingle) throw invalid('start_at is a place in one topic, and needs `topic`');
  return {
    subscription,
    consumerName: subscribe.consumerName || undefined,
    mode,
    durable: true,
    start: startOf(subscribe),
    priority,
    keyRanges:
      keyRanges.length > 0 ? keyRanges.map(({ start, end }) => ({ from: start, to: end })) : undefined,
    readCompacted,
    replicated: subscribe.replicated,
    properties: labelsOf(subscribe.subscriptionProperties, 'subscription_properties'),
    client,
    topicMustExist,
  };
}

function startOf({ initialPosition, startAt, startAtTimeMs }: wire.Subscribe): StartPosition {
  const position = enumValue(POSITIONS, initialPosition, 'initial_position');
  if ([position !== 'unspecified', startAt, startAtTimeMs !== undefined].filter(Boolean).length > 1)
    throw invalid('set only one of initial_position, start_at and start_at_time_ms');
  if (startAt) return firstChunkOf(startAt) ?? toEntryId(startAt);
  if (startAtTimeMs !== undefined) return { timeMs: milliseconds(startAtTimeMs, 'start_at_time_ms') };
  return position === 'unspecified' ? 'latest' : position;
}

function backoffOf(given: wire.Backoff): Backoff | undefined {
  const { minMs } = given;
  const maxMs = given.maxMs === 0 ? minMs : given.maxMs;
  const multiplier = given.multiplier === 0 ? 2 : given.multiplier;
  if (maxMs === 0) return undefined;
  if (minMs === 0 || minMs > maxMs || maxMs > WAIT_MS_MAX)
    throw invalid(`negative_ack_delay needs 1 <= min_ms <= max_ms <= ${WAIT_MS_MAX}`);
  if (!(multiplier >= 1)) throw invalid('the multiplier of negative_ack_delay is at least 1');
  return { minMs, maxMs, multiplier };
}

function rulesOf(
  policy: wire.DeadLetterPolicy,
  { subscription, mode }: OwnerRequest,
  named: readonly string[],
  isSingle: boolean,
): DeadLetterRules {
  const { maxRedeliveries, retry, initialSubscription } = policy;
  if (mode !== 'shared' && mode !== 'key_shared')
    throw new GemingaError('NotAllowed', 'dead_letter needs the mode Shared or Key_Shared');
  if (maxRedeliveries < 1) throw invalid('max_redeliveries is at least 1');
  if (policy.retryTopic !== '' && !retry) throw invalid('retry_topic needs `retry`');
  if (policy.skipRetryTopic && !retry) throw invalid('skip_retry_topic needs `retry`');
  if (initialSubscription !== '') checkName('subscription', initialSubscription);

  const nameOf = (given: string, kind: 'DLQ' | 'RETRY'): string => {
    if (given !== '') return parseTopicName(given).full;
    if (named[0] !== undefined) return companionOf(named[0], subscription, kind);
    throw invalid('with a pattern, `retry` needs both retry_topic and dead_letter_topic');
  };
  const retryTopic = retry ? nameOf(policy.retryTopic, 'RETRY') : undefined;
  const hasOne = retry || isSingle || policy.deadLetterTopic !== '';
  const deadLetterTopic = hasOne ? nameOf(policy.deadLetterTopic, 'DLQ') : undefined;
  if (!hasOne && named.length === 0) checkSuitsCompanions(subscription);
  const consumed = [...named, retryTopic].map((topic) => topic && wholeTopicOf(topic).full);
  if (deadLetterTopic !== undefined && consumed.includes(wholeTopicOf(deadLetterTopic).full))
    throw invalid(`the dead-letter topic ${deadLetterTopic} is one that the call consumes`);
  return {
    subscription,
    topic: undefined,
    maxRedeliveries,
    deadLetterTopic,
    initialSubscription: initialSubscription || undefined,
    retryTopic,
  };
}

/** A call that consumed its own dead letters would pass them round for ever. */
function withoutDeadLetters(text: string, rules: DeadLetterRules | undefined): TopicPattern {
  const pattern = parseTopicPattern(text);
  if (!rules) return pattern;
  const { deadLetterTopic, subscription } = rules;
  const isDeadLetters = (topic: string): boolean =>
    deadLetterTopic === undefined ? topic.endsWith(`-${subscription}-DLQ`) : topic === deadLetterTopic;
  return {
    namespace: pattern.namespace,
    compile() {
      const filter = pattern.compile();
      return (names) => filter(names.filter((name) => !isDeadLetters(wholeTopicOf(name.full).full)));
    },
  };
}
