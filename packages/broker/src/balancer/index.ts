import type { MetadataContext } from '@geminga/metadata';
import { rangesOf } from '@geminga/protocol';
import { CoalescedTask, every, type Random, type Service } from '@geminga/runtime';
import type { ClusterView } from '../cluster/view.ts';
import type { OwnedBundle } from '../ownership/owned-bundle.ts';
import { bundleIdOf } from '../ownership/records.ts';
import { assignBundle } from '../ownership/transfers.ts';

export interface BalancingOptions {
  readonly intervalMs?: number;
}

export interface BalancerContext extends MetadataContext {
  readonly view: ClusterView;
  readonly random: Random;
  readonly balancing: BalancingOptions;
}

export interface LoadReportContext extends MetadataContext {
  readonly brokerId: string;
  readonly leaseId: string;
  readonly balancing: BalancingOptions;
  readonly bundles: () => Iterable<OwnedBundle>;
}

export function startBalancer({ metadata, view, clock, random }: BalancerContext): Service {
  const pass = new CoalescedTask(async () => {
    const brokers = [...view.brokers.records].filter(([, { value }]) => !value.leaving);
    const tries = [...view.namespaces.records].flatMap(([id, namespace]) =>
      rangesOf(namespace.value.boundaries).map(async (range) => {
        const bundleId = bundleIdOf(id, range);
        const broker = brokers[Math.floor(random.next() * brokers.length)];
        if (broker && !view.owners.records.has(bundleId))
          await assignBundle(metadata, bundleId, namespace, ...broker);
      }),
    );
    await Promise.allSettled(tries);
  });
  const subscription = view.moved.subscribe(() => void pass.run());
  const timer = every(clock, 1000, () => void pass.run());
  void pass.run();
  return {
    close() {
      subscription.cancel();
      timer.cancel();
      return pass.idle();
    },
  };
}

export function startLoadReports(_context: LoadReportContext): Service {
  return { close: () => Promise.resolve() };
}
