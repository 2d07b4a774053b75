import type { Subscription } from '@geminga/runtime';
import { watchPolicies } from '../cluster/policy-changes.ts';
import type { ClusterView } from '../cluster/view.ts';
import type { Self } from './locator.ts';

/** Tells the loaded topics that a change of policy concerns, and no others. */
export function applyPoliciesLive(view: ClusterView, self: Self): Subscription {
  const tellBundles = (idPrefix: string): void => {
    for (const [id, { topics }] of self.bundles ?? []) {
      if (id.startsWith(idPrefix)) for (const topic of topics.all()) topic.policiesChanged();
    }
  };
  return watchPolicies(view, {
    cluster: () => tellBundles(''),
    namespace: (id) => tellBundles(`${id}/`),
    topic(pieces) {
      for (const piece of pieces)
        self.bundles
          ?.get(view.bundleOf(piece) ?? '')
          ?.topics.wake(piece)
          ?.policiesChanged();
    },
  });
}
