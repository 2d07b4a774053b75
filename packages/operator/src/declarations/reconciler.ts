import { GemingaError } from '@geminga/protocol';
import type { Random } from '@geminga/runtime';
import { type Admin, type Admins, makeChange } from '../admin.ts';
import type { KubeApi } from '../kube/api.ts';
import { isDeleted, keyOf } from '../kube/objects.ts';
import type { Next } from '../kube/work-queue.ts';
import { conditionOf, progressing, ready, type Reporter, stalled, type Verdict } from '../reporter.ts';
import type { Cluster, Declaration } from '../resources/index.ts';
import { deleteDeclared, isAbsence, planAgainst } from './calls.ts';
import { fullNameOf, type Peers, type Standing, standingOf } from './standing.ts';

/** Only a resource whose data is to go has it, so that no other needs the operator in order to be deleted. */
const FINALIZER = 'geminga.dev/delete-data';

export interface DeclarationContext {
  readonly api: KubeApi;
  readonly admins: Pick<Admins, 'any'>;
  readonly reporter: Reporter;
  readonly random: Random;
  readonly resyncMs: number;
}

export interface Surroundings extends Peers {
  manages(namespace: string): boolean;
  /** The Namespaces of a Tenant or the Topics of a Namespace, for any cluster. */
  inside(parent: Declaration): readonly Declaration[];
}

/** Makes a cluster hold what a Tenant, Namespace or Topic declares. */
export class DeclarationReconciler {
  constructor(
    private readonly context: DeclarationContext,
    private readonly around: Surroundings,
  ) {}

  async reconcile(resource: Declaration): Promise<Next> {
    const standing = standingOf(resource, this.around);
    const { cluster } = standing;
    // Another operator runs that cluster.
    if (cluster && !this.around.manages(cluster.metadata.namespace)) return 'never';
    if (isDeleted(resource)) return this.finalize(resource, standing);
    if (standing.kind === 'denied') {
      await this.report(await this.setFinalizer(resource, false), standing.verdict, undefined);
      return 'never';
    }
    if (standing.kind === 'holds') return this.converge(resource, standing.cluster);
    await this.report(resource, standing.verdict, resource.status?.cluster);
    return 'never';
  }

  private async converge(given: Declaration, cluster: Cluster): Promise<Next> {
    const { reporter, random, resyncMs } = this.context;
    let resource = given.spec.deletionPolicy === 'Retain' ? await this.setFinalizer(given, false) : given;
    let verdict: Verdict;
    try {
      const admin = this.adminOf(cluster);
      for (;;) {
        const plan = await planAgainst(admin, resource);
        if ('state' in plan) {
          verdict = plan;
          break;
        }
        // Not before: what cannot be made to fit the spec may be someone else's, under a mistaken name.
        resource = await this.setFinalizer(resource, resource.spec.deletionPolicy === 'Delete');
        for (const change of plan) {
          await makeChange(admin, change);
          await reporter.event(resource, change.reason, change.message);
        }
        // A round splits each bundle at most once.
        if (plan.at(-1)?.method === 'splitBundle') continue;
        verdict = ready(`${fullNameOf(resource)} is as specified`);
        break;
      }
    } catch (error) {
      verdict = verdictOnError(resource, error);
      // An outage is the Cluster's to report, and not that of each of thousands of topics.
      if (verdict.reason === 'ClusterUnavailable' && isReadyAsSpecified(resource)) return 'back off';
    }
    await this.report(resource, verdict, keyOf(cluster));
    return verdict.state === 'ready' ? { afterMs: resyncMs * (0.75 + random.next() / 2) } : 'back off';
  }

  private async finalize(resource: Declaration, standing: Standing): Promise<Next> {
    const { reporter } = this.context;
    if (!resource.metadata.finalizers?.includes(FINALIZER)) return 'never';
    const name = fullNameOf(resource);
    if (resource.spec.deletionPolicy === 'Delete') {
      const { cluster } = standing;
      // Its Tenant may have been deleted a moment before it.
      const holds =
        standing.kind === 'holds' ||
        (standing.kind === 'undecided' && resource.status?.cluster !== undefined);
      if (cluster && holds) {
        const obstacle = await this.deleteData(resource, cluster).catch((error: unknown) =>
          verdictOnError(resource, error),
        );
        if (obstacle) {
          await this.report(
            resource,
            { ...obstacle, message: `${name} is not deleted yet: ${obstacle.message}` },
            keyOf(cluster),
          );
          return 'back off';
        }
        await reporter.event(resource, 'Deleted', `deleted ${name}`);
      } else if (standing.kind !== 'holds') {
        await reporter.event(
          resource,
          'DataKept',
          `${name} is not deleted: ${standing.verdict.message}`,
          'Warning',
        );
      }
    }
    await this.setFinalizer(resource, false);
    return 'never';
  }

  /** Resolves with what is in the way, if anything is. */
  private async deleteData(resource: Declaration, cluster: Cluster): Promise<Verdict | undefined> {
    const child = this.around.inside(resource).find(({ status }) => status?.cluster === keyOf(cluster));
    if (child) return progressing('StillDeclared', `the ${child.kind} ${keyOf(child)} is in it`);
    const current = await this.context.api.get(resource);
    if (current?.metadata.resourceVersion !== resource.metadata.resourceVersion)
      return progressing('Changed', 'the resource has changed');
    await deleteDeclared(this.adminOf(cluster), resource);
    return undefined;
  }

  private adminOf(cluster: Cluster): Admin {
    const available = conditionOf(cluster, 'Available');
    const admin = available?.status === 'True' ? this.context.admins.any(keyOf(cluster)) : undefined;
    if (admin) return admin;
    throw new GemingaError('Unavailable', `the Cluster ${keyOf(cluster)} is not available`);
  }

  private async setFinalizer(resource: Declaration, isWanted: boolean): Promise<Declaration> {
    const { finalizers = [] } = resource.metadata;
    if (finalizers.includes(FINALIZER) === isWanted) return resource;
    const changed = isWanted ? [...finalizers, FINALIZER] : finalizers.filter((each) => each !== FINALIZER);
    return this.context.api.patch(resource, { metadata: { finalizers: changed } });
  }

  private report(resource: Declaration, verdict: Verdict, cluster: string | undefined): Promise<void> {
    return this.context.reporter.status(resource, verdict, { name: fullNameOf(resource), cluster });
  }
}

function verdictOnError({ kind }: Declaration, error: unknown): Verdict {
  if (!(error instanceof GemingaError)) throw error;
  // The client closes when its broker's pod goes.
  if (error.retryable || error.code === 'Closed') return progressing('ClusterUnavailable', error.message);
  if (isAbsence(error))
    return progressing(kind === 'Topic' ? 'NamespaceNotFound' : 'TenantNotFound', error.message);
  // Someone has created it meanwhile, which the next look will show.
  return error.code === 'AlreadyExists'
    ? progressing('Changed', error.message)
    : stalled('Refused', error.message);
}

function isReadyAsSpecified(resource: Declaration): boolean {
  const condition = conditionOf(resource, 'Ready');
  return condition?.status === 'True' && condition.observedGeneration === resource.metadata.generation;
}
