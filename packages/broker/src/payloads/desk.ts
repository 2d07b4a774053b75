import type { Broker } from '../broker.ts';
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
  const desk = desks.get(broker) ?? openDesk(broker.options.decodesInThread === true);
  desks.set(broker, desk);
  return desk;
}

async function openDesk(inThread: boolean): Promise<PayloadDesk> {
  return {
    jobs: inThread ? new (await import('./thread.ts')).ThreadJobs() : (await import('./jobs.ts')).LOCAL_JOBS,
    opening: new TenantTurns('read or encode messages', { ofTenant: 1, inAll: 4 }),
    publishing: new TenantTurns('publish a message', { ofTenant: 8, inAll: 64 }),
  };
}
