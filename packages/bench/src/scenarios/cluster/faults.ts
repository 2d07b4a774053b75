import { setTimeout as sleep } from 'node:timers/promises';
import { nodeAt, withAdmin } from '../../servers/cluster.ts';
import type { LocalBroker, LocalCluster } from '../../servers/local-cluster.ts';

/** How often a broker renews its 4 s lease. */
const RENEWAL_MS = 1000;

/** One round's cast. The owner has the namespace's only bundle, and the other broker stays up. */
export interface Stage {
  readonly cluster: LocalCluster;
  readonly namespace: string;
  readonly owner: LocalBroker;
  readonly other: LocalBroker;
  /** When the owner was ready, which is about when it took its lease. */
  readonly ownerReadyAtMs: number;
  readonly round: number;
  readonly roundCount: number;
}

export interface Fault {
  readonly name: string;
  readonly gapMsMax?: number;
  readonly ownerLeads: boolean | 'every other round';
  /** The owner is left frozen, and has to be continued. */
  readonly freezes?: true;
  readonly inject: (stage: Stage) => Promise<unknown>;
}

const killOwner: Fault['inject'] = ({ owner }) => owner.kill();

export const FAULTS: readonly Fault[] = [
  {
    name: 'unload',
    gapMsMax: 500,
    ownerLeads: 'every other round',
    inject: ({ namespace, other }) =>
      withAdmin(other, (admin) => admin.unloadNamespace({ namespace, destinationBroker: other.id })),
  },
  {
    name: 'owner stopped',
    ownerLeads: 'every other round',
    async inject({ owner }) {
      if ((await owner.stop()) !== 0) throw new Error(`${owner.name} did not stop cleanly`);
    },
  },
  { name: 'owner killed', gapMsMax: 2000, ownerLeads: false, inject: killOwner },
  { name: 'owner and leader killed', gapMsMax: 2000, ownerLeads: true, inject: killOwner },
  {
    name: 'owner frozen',
    gapMsMax: 6000,
    ownerLeads: 'every other round',
    freezes: true,
    async inject({ owner, ownerReadyAtMs, round, roundCount }) {
      // The sooner after a renewal, the longer the lease has left. The rounds divide that time evenly.
      const phase = (performance.now() - ownerReadyAtMs) / RENEWAL_MS;
      await sleep(((round / roundCount + 1 - (phase % 1)) % 1) * RENEWAL_MS);
      owner.pause();
    },
  },
  {
    name: 'bookie killed',
    gapMsMax: 200,
    ownerLeads: 'every other round',
    inject: ({ cluster, round }) => nodeAt(cluster.bookies, round).kill(),
  },
];
