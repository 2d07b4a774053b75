import { GemingaError } from '@geminga/protocol';
import { REQUEST_MESSAGES_MAX, type Init, type MessageId } from '@geminga/protocol/grpc';
import type { EntryId } from '@geminga/topic';
import type { Placed } from '../routing/api.ts';

export function invalid(reason: string): GemingaError {
  return new GemingaError('InvalidArgument', reason);
}

/** A topic that is closing takes no more entries, and may be left before it has said why. */
export function notStored(): GemingaError {
  return new GemingaError('Unavailable', 'the topic closed before it had stored every message');
}

/** proto3 lets any number through as an enum. */
export function enumValue<Name>(names: readonly Name[], value: number, field: string): Name {
  const name = names[value];
  if (name === undefined) throw invalid(`${field} has the unknown value ${value}`);
  return name;
}

export function checkMessageCount(count: number): void {
  if (count > REQUEST_MESSAGES_MAX) {
    throw invalid(`the request has ${count} messages, and the limit is ${REQUEST_MESSAGES_MAX}`);
  }
}

/** An id too large to be exact names no entry, rounded or not. */
export function toEntryId({ ledgerId, entryId, partition }: MessageId): Placed<EntryId> {
  return { ledgerId: Number(ledgerId), entryId: Number(entryId), partition };
}

/** The id of message `index` of an entry, whose batch size is undefined if it is no batch. */
export function toMessageId(
  { ledgerId, entryId, partition }: Placed<EntryId>,
  index: number,
  batchSize: number | undefined,
): Init<MessageId> {
  return { ledgerId, entryId, batchIndex: batchSize === undefined ? undefined : index, batchSize, partition };
}
