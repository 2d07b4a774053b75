import { GemingaError } from '@geminga/protocol';
import type { KeptEntry } from '../compaction/api.ts';

/*
 * What an upsert table keeps of an entry. It has its id, since it outlasts its ledger's link. Numbers are big-endian.
 *
 *   u48 offset | u32 bytes that follow | u64 ledger | u48 entry | u32 messages | u32 mask bytes | mask | entry
 */
const U48 = 6;
const LENGTH_AT = 6;
const LEDGER_AT = 10;
const ENTRY_ID_AT = 18;
const MESSAGE_COUNT_AT = 24;
const MASK_BYTES_AT = 28;
const MASK_AT = 32;

export function encodeKept({ offset, ledgerId, entryId, messageCount, kept, entry }: KeptEntry): Buffer {
  const maskBytes = kept?.length ?? 0;
  const item = Buffer.allocUnsafe(MASK_AT + maskBytes + entry.length);
  item.writeUIntBE(offset, 0, U48);
  item.writeUInt32BE(item.length - LEDGER_AT, LENGTH_AT);
  item.writeBigUInt64BE(BigInt(ledgerId), LEDGER_AT);
  item.writeUIntBE(entryId, ENTRY_ID_AT, U48);
  item.writeUInt32BE(messageCount, MESSAGE_COUNT_AT);
  item.writeUInt32BE(maskBytes, MASK_BYTES_AT);
  if (kept) item.set(kept, MASK_AT);
  entry.copy(item, MASK_AT + maskBytes);
  return item;
}

/** The entries are views of the bytes. */
export function decodeKept(bytes: Uint8Array): KeptEntry[] {
  const items = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const entries: KeptEntry[] = [];
  for (let at = 0; at < items.length;) {
    if (at + MASK_AT > items.length) throw cutShort();
    const end = at + LEDGER_AT + items.readUInt32BE(at + LENGTH_AT);
    const entryAt = at + MASK_AT + items.readUInt32BE(at + MASK_BYTES_AT);
    if (entryAt > end || end > items.length) throw cutShort();
    entries.push({
      offset: items.readUIntBE(at, U48),
      ledgerId: Number(items.readBigUInt64BE(at + LEDGER_AT)),
      entryId: items.readUIntBE(at + ENTRY_ID_AT, U48),
      messageCount: items.readUInt32BE(at + MESSAGE_COUNT_AT),
      kept: entryAt > at + MASK_AT ? new Uint8Array(items.subarray(at + MASK_AT, entryAt)) : undefined,
      entry: items.subarray(entryAt, end),
    });
    at = end;
  }
  return entries;
}

function cutShort(): GemingaError {
  return new GemingaError('DataDamaged', 'an item of an upsert table is cut short');
}
