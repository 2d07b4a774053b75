import { type Clock, type Logger, Pauses, type Timer } from '@geminga/runtime';
import { isOvertaken, type KubeApi } from './api.ts';
import type { KubeObject } from './objects.ts';

const LEASE = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
const CHALLENGE = 'geminga.dev/challenger';

interface Lease extends KubeObject {
  readonly spec?: { readonly holderIdentity?: string; readonly leaseDurationSeconds?: number };
}

export interface ElectionOptions {
  readonly api: KubeApi;
  readonly namespace: string;
  readonly name: string;
  /** No other running process has it. One that restarts with the same resumes at once. */
  readonly identity: string;
  readonly leaseSeconds: number;
  readonly onElected: () => void;
  /** It may be replaced at any moment, so the process must end. */
  readonly onLost: (error: Error) => void;
  readonly clock: Clock;
  readonly logger: Logger;
}

/**
 * Elects a leader through a Lease that is renewed only on demand, so that a lone operator writes nothing.
 * A candidate marks the Lease with a challenge, and takes it if the mark stays for the lease's duration. The
 * leader reads the Lease and removes any mark. Having seen none, it leads for two thirds of that duration.
 */
export class Election {
  private readonly pauses: Pauses;
  private readonly finished: Promise<void>;
  private deadline: Timer | undefined;
  private challenged: { readonly resourceVersion: string; readonly sinceMs: number } | undefined;

  constructor(private readonly options: ElectionOptions) {
    this.pauses = new Pauses(options.clock);
    this.finished = this.campaign();
  }

  /** Call it once the leader's work has stopped. The next one need not wait. */
  async close(): Promise<void> {
    this.pauses.stop();
    await this.finished;
    this.deadline?.cancel();
    // If this fails, the next one only has to wait.
    await this.release().catch((error: unknown) => {
      this.options.logger.warn({ reason: String(error) }, 'could not give up the Lease');
    });
  }

  private async release(): Promise<void> {
    const lease = await this.read();
    if (lease?.spec?.holderIdentity !== this.options.identity) return;
    await this.options.api.patch(lease, { spec: { holderIdentity: null } }).catch((error: unknown) => {
      if (!isOvertaken(error)) throw error;
      return this.release();
    });
  }

  private async campaign(): Promise<void> {
    const { leaseSeconds, clock, logger } = this.options;
    while (!this.pauses.isStopped()) {
      const askedAtMs = clock.monotonic();
      try {
        if (await this.contend()) this.leadUntil(askedAtMs + (leaseSeconds * 2000) / 3);
      } catch (error) {
        if (!isOvertaken(error)) logger.warn({ reason: String(error) }, 'cannot use the Lease');
      }
      await this.pauses.wait((leaseSeconds * 1000) / 10);
    }
  }

  /** Whether this process holds the Lease, unchallenged. */
  private async contend(): Promise<boolean> {
    const { api, namespace, name, identity, leaseSeconds, clock } = this.options;
    const lease = await this.read();
    const spec = { holderIdentity: identity, leaseDurationSeconds: leaseSeconds };
    if (!lease) {
      const manifest = { ...LEASE, metadata: { namespace, name }, spec };
      await api.create(manifest);
      return true;
    }
    const { holderIdentity: holder, leaseDurationSeconds } = lease.spec ?? {};
    const isChallenged = lease.metadata.annotations?.[CHALLENGE] !== undefined;
    if (holder === identity && leaseDurationSeconds === leaseSeconds && !isChallenged) return true;

    if (holder && holder !== identity) {
      if (this.deadline) this.lose(`${holder} has taken over`);
      if (!isChallenged) await api.patch(lease, { metadata: { annotations: { [CHALLENGE]: identity } } });
      if (!isChallenged || this.unansweredMs(lease) < (leaseDurationSeconds ?? leaseSeconds) * 1000)
        return false;
    }
    const renewTime = new Date(clock.now()).toISOString().replace('Z', '000Z');
    await api.patch(lease, {
      metadata: { annotations: { [CHALLENGE]: null } },
      spec: { ...spec, renewTime },
    });
    return true;
  }

  private unansweredMs({ metadata: { resourceVersion } }: Lease): number {
    const nowMs = this.options.clock.monotonic();
    if (this.challenged?.resourceVersion !== resourceVersion)
      this.challenged = { resourceVersion, sinceMs: nowMs };
    return nowMs - this.challenged.sinceMs;
  }

  private leadUntil(untilMs: number): void {
    const { clock, onElected } = this.options;
    const leftMs = untilMs - clock.monotonic();
    if (leftMs <= 0 || this.pauses.isStopped()) return;
    const isNew = this.deadline === undefined;
    this.deadline?.cancel();
    this.deadline = clock.after(leftMs, () => this.lose('the API server has not confirmed it in time'));
    if (isNew) onElected();
  }

  private lose(reason: string): void {
    this.pauses.stop();
    this.deadline?.cancel();
    this.options.onLost(new Error(`this operator is no longer the leader: ${reason}`));
  }

  private read(): Promise<Lease | undefined> {
    const { api, namespace, name } = this.options;
    return api.get<Lease>({ ...LEASE, metadata: { namespace, name } });
  }
}
