import {
  BATCH_MESSAGES_MAX,
  markAcked,
  MASK_BYTES_MAX,
  maskWithout,
  type BatchMask,
} from '@geminga/protocol';
import type { MessageId } from '@geminga/protocol/grpc';
import type { EntryAck } from '../routing/api.ts';
import { isSameSource, sourceKeyOf } from '../routing/ids.ts';
import { invalid, toEntryId } from './wire.ts';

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

export function checkMaskBytes(bytes: number): void {
  if (bytes > MASK_BYTES_MAX)
    throw invalid(`the batch_size of the request's batches adds up to more than ${8 * MASK_BYTES_MAX}`);
}

/** The ids of one batch become one acknowledgement. Throws if any id is unsound. */
export function groupAcks(ids: readonly MessageId[]): EntryAck[] {
  const acks: EntryAck[] = [];
  const masks = new Map<string, BatchMask>();
  let maskBytes = 0;
  // The ids of a batch mostly come together, and this spares each a look-up.
  let latest: { readonly id: MessageId; readonly mask: BatchMask } | undefined;
  for (const id of ids) {
    checkBatchFields(id);
    const { batchIndex, batchSize } = id;
    if (batchIndex === undefined) {
      acks.push({ id: toEntryId(id), unacked: undefined });
      continue;
    }
    if (latest !== undefined && isSameBatch(id, latest.id)) {
      markAcked(latest.mask, batchIndex);
      continue;
    }
    const key = `${id.ledgerId}:${id.entryId}:${sourceKeyOf(id)}/${batchSize}`;
    let mask = masks.get(key);
    if (mask !== undefined) markAcked(mask, batchIndex);
    else {
      mask = maskWithout(batchIndex, batchIndex, batchSize);
      checkMaskBytes((maskBytes += mask.length));
      masks.set(key, mask);
      acks.push({ id: toEntryId(id), unacked: mask });
    }
    latest = { id, mask };
  }
  return acks;
}

function isSameBatch(a: MessageId, b: MessageId): boolean {
  return (
    a.entryId === b.entryId && a.ledgerId === b.ledgerId && a.batchSize === b.batchSize && isSameSource(a, b)
  );
}

export function cumulativeAckOf(id: MessageId): EntryAck {
  checkBatchFields(id);
  const { batchIndex, batchSize } = id;
  const isWhole = batchIndex === undefined || batchIndex === batchSize - 1;
  return { id: toEntryId(id), unacked: isWhole ? undefined : maskWithout(0, batchIndex, batchSize) };
}
