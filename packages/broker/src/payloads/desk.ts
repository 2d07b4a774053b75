import type { Broker, BrokerOptions } from '../broker.ts';
import type { PayloadJobs } from './api.ts';
import { TenantTurns } from './tenant-turns.ts';

/** What one broker's calls to browse and to publish share. */
export interface PayloadDesk {
  readonly jobs: PayloadJobs;
  /** Whoever has a job, or the entries for one, holds a turn. */
  readonly opening: TenantTurns;
  readonly publishing: TenantTurns;
}

const desks = new WeakMap<Broker, Promise<PayloadDesk>>();

/** Made on first use. */
export function payloadDeskOf(broker: Broker): Promise<PayloadDesk> {
  const desk = desks.get(broker) ?? openDesk(broker.options);
  desks.set(broker, desk);
  return desk;
}

async function openDesk({ decodesInThread, clock }: BrokerOptions): Promise<PayloadDesk> {
  return {
    jobs: decodesInThread
      ? new (await import('./thread.ts')).ThreadJobs(clock)
      : (await import('./jobs.ts')).LOCAL_JOBS,
    opening: new TenantTurns('read or encode messages', { ofTenant: 1, inAll: 4 }),
    publishing: new TenantTurns('publish a message', { ofTenant: 8, inAll: 64 }),
  };
}
