import type { MetadataContext } from '@geminga/metadata';
import { Signal } from '@geminga/runtime';
import type { ClusterView } from '../cluster/view.ts';
import type { BrokerCounts } from '../metrics/counts.ts';
import type { Holdings } from './holdings.ts';
import { applyStep, type Step } from './steps.ts';

/** Enough to keep the metadata store busy through a failover. */
const IN_FLIGHT_MAX = 512;
/** A step's effect can pass unseen, while a mirror is listing again. */
const ECHO_TIMEOUT_MS = 1000;

interface Attempt {
  readonly step: Step;
  appliedAtMs?: number;
}

/** The steps that have been sent and do not show in the view yet. A bundle has one at most. */
export class Attempts {
  /** A step came to nothing, as far as is known. With `isOutdated`, the view has changed since it was planned. */
  readonly failed = new Signal<[bundleId: string, isOutdated: boolean]>();
  readonly drained = new Signal();
  private readonly byBundle = new Map<string, Attempt>();
  private inFlight = 0;
  private viewVersion = 0;

  constructor(
    private readonly context: MetadataContext & {
      readonly view: ClusterView;
      readonly counts?: BrokerCounts;
    },
    private readonly holdings: Holdings,
  ) {}

  get room(): number {
    return IN_FLIGHT_MAX - this.inFlight;
  }

  has(bundleId: string): boolean {
    return this.byBundle.has(bundleId);
  }

  start(step: Step): void {
    const attempt = { step };
    this.byBundle.set(step.bundleId, attempt);
    if (step.kind === 'assign') this.holdings.set(step.bundleId, step.to);
    if (step.kind === 'hand-over') this.holdings.set(step.bundleId, step.handover.to);
    void this.run(attempt);
  }

  /** The bundle's owner key changed, which either is the step's effect or rules it out. */
  settle(bundleId: string): void {
    this.byBundle.delete(bundleId);
  }

  /** A namespace or a broker changed. */
  noteChange(): void {
    this.viewVersion++;
  }

  /** Gives up on the applied steps that have not shown in time, and on assignments to brokers that have gone. */
  expire(): void {
    const { clock, view } = this.context;
    for (const { step, appliedAtMs } of this.byBundle.values()) {
      if (appliedAtMs === undefined) continue;
      const isVoid = step.kind === 'assign' && !view.brokers.records.has(step.to);
      if (isVoid || clock.monotonic() - appliedAtMs >= ECHO_TIMEOUT_MS) this.abandon(step.bundleId, true);
    }
  }

  private async run(attempt: Attempt): Promise<void> {
    const { metadata, view, clock, logger } = this.context;
    const { step } = attempt;
    const plannedAt = this.viewVersion;
    this.inFlight++;
    const applied = await applyStep(metadata, view, step).catch((err: unknown) => {
      logger.debug({ err, ...step }, 'a change of ownership failed, and will be planned again');
      return false;
    });
    if (applied) this.record(step);
    if (this.byBundle.get(step.bundleId) === attempt) {
      if (applied) attempt.appliedAtMs = clock.monotonic();
      else this.abandon(step.bundleId, plannedAt !== this.viewVersion);
    }
    if (--this.inFlight === IN_FLIGHT_MAX / 2) this.drained.emit();
  }

  private abandon(bundleId: string, isOutdated: boolean): void {
    this.byBundle.delete(bundleId);
    this.holdings.follow(bundleId, this.context.view.owners.records.get(bundleId)?.value);
    this.failed.emit(bundleId, isOutdated);
  }

  private record(step: Step): void {
    const { logger, counts } = this.context;
    const bundle = step.bundleId;
    if (step.kind === 'force') logger.warn({ bundle }, 'a handover did not finish in time, and was forced');
    if (counts && step.kind === 'split-unowned') counts.bundleSplits++;
    if (step.kind !== 'hand-over') return;
    const { handover, reason } = step;
    if (counts) counts[handover.splitAt ? 'bundleSplits' : 'bundleMoves']++;
    logger.info({ bundle, to: handover.to, reason }, `${handover.splitAt ? 'splitting' : 'moving'} a bundle`);
  }
}
