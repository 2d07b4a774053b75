import type { Client } from '@geminga/client';

const MESSAGE_BYTES = 100;
const RECEIVE_TIMEOUT_MS = 30_000;

/** A payload that says which message of its topic it is. */
export function numbered(index: number): string {
  return String(index).padEnd(MESSAGE_BYTES);
}

/** Checks that messages 0 to `count` - 1 are there, in order. Returns how many were stored again by a resend. */
export function checkNumbered(topic: string, indexes: readonly number[], count: number): number {
  let next = 0;
  for (const index of indexes) {
    if (index === next) next++;
    else if (!(index < next)) throw new Error(`${topic} has message ${index} where ${next} should be`);
  }
  if (next < count) throw new Error(`${topic} has ${next} of its ${count} confirmed messages`);
  return indexes.length - next;
}

/** Reads the whole topic, for `checkNumbered`. */
export async function readBack(client: Client, topic: string, count: number): Promise<number> {
  const reader = await client.createReader({ topic });
  const indexes: number[] = [];
  while (await reader.hasMessageAvailable()) {
    const { value } = await reader.receive({ timeoutMs: RECEIVE_TIMEOUT_MS });
    indexes.push(Number.parseInt(value.toString()));
  }
  await reader.close();
  return checkNumbered(topic, indexes, count);
}
