import { decodeSchemaVersion, factsOf, GemingaError, isUnacked, type Uint64 } from '@geminga/protocol';
import type { InspectedEntry, InspectedMessage, MessagePosition } from '@geminga/protocol/admin';
import { messageBytes, openEntry, prepareToOpen, type StoredMessage } from '@geminga/protocol/messages';

/** Well within what our clients and peers take in one response. */
const UNPACKED_BYTES_MAX = 12 * 1024 * 1024;

/** Replaces a packed entry with its messages, or else says why that cannot be done. */
export async function unpack(entry: InspectedEntry): Promise<InspectedEntry> {
  const { position, storedTimeMs, packed, unacked } = entry;
  if (!packed) return entry;
  await prepareToOpen(packed);
  try {
    return { position, storedTimeMs, messages: messagesIn(packed, position, unacked) };
  } catch (error) {
    if (!(error instanceof GemingaError)) throw error;
    return { ...entry, unreadable: error.message };
  }
}

function messagesIn(
  packed: Buffer,
  id: MessagePosition,
  unacked: Uint8Array | undefined,
): InspectedMessage[] {
  const { chunk } = factsOf(packed);
  if (chunk) throw new GemingaError('NotAllowed', `it is chunk ${chunk.index + 1} of ${chunk.count}`);
  const { messages, batchSize } = openEntry(packed);
  const shown: InspectedMessage[] = [];
  let bytes = 0;
  let batchIndex = -1;
  for (const message of messages) {
    batchIndex++;
    if (message.isCompactedOut || (unacked && !isUnacked(unacked, batchIndex))) continue;
    bytes += messageBytes(message) + message.producerName.length;
    if (bytes > UNPACKED_BYTES_MAX) {
      throw new GemingaError('MessageTooLarge', `its messages have more than ${UNPACKED_BYTES_MAX} bytes`);
    }
    shown.push(describe(message, batchSize === undefined ? id : { ...id, batchIndex, batchSize }));
  }
  return shown;
}

function describe(message: StoredMessage, position: MessagePosition): InspectedMessage {
  const { key, binaryKey, orderingKey, properties, producerName, schemaVersion } = message;
  return {
    position,
    value: message.nullValue ? undefined : message.value,
    key,
    binaryKey,
    orderingKey,
    properties,
    producerName,
    sequenceId: String(message.sequenceId),
    publishTimeMs: timeOf(message.publishTimeMs) ?? 0,
    eventTimeMs: timeOf(message.eventTimeMs),
    deliverAtMs: timeOf(message.deliverAtMs),
    schemaVersion: schemaVersion && decodeSchemaVersion(schemaVersion),
  };
}

/** Zero means none, and so does what is negative to Pulsar. */
export function timeOf(value: Uint64 | undefined): number | undefined {
  return typeof value === 'number' && value > 0 ? value : undefined;
}
