import { GemingaError } from '@geminga/protocol';
import pLimit, { type LimitFunction } from 'p-limit';

const WAITING_MAX = { ofTenant: 32, inAll: 256 };

/** Runs a few tasks at a time. A tenant has only some of the places, so its slow tasks leave the others theirs. */
export class TenantTurns {
  private readonly inAll: LimitFunction;
  private readonly tenants = new Map<string, { readonly limit: LimitFunction; count: number }>();
  private count = 0;

  constructor(
    private readonly what: string,
    private readonly atOnce: { readonly ofTenant: number; readonly inAll: number },
  ) {
    this.inAll = pLimit(atOnce.inAll);
  }

  async run<T>(tenant: string, task: () => Promise<T>): Promise<T> {
    const own = this.tenants.get(tenant) ?? { limit: pLimit(this.atOnce.ofTenant), count: 0 };
    if (own.count >= WAITING_MAX.ofTenant || this.count >= WAITING_MAX.inAll) {
      throw new GemingaError('QueueFull', `too many calls are waiting to ${this.what}; try again shortly`);
    }
    this.tenants.set(tenant, own);
    own.count++;
    this.count++;
    try {
      return await own.limit(() => this.inAll(task));
    } finally {
      this.count--;
      if (--own.count === 0) this.tenants.delete(tenant);
    }
  }
}
