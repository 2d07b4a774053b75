import { isDeepStrictEqual } from 'node:util';
import type { Clock, Logger } from '@geminga/runtime';
import type { KubeApi } from './kube/api.ts';
import { EVENTS, keyOf, type KubeObject } from './kube/objects.ts';
import type { BaseStatus, Condition } from './resources/index.ts';

const MESSAGE_LENGTH_MAX = 1000;

/** How a resource stands. `stalled` means that it will not get there unless someone acts. */
export interface Verdict {
  readonly state: 'ready' | 'progressing' | 'stalled';
  readonly reason: string;
  readonly message: string;
}

export type Finding = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>;

type WithStatus = KubeObject & { readonly status?: BaseStatus };

export const ready = (message: string): Verdict => ({ state: 'ready', reason: 'Reconciled', message });

export const progressing = (reason: string, message: string): Verdict => ({
  state: 'progressing',
  reason,
  message,
});

export const stalled = (reason: string, message: string): Verdict => ({ state: 'stalled', reason, message });

export function conditionOf({ status }: WithStatus, type: string): Condition | undefined {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** Tells users what the operator found, in statuses, and what it did, in Events. */
export class Reporter {
  constructor(
    private readonly api: KubeApi,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  /** Writes nothing if the status says so already. */
  async status<Resource extends WithStatus>(
    resource: Resource,
    { state, reason, message }: Verdict,
    fields: Omit<NonNullable<Resource['status']>, keyof BaseStatus>,
    more: readonly Finding[] = [],
  ): Promise<void> {
    const findings: Finding[] = [
      { type: 'Ready', status: state === 'ready' ? 'True' : 'False', reason, message },
    ];
    if (state === 'stalled') findings.push({ type: 'Stalled', status: 'True', reason, message });
    const observedGeneration = resource.metadata.generation ?? 0;
    const conditions = [...findings, ...more].map((finding): Condition => {
      const before = conditionOf(resource, finding.type);
      const lastTransitionTime = before?.status === finding.status ? before.lastTransitionTime : this.now();
      return { ...finding, message: bounded(finding.message), observedGeneration, lastTransitionTime };
    });
    // Through JSON, which is what drops the undefined fields.
    const status = JSON.parse(JSON.stringify({ ...fields, observedGeneration, conditions })) as object;
    if (isDeepStrictEqual(status, resource.status)) return;
    await this.api.replaceStatus(resource, status);
    if (state === 'stalled' && conditionOf(resource, 'Stalled')?.reason !== reason)
      await this.event(resource, reason, message, 'Warning');
  }

  /** An Event that is lost is not worth repeating the work for, so this never rejects. */
  async event(about: KubeObject, reason: string, message: string, type = 'Normal'): Promise<void> {
    const { apiVersion, kind } = about;
    const { name, namespace, uid } = about.metadata;
    this.logger[type === 'Normal' ? 'info' : 'warn']({ kind, resource: keyOf(about), reason }, message);
    const event = {
      ...EVENTS,
      metadata: { namespace, generateName: `${name.slice(0, 200).replace(/[-.]+$/, '')}-` },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      source: { component: 'geminga-operator' },
      type,
      reason,
      message: bounded(message),
      count: 1,
      firstTimestamp: this.now(),
      lastTimestamp: this.now(),
    };
    await this.api.create(event).catch((error: unknown) => {
      this.logger.warn({ reason: String(error) }, 'could not record an Event');
    });
  }

  private now(): string {
    return new Date(this.clock.now()).toISOString().replace(/\.\d+Z$/, 'Z');
  }
}

function bounded(message: string): string {
  const characters = Array.from(message);
  return characters.length > MESSAGE_LENGTH_MAX
    ? `${characters.slice(0, MESSAGE_LENGTH_MAX).join('')}…`
    : message;
}
