import { progressing, type Verdict } from '../../reporter.ts';

/** One change, which is safe whether or not another follows. */
export type Step =
  | { readonly kind: 'resize'; readonly size: number }
  | { readonly kind: 'removeSet' | 'removeOffloaders' }
  /** Within the disruption budget, so that it cannot coincide with the draining of a node. */
  | { readonly kind: 'restartPod'; readonly pod: string }
  /** Of a pod that serves nothing, which the budget might hold on to. */
  | { readonly kind: 'replacePod'; readonly pod: string }
  | { readonly kind: 'decommission' | 'recommission'; readonly bookie: string }
  | { readonly kind: 'deleteVolume'; readonly volume: string }
  | { readonly kind: 'growVolume'; readonly volume: string; readonly size: string };

/** Something that is not yet as the spec says, and the step to take for it, if one can be taken now. */
export interface Task extends Verdict {
  readonly step?: Step;
}

export function doing(step: Step, reason: string, message: string): Task {
  return { ...progressing(reason, message), step };
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
