import {
  checkName,
  checkSuitsCompanions,
  companionOf,
  GemingaError,
  parseTopicName,
} from '@geminga/protocol';
import {
  REQUEST_BYTES_MAX,
  type DeadLetterPolicy,
  type Init,
  type ReceivedMessage,
} from '@geminga/protocol/grpc';
import { messageBytes } from '@geminga/protocol/messages';
import { checkFlag, checkInteger, invalid } from './checks.ts';
import type { Message } from './message.ts';

/** Leaves room in a request for ids, names and the properties that are added. */
const COPIED_BYTES_MAX = REQUEST_BYTES_MAX - 1024 * 1024;

export interface DeadLetterOptions {
  /** A message that would come back more often is moved to the dead-letter topic instead. At least 1. */
  readonly maxRedeliveries: number;
  /** The default is `TOPIC-SUBSCRIPTION-DLQ`. */
  readonly topic?: string | undefined;
  /** A subscription to create on the dead-letter topic, so that it keeps what it is sent. */
  readonly initialSubscription?: string | undefined;
  /** Allows `reconsumeLater`, and consumes the retry topic too. */
  readonly retry?: boolean | undefined;
  /** The default is `TOPIC-SUBSCRIPTION-RETRY`, after the first topic. With a pattern it must be given. */
  readonly retryTopic?: string | undefined;
}

/** The broker makes the copies. Its topics are named in full, or are empty. */
export function toDeadLetterPolicy(
  options: DeadLetterOptions,
  subscription: string,
  firstTopic: string | undefined,
): DeadLetterPolicy {
  const { maxRedeliveries, topic, initialSubscription, retryTopic } = options;
  const retry = checkFlag('deadLetter.retry', options.retry);
  if (initialSubscription !== undefined) checkName('subscription', initialSubscription);
  if (!retry && retryTopic !== undefined)
    throw invalid('deadLetter.retry', 'true, as there is a retryTopic', retry);
  if (topic === undefined && firstTopic === undefined) checkSuitsCompanions(subscription);
  // The call to the retry topic does not know the topic that it serves.
  const deadLetterTopic =
    topic ?? (retry && firstTopic !== undefined ? companionOf(firstTopic, subscription, 'DLQ') : undefined);
  return {
    maxRedeliveries: checkInteger('deadLetter.maxRedeliveries', maxRedeliveries, 1),
    deadLetterTopic: deadLetterTopic === undefined ? '' : parseTopicName(deadLetterTopic).full,
    initialSubscription: initialSubscription ?? '',
    retry,
    retryTopic: retry ? parseTopicName(retryTopic ?? defaultRetryTopic(firstTopic, subscription)).full : '',
    // It has calls of its own, also where they are forwarded.
    skipRetryTopic: retry,
  };
}

/** A pattern must not feed a consumer what it has given up on. */
export function isDeadLetterTopic(
  topic: string,
  { deadLetterTopic }: DeadLetterPolicy,
  subscription: string,
): boolean {
  return deadLetterTopic === '' ? topic.endsWith(`-${subscription}-DLQ`) : topic === deadLetterTopic;
}

/** The message as the broker takes it, to copy it to the retry or the dead-letter topic. */
export function toCopied(message: Message<unknown>): Init<ReceivedMessage> {
  const { id, data, eventTimeMs = 0, unreadable } = message;
  if (unreadable !== undefined) throw invalid('the message', 'one that could be read', id.toString());
  const { ledgerId, entryId, batchIndex, batchSize, chunks } = id;
  const earlierChunks = chunks && { ids: chunks.others };
  const copied = {
    ...message,
    id: { ledgerId, entryId, batchIndex, batchSize, earlierChunks },
    value: data,
    eventTimeMs,
    unreadable,
  };
  if (messageBytes(copied) <= COPIED_BYTES_MAX) return copied;
  throw new GemingaError(
    'MessageTooLarge',
    `a message of over ${COPIED_BYTES_MAX} bytes cannot be reconsumed later`,
  );
}

function defaultRetryTopic(topic: string | undefined, subscription: string): string {
  if (topic === undefined) throw invalid('deadLetter.retryTopic', 'given with a topicsPattern', undefined);
  return companionOf(topic, subscription, 'RETRY');
}
