import { Pauses, type Service } from '@geminga/runtime';
import type { MetadataContext } from './mirror.ts';
import type { Lease } from './store.ts';

const RETRY_MS = 250;

/**
 * Keeps a process a member of the cluster. `begin` puts keys on a lease and starts what depends on them. When
 * the lease is lost, that is closed, and everything begins again on a new one.
 */
export class LeaseHolder {
  private readonly pauses: Pauses;
  private running: Promise<void> = Promise.resolve();
  /** The last lease that was granted, until it is known to have ended. */
  private lease: Lease | undefined;
  private interrupt: () => void = () => undefined;

  private constructor(
    private readonly context: MetadataContext,
    private readonly ttlSeconds: number,
    private readonly begin: (lease: Lease) => Promise<Service>,
  ) {
    this.pauses = new Pauses(context.clock);
  }

  /** Rejects if the first attempt fails. Later ones are repeated until they succeed. */
  static async start(
    context: MetadataContext,
    ttlSeconds: number,
    begin: (lease: Lease) => Promise<Service>,
  ): Promise<LeaseHolder> {
    const holder = new LeaseHolder(context, ttlSeconds, begin);
    try {
      holder.running = holder.hold(await holder.join());
    } catch (error) {
      await holder.close();
      throw error;
    }
    return holder;
  }

  /** Closes what `begin` started, and then ends the lease, so that nobody waits for it to expire. */
  async close(): Promise<void> {
    this.pauses.stop();
    this.interrupt();
    await this.running;
    await this.revoke().catch((err: unknown) => {
      this.context.logger.warn({ err }, 'the lease could not be revoked, and is left to expire');
    });
  }

  private async hold(first: Service): Promise<void> {
    for (let service: Service | undefined = first; service; service = await this.rejoin()) {
      await new Promise<void>((resolve) => {
        this.interrupt = resolve;
        void this.lease?.lost.then(resolve);
        if (this.pauses.isStopped()) resolve();
      });
      if (!this.pauses.isStopped()) this.context.logger.warn({}, 'the lease is lost; joining again');
      await service.close().catch((err: unknown) => {
        this.context.logger.warn({ err }, 'what depended on the lease did not close cleanly');
      });
    }
  }

  private async rejoin(): Promise<Service | undefined> {
    for (let attempt = 0; !this.pauses.isStopped(); attempt++) {
      try {
        const service = await this.join();
        this.context.logger.info({}, 'joined again');
        return service;
      } catch (err) {
        this.context.logger[attempt === 0 ? 'warn' : 'debug']({ err }, 'cannot join yet; will keep trying');
        await this.pauses.wait(RETRY_MS);
      }
    }
    return undefined;
  }

  private async join(): Promise<Service> {
    // A lease that we gave up on can be alive in the store, holding keys that nobody serves.
    await this.revoke();
    this.lease = await this.context.metadata.grantLease(this.ttlSeconds);
    return this.begin(this.lease);
  }

  private async revoke(): Promise<void> {
    if (this.lease) await this.context.metadata.revokeLease(this.lease.id);
    this.lease = undefined;
  }
}
