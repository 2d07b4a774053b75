import type { Clock } from './clock.ts';

const VISITS_PER_TURN = 2000;

/** Goes through a long list without holding up the event loop. Each visit should take about a microsecond. */
export async function visitInTurns<Item>(
  clock: Clock,
  items: Iterable<Item>,
  visit: (item: Item) => void,
): Promise<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % VISITS_PER_TURN === 0) await new Promise<void>((resolve) => clock.defer(resolve));
  }
}
