import { GemingaError } from '@geminga/protocol';
import type { Message } from '@geminga/protocol/messages';

/** Says which limit the copy would have been past. */
const WRAPPED_BECAUSE = 'WRAPPED_BECAUSE';
/** Those that retries and dead letters are given. */
const KEPT = ['REAL_TOPIC', 'REAL_SUBSCRIPTION', 'ORIGIN_MESSAGE_ID', 'RECONSUMETIMES', 'DELAY_TIME'];
const KEPT_LENGTH_MAX = 1024;

/**
 * A copy has more properties than its original, which may have been at a limit. Refused, it would hold up its
 * subscription for good. So it goes as a message whose value is the whole entry.
 */
export function wrapped(
  entry: Buffer,
  properties: Readonly<Record<string, string>>,
  refusal: unknown,
): Omit<Message, 'sequenceId'> {
  const kept = Object.entries(properties).filter(
    ([name, value]) => KEPT.includes(name) && value.length <= KEPT_LENGTH_MAX,
  );
  return {
    value: entry,
    nullValue: false,
    key: undefined,
    binaryKey: undefined,
    orderingKey: undefined,
    properties: { ...Object.fromEntries(kept), [WRAPPED_BECAUSE]: GemingaError.from(refusal).message },
    eventTimeMs: 0,
    schemaVersion: undefined,
  };
}
