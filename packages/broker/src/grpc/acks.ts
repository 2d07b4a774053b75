import { BATCH_MESSAGES_MAX, maskWithout, type BatchMask } from '@geminga/protocol';
import type { MessageId } from '@geminga/protocol/grpc';
import type { EntryId } from '@geminga/topic';
import { invalid, toEntryId } from './wire.ts';

/** An acknowledgement as a topic takes it. */
export interface EntryAck {
  readonly id: EntryId;
  readonly unacked: BatchMask | undefined;
}

/** Throws if the id's batch fields are such that acknowledging it could cover other messages. */
export function checkBatchFields({ batchIndex, batchSize }: MessageId): void {
  const isSound =
    batchIndex === undefined ? batchSize === 0 : batchIndex < batchSize && batchSize <= BATCH_MESSAGES_MAX;
  if (!isSound) {
    throw invalid(
      `batch_index ${batchIndex ?? 'unset'} does not go with batch_size ${batchSize}; ` +
        'pass ids back as they were delivered',
    );
  }
}

/** Neighbours from one batch become one acknowledgement. */
export function* groupAcks(ids: readonly MessageId[]): Generator<EntryAck> {
  let previous: MessageId | undefined;
  let unacked: BatchMask | undefined;
  for (const id of ids) {
    const { ledgerId, entryId, batchIndex, batchSize } = id;
    if (previous?.entryId !== entryId || previous.ledgerId !== ledgerId || previous.batchSize !== batchSize) {
      if (previous !== undefined) yield { id: toEntryId(previous), unacked };
      unacked = batchIndex === undefined ? undefined : maskWithout(batchIndex, batchIndex, batchSize);
    } else if (unacked !== undefined && batchIndex !== undefined) {
      unacked[batchIndex >> 3] = (unacked[batchIndex >> 3] ?? 0) & ~(1 << (batchIndex & 7));
    }
    previous = id;
  }
  if (previous !== undefined) yield { id: toEntryId(previous), unacked };
}

export function cumulativeAckOf(id: MessageId): EntryAck {
  const { batchIndex, batchSize } = id;
  const isWhole = batchIndex === undefined || batchIndex === batchSize - 1;
  return { id: toEntryId(id), unacked: isWhole ? undefined : maskWithout(0, batchIndex, batchSize) };
}
