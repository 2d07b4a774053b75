import type { KubeApi } from '../kube/api.ts';
import type { Reporter } from '../reporter.ts';
import type { Pool } from '../resources/index.ts';
import type { Ages } from './ages.ts';
import { setNameOf } from './names.ts';
import { advise } from './plan/autoscale.ts';
import type { SeenCluster } from './seen.ts';

/** The `declaredReplicas` that was last copied. It is written in one patch with the copy. */
const COPIED = 'geminga.dev/declared-replicas';

/** The two occasions on which the operator itself sets a pool's replicas. Each resolves with whether it did. */
export class Scaler {
  constructor(
    private readonly api: KubeApi,
    private readonly reporter: Reporter,
    private readonly ages: Ages,
  ) {}

  async followDeclared(pool: Pool): Promise<boolean> {
    const { declaredReplicas } = pool.spec;
    const declared = declaredReplicas?.toString();
    if (declared === pool.metadata.annotations?.[COPIED]) return false;
    const metadata = { annotations: { [COPIED]: declared ?? null } };
    await this.api.patch(pool, { metadata, spec: { replicas: declaredReplicas } });
    return true;
  }

  async autoscale(pool: Pool, cluster: SeenCluster): Promise<boolean> {
    const seen = cluster.pools.find(({ name }) => name === setNameOf(pool));
    const advice = seen && advise(seen, cluster);
    const { replicas } = pool.spec;
    const direction = Math.sign((advice?.replicas ?? replicas) - replicas);
    const standingMs = this.ages.msOf(setNameOf(pool), `${replicas} ${direction}`);
    if (!advice || standingMs < advice.settlingMs) return false;
    await this.api.patch(pool, { spec: { replicas: advice.replicas } });
    await this.reporter.event(
      pool,
      'Autoscaled',
      `going from ${replicas} to ${advice.replicas}, because ${advice.why}`,
    );
    return true;
  }
}
