import { checkAttached, GemingaError, type SchemaInfo, type Uint64 } from '@geminga/protocol';
import { fromWireSchema, REQUEST_MESSAGES_MAX } from '@geminga/protocol/grpc';
import type { ChunkId, Init, MessageId, TopicSchema } from '@geminga/protocol/grpc';
import type { EntryId } from '@geminga/topic';
import type { Parcel, Placed } from '../routing/api.ts';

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

/** A time or a duration. A larger one is most likely a negative number, or in nanoseconds. */
export function milliseconds(value: Uint64, field: string): number {
  if (typeof value !== 'number') throw invalid(`${field} is ${value}, which is too large for milliseconds`);
  return value;
}

export function unlessEmpty(map: Record<string, string>): Record<string, string> | undefined {
  return Object.keys(map).length > 0 ? map : undefined;
}

/** A map that the broker keeps. */
export function labelsOf(map: Record<string, string>, field: string): Record<string, string> | undefined {
  checkAttached(field, map);
  return unlessEmpty(map);
}

export function schemaOf({ schema }: { readonly schema?: TopicSchema | undefined }): SchemaInfo | undefined {
  return schema && fromWireSchema(schema);
}

/** An id too large to be exact names no entry, rounded or not. */
export function toEntryId({
  ledgerId,
  entryId,
  partition,
  topic,
  earlierChunks,
}: MessageId): Placed<EntryId> {
  const chunks = earlierChunks?.ids.map(fromChunkId);
  return { ledgerId: Number(ledgerId), entryId: Number(entryId), partition, topic, earlierChunks: chunks };
}

/** The entry at which the message begins, if that is not its own. */
export function firstChunkOf({ firstChunk, partition, topic }: MessageId): Placed<EntryId> | undefined {
  return firstChunk && { ...fromChunkId(firstChunk), partition, topic };
}

function fromChunkId({ ledgerId, entryId }: ChunkId): EntryId {
  return { ledgerId: Number(ledgerId), entryId: Number(entryId) };
}

/** The id of message `index` of an entry, whose batch size is undefined if it is no batch. */
export function toMessageId(
  id: Placed<EntryId> & Pick<Parcel, 'firstChunk'>,
  index: number,
  batchSize: number | undefined,
): Init<MessageId> {
  const { ledgerId, entryId, partition, topic, firstChunk } = id;
  const earlierChunks = id.earlierChunks && { ids: id.earlierChunks };
  const batchIndex = batchSize === undefined ? undefined : index;
  return { ledgerId, entryId, batchIndex, batchSize, partition, topic, firstChunk, earlierChunks };
}
