import { isUnacked, parseTopicName, partitionOf, wholeTopicOf } from '@geminga/protocol';
import { type Message, openEntry, prepareToOpen } from '@geminga/protocol/messages';
import type { EntryId } from '@geminga/topic';
import type { Parcel, Placed } from './api.ts';
import { JOINED_BYTES_MAX } from './chunk-joiner.ts';
import type { Copy } from './outlet.ts';

/* What goes to retry and dead-letter topics, with the properties that Pulsar's clients use. */

export const RECONSUME_TIMES = 'RECONSUMETIMES';
export const DELAY_TIME = 'DELAY_TIME';

/** Where a message was consumed. */
export interface Origin {
  /** In full, and never a partition. */
  readonly topic: string;
  readonly subscription: string;
  readonly id: Placed<EntryId>;
}

/** `topic` is what the call has named, which can be a partition. */
export function originOf(topic: string, subscription: string, id: Placed<EntryId>): Origin {
  const partition = id.partition ?? partitionOf(parseTopicName(topic))?.index;
  return { topic: wholeTopicOf(topic).full, subscription, id: { ...id, partition } };
}

/** A message that has been copied before keeps its first origin. */
export function copyOf(
  message: Omit<Message, 'sequenceId'>,
  origin: Origin,
  batchIndex: number | undefined,
  deliverAtMs?: number,
): Copy {
  const properties = { ...propertiesOf(origin, batchIndex), ...message.properties };
  return { from: origin.topic, message: { ...message, properties, deliverAtMs } };
}

/** One for each unacknowledged message, or one for all if the entry cannot be opened. */
export async function* copiesOf({ entry, unacked }: Parcel, origin: Origin): AsyncGenerator<Copy> {
  await prepareToOpen(entry);
  let opened;
  try {
    opened = openEntry(entry, JOINED_BYTES_MAX);
  } catch {
    yield { from: origin.topic, entry, properties: propertiesOf(origin, undefined) };
    return;
  }
  let index = -1;
  for (const message of opened.messages) {
    index++;
    if (message.isCompactedOut || (unacked && !isUnacked(unacked, index))) continue;
    yield copyOf(message, origin, opened.batchSize === undefined ? undefined : index);
  }
}

function propertiesOf({ topic, subscription, id }: Origin, batchIndex?: number): Record<string, string> {
  const place = [id.ledgerId, id.entryId, id.partition ?? -1, batchIndex];
  return {
    REAL_TOPIC: topic,
    REAL_SUBSCRIPTION: subscription,
    ORIGIN_MESSAGE_ID: place.filter((part) => part !== undefined).join(':'),
  };
}
