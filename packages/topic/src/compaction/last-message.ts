import { batchSizeOf, isUnacked } from '@geminga/protocol';
import type { LastMessage } from '../api.ts';
import type { KeptEntry } from './api.ts';

export function lastMessageIn({ ledgerId, entryId, entry, kept, messageCount }: KeptEntry): LastMessage {
  const last = { ledgerId, entryId, batchSize: batchSizeOf(entry) };
  let batchIndex = messageCount - 1;
  while (kept && !isUnacked(kept, batchIndex)) batchIndex--;
  return batchIndex < messageCount - 1 ? { ...last, batchIndex } : last;
}
