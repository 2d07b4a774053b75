import type { MessagePosition } from '@geminga/protocol/admin';

/** `LEDGER:ENTRY`, and then a message's place if it is in a batch. */
export const ID_PATTERN = String.raw`\d+:\d+(:\d+)?`;

export function idOf({ ledgerId, entryId, batchIndex }: MessagePosition): string {
  return [ledgerId, entryId, ...(batchIndex === undefined ? [] : [batchIndex])].join(':');
}

/** An id as the admin API takes it. Undefined if it is none. */
export function markOf(id: string): { position: string; batchIndex: number | undefined } | undefined {
  const [, position, place] = /^(\d+:\d+)(?::(\d+))?$/.exec(id) ?? [];
  return position === undefined
    ? undefined
    : { position, batchIndex: place === undefined ? undefined : Number(place) };
}
