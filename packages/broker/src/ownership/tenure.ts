import type { Stored } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { allFinished, Pauses, type Subscription } from '@geminga/runtime';
import pLimit from 'p-limit';
import type { ClusterView } from '../cluster/view.ts';
import { type BundleContext, OwnedBundle } from './owned-bundle.ts';
import { type OwnerRecord, ownerRecords } from './records.ts';
import { releaseBundle, requestHandover } from './transfers.ts';

const RETRY_MS = 200;
/** Few enough that each bundle is soon served again, and enough that a broker leaves quickly. */
const HANDOVERS_AT_ONCE = 4;

/** The bundles whose keys are on one lease. It follows those keys, and carries out the handovers they ask for. */
export class Tenure {
  private readonly owned = new Map<string, OwnedBundle>();
  private readonly releases = new WeakMap<OwnedBundle, Promise<void>>();
  private readonly pauses: Pauses;
  private readonly subscription: Subscription;

  constructor(
    private readonly leaseId: string,
    private readonly view: ClusterView,
    private readonly context: BundleContext,
  ) {
    this.pauses = new Pauses(context.topics.clock);
    this.subscription = view.owners.changed.subscribe((bundleId, owner) => this.follow(bundleId, owner));
    for (const [bundleId, owner] of view.owners.records) this.follow(bundleId, owner);
  }

  get bundles(): ReadonlyMap<string, OwnedBundle> {
    return this.owned;
  }

  /** Gives every bundle up, so that the leader places it elsewhere. Stops early if metadata cannot be reached. */
  async handOverAll(): Promise<void> {
    const { metadata } = this.context.topics;
    const limit = pLimit(HANDOVERS_AT_ONCE);
    const handOver = async (bundle: OwnedBundle): Promise<void> => {
      const owner = await this.currentOwner(bundle);
      // This tells lookups at other brokers to wait.
      if (owner) await requestHandover(metadata, bundle.id, owner, {});
      await this.release(bundle);
    };
    const bundles = [...this.owned.values()];
    await Promise.all(bundles.map((bundle) => limit(handOver, bundle))).finally(() => limit.clearQueue());
  }

  /** Closes every topic, and leaves the keys to go with the lease. */
  async closeAll(reason: GemingaError): Promise<void> {
    const closings = [...this.owned.values()].map((bundle) =>
      // A handover that is under way reports its own failure.
      bundle.endReason ? bundle.close(reason).catch(() => undefined) : bundle.close(reason),
    );
    await allFinished(closings);
  }

  /** The lease can no longer be counted on. */
  close(): void {
    this.pauses.stop();
    this.subscription.cancel();
    for (const bundle of this.owned.values()) this.drop(bundle);
  }

  private follow(bundleId: string, owner: Stored<OwnerRecord> | undefined): void {
    const ours = owner?.leaseId === this.leaseId ? owner : undefined;
    const held = this.owned.get(bundleId);
    if (held && held.createRevision !== ours?.createRevision) this.drop(held);
    if (!ours) return;

    const bundle = this.owned.get(bundleId) ?? new OwnedBundle(bundleId, ours.createRevision, this.context);
    if (bundle !== held) this.context.counts.bundlesAcquired++;
    this.owned.set(bundleId, bundle);
    if (ours.value.handover) void this.release(bundle);
    // Lookups heard of the key before there was a bundle to give them.
    else this.view.moved.emit();
  }

  private drop(bundle: OwnedBundle): void {
    // A namespace that is deleted takes its bundles with it, and they are empty by then.
    if (!bundle.endReason && bundle.topics.size > 0)
      this.context.topics.logger.warn({ bundle: bundle.id }, 'a bundle was lost');
    this.owned.delete(bundle.id);
    this.context.counts.bundlesReleased++;
    bundle.abort(beingUnloaded(bundle));
  }

  private release(bundle: OwnedBundle): Promise<void> {
    const release = this.releases.get(bundle) ?? this.closeAndRelease(bundle);
    this.releases.set(bundle, release);
    return release;
  }

  /** Never fails: whatever happens to the topics, the ownership moves. */
  private async closeAndRelease(bundle: OwnedBundle): Promise<void> {
    const { metadata } = this.context.topics;
    const logger = this.context.topics.logger.child({ bundle: bundle.id });
    logger.debug({ topics: bundle.topics.size }, 'handing a bundle over');
    await bundle.close(beingUnloaded(bundle)).catch((err: unknown) => {
      logger.warn({ err }, 'a bundle did not close cleanly; its next owner will recover it');
    });
    while (!this.pauses.isStopped()) {
      try {
        const owner = await this.currentOwner(bundle);
        if (!owner || (await releaseBundle(metadata, bundle.id, owner))) return;
      } catch (err) {
        logger.debug({ err }, 'cannot release a bundle yet');
        await this.pauses.wait(RETRY_MS);
      }
    }
  }

  private async currentOwner(bundle: OwnedBundle): Promise<Stored<OwnerRecord> | undefined> {
    const owner = await ownerRecords.get(this.context.topics.metadata, bundle.id);
    return owner?.createRevision === bundle.createRevision ? owner : undefined;
  }
}

/** On these words, Pulsar's C++ client keeps its connection. */
function beingUnloaded({ id }: OwnedBundle): GemingaError {
  return new GemingaError('NotOwner', `bundle ${id} is being unloaded`);
}
