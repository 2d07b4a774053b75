import { GemingaError } from '@geminga/protocol';
import type { Admin } from '../admin.ts';
import { ApiError, hasStatus, type KubeApi } from '../kube/api.ts';
import type { KubeObject } from '../kube/objects.ts';
import { progressing, stalled, type Verdict } from '../reporter.ts';
import { isRefusal } from './applier.ts';
import type { Inventory } from './inventory.ts';
import type { Step } from './plan/step.ts';

export interface StepContext {
  readonly api: KubeApi;
  readonly admin: Admin | undefined;
  /** What the step was planned from. */
  readonly inventory: Inventory;
  /** Of the StatefulSet or the Deployment that it was planned for. */
  readonly setName: string;
}

export async function takeStep(
  step: Step,
  { api, admin, inventory, setName }: StepContext,
): Promise<unknown> {
  const { sets, deployments, pods, claims } = inventory;
  switch (step.kind) {
    case 'resize':
      return api.patch(named(sets, setName), { spec: { replicas: step.size } });
    case 'removeSet':
      return api.delete(named(sets, setName));
    case 'removeOffloaders':
      return api.delete(named(deployments, setName));
    case 'restartPod':
      return api.evict(named(pods, step.pod));
    case 'replacePod':
      return api.delete(named(pods, step.pod));
    case 'deleteVolume':
      return api.delete(named(claims, step.volume));
    case 'growVolume':
      return api.patch(named(claims, step.volume), {
        spec: { resources: { requests: { storage: step.size } } },
      });
    case 'decommission':
    case 'recommission':
      if (!admin) throw new GemingaError('Unavailable', 'no broker is ready');
      return admin[`${step.kind}Bookie`]({ bookie: step.bookie });
  }
}

/** What a step's failure means for the status. It throws if the step may have been taken after all. */
export function verdictOnFailure(
  { reason, message }: Pick<Verdict, 'reason' | 'message'>,
  error: unknown,
): Verdict {
  if (hasStatus(error, 429))
    return progressing(reason, `${message} has to wait: ${(error as ApiError).message}`);
  if (
    isRefusal(error) ||
    (error instanceof GemingaError && ['NotAllowed', 'InvalidArgument'].includes(error.code))
  )
    return stalled('Refused', `${message} was refused: ${error.message}`);
  throw error;
}

function named<Object extends KubeObject>(objects: readonly Object[], name: string): Object {
  const found = objects.find(({ metadata }) => metadata.name === name);
  if (!found) throw new ApiError(404, `${name} is gone`);
  return found;
}
