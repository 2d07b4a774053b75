import type { Item } from '@geminga/metadata';
import type { Clock } from '@geminga/runtime';
import type { AdminCall } from './call.ts';

/* For calls that go through more records than one turn of the event loop should. */

/** How many are read, or looked at, before the broker gets back to its messages. */
export const KEYS_PER_TURN = 2000;

export function nextTurn(clock: Clock): Promise<void> {
  return new Promise((resolve) => clock.defer(resolve));
}

/** The items under a prefix, a turn's worth at a time. */
export async function* scan({ metadata, clock }: AdminCall, prefix: string): AsyncGenerator<readonly Item[]> {
  let afterKey = prefix;
  for (;;) {
    const { items } = await metadata.list(prefix, { afterKey, limit: KEYS_PER_TURN });
    yield items;
    const last = items[KEYS_PER_TURN - 1];
    if (!last) return;
    afterKey = last.key;
    await nextTurn(clock);
  }
}
