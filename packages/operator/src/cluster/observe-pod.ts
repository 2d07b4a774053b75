import { isDeleted, isPodReady, type Pod, type StatefulSet } from '../kube/objects.ts';
import type { SeenPod } from './seen.ts';

const STARTING = ['ContainerCreating', 'PodInitializing'];

export function observePod(pod: Pod, set: StatefulSet | undefined, nowMs: number): SeenPod {
  const { conditions = [], containerStatuses = [] } = pod.status ?? {};
  // A sidecar may have been injected.
  const container = containerStatuses.find(({ ready }) => !ready);
  const readySince = conditions.find(({ type }) => type === 'Ready')?.lastTransitionTime;
  const state = stateOf(
    pod,
    containerStatuses.length > 0 && (!container || container.state?.running !== undefined),
  );

  const ended = container?.state?.terminated ?? container?.lastState?.terminated;
  const { reason = 'ContainerCreating', message } = container?.state?.waiting ?? {};
  const lastWords = ended?.message?.trim().split('\n').at(-1);
  const failure =
    !STARTING.includes(reason) && reason !== 'CrashLoopBackOff'
      ? `${reason}${message ? `: ${message}` : ''}`
      : ended && `it exited with ${ended.exitCode}: ${lastWords ?? ended.reason ?? 'no reason was given'}`;
  const unscheduled = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  return {
    state,
    readyForMs: state === 'ready' ? nowMs - new Date(readySince ?? nowMs).getTime() : 0,
    isOutdated: isOutdated(pod, set),
    trouble: failure ?? unscheduled?.message,
    isFailing: failure !== undefined && state !== 'terminating',
  };
}

export function isOutdated({ metadata }: Pod, set: StatefulSet | undefined): boolean {
  return metadata.labels?.['controller-revision-hash'] !== set?.status?.updateRevision;
}

function stateOf(pod: Pod, isRunning: boolean): SeenPod['state'] {
  if (isDeleted(pod)) return 'terminating';
  if (isPodReady(pod)) return 'ready';
  return isRunning ? 'unready' : 'down';
}
