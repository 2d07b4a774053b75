import type { MetadataStore } from '@geminga/metadata';
import { hasRange } from '@geminga/protocol';
import { namespaceRecords } from '../cluster/records.ts';
import type { ClusterView } from '../cluster/view.ts';
import { type Handover, parseBundleId } from '../ownership/records.ts';
import { assignBundle, releaseBundle, requestHandover, splitUnowned } from '../ownership/transfers.ts';

/** One thing that a plan wants done to one bundle. */
export type Step = { readonly bundleId: string } & (
  | { readonly kind: 'assign'; readonly to: string }
  | { readonly kind: 'hand-over'; readonly handover: Handover; readonly reason: Reason }
  | { readonly kind: 'split-unowned'; readonly cuts: readonly number[] }
  /** Its handover is overdue. */
  | { readonly kind: 'force' }
  /** It has an owner, and seems not to exist. */
  | { readonly kind: 'discard' }
);

export type Reason = 'isolation' | 'load' | 'count' | 'traffic' | 'topics';

/** Call it in the turn that planned the step, so that it compares the records which the plan saw. */
export async function applyStep(metadata: MetadataStore, view: ClusterView, step: Step): Promise<boolean> {
  const { bundleId } = step;
  const { namespaceId, range } = parseBundleId(bundleId);
  const namespace = view.namespaces.records.get(namespaceId);
  const owner = view.owners.records.get(bundleId);
  switch (step.kind) {
    case 'assign': {
      const broker = view.brokers.records.get(step.to);
      return !!namespace && !!broker && assignBundle(metadata, bundleId, namespace, step.to, broker);
    }
    case 'hand-over':
      return !!owner && requestHandover(metadata, bundleId, owner, step.handover);
    case 'split-unowned':
      return !!namespace && splitUnowned(metadata, bundleId, namespace, step.cuts);
    case 'force':
      return !!owner && releaseBundle(metadata, bundleId, owner);
    case 'discard': {
      // The mirror of the owners may only be ahead of that of the namespaces.
      const current = await namespaceRecords.get(metadata, namespaceId);
      const exists = current !== undefined && hasRange(current.value.boundaries, range);
      return !exists && !!owner && releaseBundle(metadata, bundleId, owner);
    }
  }
}
