import type { Subscription } from '@geminga/runtime';
import type { ClusterView } from '../cluster/view.ts';
import type { Self } from '../ownership/locator.ts';
import { pieceOf } from './records.ts';

/** Tells each loaded partition when its table has got further with it. */
export function applyProgressLive(view: ClusterView, self: Self): Subscription {
  return view.tables.changed.subscribe((_, now, before) => {
    for (const [partition, position] of now?.value.positions?.entries() ?? []) {
      const isSame =
        position === before?.value.positions?.[partition] &&
        now?.value.upserted?.[partition] === before.value.upserted?.[partition];
      if (!now || isSame) continue;
      const piece = pieceOf(now.value.place, partition);
      self.bundles
        ?.get(view.bundleOf(piece) ?? '')
        ?.topics.wake(piece)
        ?.tableChanged();
    }
  });
}
