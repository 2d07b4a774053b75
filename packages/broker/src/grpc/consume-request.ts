import { GemingaError, maskWithout } from '@geminga/protocol';
import { type ConsumeRequest, type MessageId, POSITIONS } from '@geminga/protocol/grpc';
import type { ReceivedMessage, Seek } from '@geminga/protocol/grpc';
import { checkMessage } from '@geminga/protocol/messages';
import type { EntryId } from '@geminga/topic';
import { ackAll, type Placed, type SeekTarget } from '../routing/api.ts';
import type { Returned } from '../routing/dead-letters.ts';
import { entryKeyOf } from '../routing/ids.ts';
import type { Subscribed } from '../routing/open-subscriber.ts';
import { checkBatchFields, checkMaskBytes, cumulativeAckOf, groupAcks } from './acks.ts';
import { toMessage } from './packer.ts';
import { checkMessageCount, enumValue, firstChunkOf, invalid, milliseconds, toEntryId } from './wire.ts';

/** Does all that a request asks and that needs no waiting. */
export function apply(request: ConsumeRequest, subscribed: Subscribed): void {
  const { ack, cumulativeAck, negativeAck, giveBack, permits } = request;
  const { subscriber } = subscribed;
  // All are checked before any takes effect.
  const acks = groupAcks(ack);
  const through = cumulativeAck && cumulativeAckOf(cumulativeAck);
  const hasCopies = request.reconsumeLater.length + request.deadLetter.length > 0;
  const makeCopies = hasCopies ? planCopies(request, subscribed) : undefined;

  if (acks.length > 0) ackAll(subscriber, acks);
  if (through !== undefined) subscriber.ackThrough(through.id, through.unacked);
  if (negativeAck.length > 0) subscriber.redeliver(entriesOf(negativeAck));
  makeCopies?.();
  if (giveBack.length > 0) subscriber.giveBack(entriesOf(giveBack));
  if (permits > 0) subscriber.grant(permits);
}

export function seekTargetOf({ position = 0, id, timeMs }: Seek): SeekTarget {
  if (timeMs !== undefined) return { position: { timeMs: milliseconds(timeMs, 'time_ms') } };
  if (id !== undefined) {
    checkBatchFields(id);
    const { batchIndex, batchSize } = id;
    const unacked = batchIndex ? maskWithout(0, batchIndex - 1, batchSize) : undefined;
    return { position: firstChunkOf(id) ?? toEntryId(id), unacked };
  }
  const name = enumValue(POSITIONS, position, 'position');
  if (name === 'unspecified') throw invalid('a seek needs a position, an id or a time');
  return { position: name };
}

/** Several messages of one batch count as one redelivery. */
function entriesOf(ids: readonly MessageId[]): Placed<EntryId>[] {
  return [...new Map(ids.map(toEntryId).map((id) => [entryKeyOf(id), id])).values()];
}

function planCopies({ reconsumeLater, deadLetter }: ConsumeRequest, { deadLetters }: Subscribed): () => void {
  if (!deadLetters)
    throw new GemingaError('NotAllowed', 'to retry or dead-letter a message, subscribe with `dead_letter`');
  checkMessageCount(reconsumeLater.length + deadLetter.length);
  let maskBytes = 0;
  const returnedOf = (received: ReceivedMessage | undefined, added?: Record<string, string>): Returned => {
    const id = received?.id;
    if (!received || !id) throw invalid('pass messages back as they were received, with their ids');
    if (received.unreadable) throw invalid('an unreadable message is dead-lettered by negative_ack only');
    checkBatchFields(id);
    const { batchIndex, batchSize } = id;
    checkMaskBytes((maskBytes += batchSize / 8));
    const unacked = batchIndex === undefined ? undefined : maskWithout(batchIndex, batchIndex, batchSize);
    const message = { ...toMessage(received, 0), properties: { ...received.properties, ...added } };
    checkMessage(message, true);
    return { id: toEntryId(id), batchIndex, unacked, message };
  };
  const later = reconsumeLater.map(({ message, properties, delayMs }) => ({
    returned: returnedOf(message, properties),
    delayMs: milliseconds(delayMs, 'delay_ms'),
  }));
  const dead = deadLetter.map((message) => returnedOf(message));
  return () => {
    for (const { returned, delayMs } of later) deadLetters.reconsumeLater(returned, delayMs);
    for (const returned of dead) deadLetters.deadLetter(returned);
  };
}
