import type { V1ContainerStatus } from '@kubernetes/client-node';
import { isDeleted, isPodReady, type Pod, type StatefulSet } from '../kube/objects.ts';
import type { SeenPod } from './seen.ts';

const NOT_A_CAUSE = ['ContainerCreating', 'PodInitializing', 'CrashLoopBackOff'];

export function observePod(pod: Pod, set: StatefulSet | undefined, nowMs: number): SeenPod {
  const { conditions = [], containerStatuses = [] } = pod.status ?? {};
  // A sidecar may have been injected.
  const container = containerStatuses.find(({ ready }) => !ready);
  const isRunning = container ? container.state?.running !== undefined : containerStatuses.length > 0;
  const state = stateOf(pod, isRunning);
  const readySince = conditions.find(({ type }) => type === 'Ready')?.lastTransitionTime;
  const unscheduled = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const failure = container && failureOf(container);
  // What is about to be replaced needs nobody's attention.
  const isStaying = state !== 'terminating' && set !== undefined && isCurrent(set) && !isOutdated(pod, set);
  return {
    state,
    readyForMs: state === 'ready' ? nowMs - new Date(readySince ?? nowMs).getTime() : 0,
    isOutdated: isOutdated(pod, set),
    trouble: failure?.message ?? unscheduled?.message,
    isFailing: isStaying && failure?.isLasting === true,
  };
}

export function isOutdated({ metadata }: Pod, set: StatefulSet | undefined): boolean {
  return metadata.labels?.['controller-revision-hash'] !== set?.status?.updateRevision;
}

export function isCurrent({ metadata, status }: StatefulSet): boolean {
  return status?.observedGeneration === metadata.generation;
}

function failureOf({
  state,
  lastState,
}: V1ContainerStatus): { message: string; isLasting: boolean } | undefined {
  const { reason, message } = state?.waiting ?? {};
  if (reason !== undefined && !NOT_A_CAUSE.includes(reason))
    return { message: message === undefined ? reason : `${reason}: ${message}`, isLasting: true };
  const ended = state?.terminated ?? lastState?.terminated;
  if (!ended) return undefined;
  const lastWords = ended.message?.trim().split('\n').at(-1) ?? ended.reason ?? 'no reason was given';
  // One crash is no reason to fail an upgrade.
  const hasEndedTwice = state?.terminated !== undefined && lastState?.terminated !== undefined;
  return {
    message: `it exited with ${ended.exitCode}: ${lastWords}`,
    isLasting: hasEndedTwice || reason === 'CrashLoopBackOff',
  };
}

function stateOf(pod: Pod, isRunning: boolean): SeenPod['state'] {
  if (isDeleted(pod)) return 'terminating';
  if (isPodReady(pod)) return 'ready';
  return isRunning ? 'unready' : 'down';
}
