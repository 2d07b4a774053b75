import { checkAttached, notImplemented } from '@geminga/protocol';
import type { MessageId, ProducerCommand, SubscribeCommand } from '@geminga/protocol/pulsar';
import type {
  ClientInfo,
  ConsumerRequest,
  EntryId,
  HashRange,
  ProducerRequest,
  StartPosition,
} from '@geminga/topic';
import { recordOf } from './properties.ts';

/* PRODUCER and SUBSCRIBE, in a topic's terms. */

const STICKY = 1;

export function producerRequestOf(command: ProducerCommand, client: ClientInfo): ProducerRequest {
  const { accessMode = 'shared', topicEpoch } = command;
  if (typeof accessMode !== 'string') throw notImplemented('that access mode');
  return {
    name: unlessEmpty(command.producerName),
    initialSubscription: unlessEmpty(command.initialSubscriptionName),
    accessMode,
    // Go sends 0 whenever it reconnects with shared access.
    epoch: accessMode === 'shared' || topicEpoch === undefined ? undefined : Number(topicEpoch),
    client: withMetadata(client, command),
  };
}

export function consumerRequestOf(
  command: SubscribeCommand,
  client: ClientInfo,
  nowMs: number,
): ConsumerRequest {
  const { subscription, mode, durable = true, subscriptionProperties } = command;
  if (typeof mode !== 'string') throw notImplemented('that subscription mode');
  return {
    subscription,
    consumerName: unlessEmpty(command.consumerName),
    mode,
    durable,
    start: startOf(command, nowMs),
    priority: command.priorityLevel,
    keyRanges: keyRangesOf(command),
    readCompacted: command.readCompacted,
    replicated: command.replicateSubscriptionState,
    properties: subscriptionProperties && recordOf(subscriptionProperties),
    client: withMetadata(client, command),
  };
}

/** Earliest is (-1, -1) and latest is (2^63 - 1, 2^63 - 1). As numbers, they still sort around every real id. */
export function entryIdOf({ ledgerId, entryId }: MessageId): EntryId {
  return { ledgerId: Number(ledgerId), entryId: Number(entryId) };
}

function withMetadata(client: ClientInfo, command: ProducerCommand | SubscribeCommand): ClientInfo {
  const metadata = recordOf(command.metadata);
  checkAttached('metadata', metadata);
  return { ...client, metadata };
}

function startOf(command: SubscribeCommand, nowMs: number): StartPosition {
  const { rollbackSeconds, durable, startMessageId, initialPosition = 'latest' } = command;
  if (rollbackSeconds) return { timeMs: Math.max(0, nowMs - Number(rollbackSeconds) * 1000) };
  return durable === false && startMessageId ? entryIdOf(startMessageId) : initialPosition;
}

function keyRangesOf({ mode, keyShared }: SubscribeCommand): readonly HashRange[] | undefined {
  if (keyShared?.mode !== STICKY) return undefined;
  if (mode !== 'key_shared') throw notImplemented('key hash ranges outside Key_Shared, as for a reader');
  return keyShared.ranges ?? [];
}

/** Clients send an empty string for a name that their user left out. */
function unlessEmpty(text: string | undefined): string | undefined {
  return text === '' ? undefined : text;
}
