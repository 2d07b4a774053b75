import { GemingaError, RUN_BYTES_MAX } from '@geminga/protocol';
import type { AppendRequest, ReadRequest } from './api.ts';

/** All but the entries themselves, which only the bookie walks. */
export function checkAppend({ ledgerId, lastAddConfirmed, run }: AppendRequest): void {
  checkLedgerId(ledgerId);
  checkWhole('the last add confirmed', lastAddConfirmed, -1);
  checkWhole('an entry id', run.firstEntryId, 0);
  checkWhole('the number of entries in a run', run.count, 1);
  checkWhole('the end of a run', run.firstEntryId + run.count, 1);
  if (run.bytes.length > RUN_BYTES_MAX) {
    throw new GemingaError(
      'MessageTooLarge',
      `a run of ${run.bytes.length} bytes is over the limit of ${RUN_BYTES_MAX}`,
    );
  }
}

export function checkRead({ ledgerId, firstEntryId, lastEntryId, bytesMax }: ReadRequest): void {
  checkLedgerId(ledgerId);
  checkWhole('an entry id', firstEntryId, 0);
  if (lastEntryId >= firstEntryId && bytesMax >= 0) return;
  throw new GemingaError(
    'InvalidArgument',
    `cannot read entries ${firstEntryId} to ${lastEntryId} in ${bytesMax} bytes`,
  );
}

export function checkLedgerId(ledgerId: number): void {
  checkWhole('a ledger id', ledgerId, 0);
}

function checkWhole(what: string, value: number, min: number): void {
  if (Number.isSafeInteger(value) && value >= min) return;
  throw new GemingaError(
    'InvalidArgument',
    `${what} must be a whole number from ${min} to 2^53 - 1, not ${value}`,
  );
}
