import type { MetadataContext, Mirror, Stored } from '@geminga/metadata';
import { Pauses, type Subscription } from '@geminga/runtime';
import type { BrokerRecord } from './records.ts';

const RETRY_MS = 200;

/**
 * Keeps a connection to a broker. Calls `onGone` once if, having reached that incarnation, it is later refused
 * or meets another. A timeout proves nothing, and neither does an address that never worked from here.
 */
export type WatchPeer = (peer: BrokerRecord, onGone: () => void) => Subscription;

/** Ends the lease of a broker whose process has died, so that its bundles need not wait for it to expire. */
export class PeerWatch {
  /** By lease id. */
  private readonly watches = new Map<string, Subscription>();
  private readonly pauses: Pauses;
  private readonly subscription: Subscription;

  constructor(
    private readonly ownId: string,
    brokers: Mirror<BrokerRecord>,
    private readonly watchPeer: WatchPeer,
    private readonly context: MetadataContext,
  ) {
    this.pauses = new Pauses(context.clock);
    this.subscription = brokers.changed.subscribe((brokerId, now, before) => {
      if (before?.leaseId !== undefined && before.leaseId !== now?.leaseId) this.forget(before.leaseId);
      if (now) this.watch(brokerId, now);
    });
    for (const [brokerId, broker] of brokers.records) this.watch(brokerId, broker);
  }

  close(): void {
    this.pauses.stop();
    this.subscription.cancel();
    for (const leaseId of this.watches.keys()) this.forget(leaseId);
  }

  private watch(brokerId: string, { value, leaseId }: Stored<BrokerRecord>): void {
    if (brokerId === this.ownId || leaseId === undefined || this.watches.has(leaseId)) return;
    this.watches.set(
      leaseId,
      this.watchPeer(value, () => void this.revoke(brokerId, leaseId)),
    );
  }

  private forget(leaseId: string): void {
    this.watches.get(leaseId)?.cancel();
    this.watches.delete(leaseId);
  }

  /** Only the lease that was observed: a successor at the same address has another. */
  private async revoke(brokerId: string, leaseId: string): Promise<void> {
    const { metadata, logger } = this.context;
    logger.warn({ broker: brokerId }, 'a broker has gone; ending its lease');
    do {
      try {
        await metadata.revokeLease(leaseId);
        return;
      } catch (err) {
        logger.debug({ err, broker: brokerId }, 'cannot end the lease yet');
        await this.pauses.wait(RETRY_MS);
      }
    } while (this.watches.has(leaseId));
  }
}
