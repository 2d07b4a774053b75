import { LeaseHolder, type Lease } from '@geminga/metadata';
import { every, Signal, type Clock, type Report, type Service, type Timer } from '@geminga/runtime';
import type { BookieState, LiveBookie } from '../registry.ts';
import { Gate } from './gate.ts';
import type { Home } from './home.ts';
import { openStore, type Store } from './open-store.ts';
import type { MemberOptions } from './options.ts';
import { IdentityConflict } from './records.ts';
import { Registration, type Registrant } from './registration.ts';

/** A snapshot that misses more than this much writing is noticed, even if the bookie never stopped cleanly. */
const EPOCH_INTERVAL_MS = 10_000;
/** How long each step of stopping waits for the metadata. */
const FAREWELL_MS = 2_000;

/** A member's life under one id. */
export class Incarnation implements Registrant {
  readonly id: string;
  readonly gate: Gate;
  state: BookieState = 'active';
  private holder: LeaseHolder | undefined;
  private registration: Registration | undefined;
  private epochTimer: Timer | undefined;
  private changeCountAtEpoch = 0;
  private isRaising = false;
  private leaving: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly home: Home,
    private readonly options: MemberOptions,
    private readonly store: Store,
    private readonly onLost: () => void,
  ) {
    this.id = store.bookie.id;
    this.gate = new Gate(store.bookie, () => this.registration?.refresh());
  }

  /** Resolves once it is registered, or has found that it is lost. */
  static async start(home: Home, options: MemberOptions, onLost: () => void): Promise<Incarnation> {
    const statusChanged = new Signal();
    const store = await openStore(home, options, () => statusChanged.emit());
    const self = new Incarnation(home, options, store, onLost);
    statusChanged.subscribe(() => self.registration?.refresh());
    try {
      self.holder = await LeaseHolder.start(options, options.leaseTtlSeconds, (lease) =>
        self.register(lease),
      );
    } catch (error) {
      await store.bookie.close();
      throw error;
    }
    self.epochTimer = every(options.clock, EPOCH_INTERVAL_MS, () => void self.raiseEpochIfChanged());
    return self;
  }

  status(): LiveBookie {
    const { grpcAddress } = this.options;
    return { ...this.store.bookie.status(), grpcAddress, refusesAppends: this.gate.isDrained };
  }

  report(report: Report): Promise<void> {
    return this.store.bookie.report(report, this.state === 'active');
  }

  async checkIdentity(): Promise<void> {
    try {
      await this.home.checkCluster();
      await this.store.epochs.checkAlone();
    } catch (error) {
      this.stopOnConflict(error);
      throw error;
    }
  }

  follow(state: BookieState): void {
    if (state === this.state) return;
    this.options.logger.info({ id: this.id, state }, `this bookie is now ${state}`);
    this.state = state;
    this.gate.follow(state);
    if (state === 'lost') this.onLost();
  }

  published({ refusesAppends }: LiveBookie): void {
    if (!refusesAppends) this.gate.open();
  }

  /** Leaves the registry, and goes on serving. */
  leave(): Promise<void> {
    this.leaving ??= (async () => {
      await this.registration?.close();
      if (this.holder) await atMost(FAREWELL_MS, this.options.clock, this.holder.close());
    })();
    return this.leaving;
  }

  close(): Promise<void> {
    const { bookie, epochs } = this.store;
    this.closing ??= (async () => {
      this.epochTimer?.cancel();
      await this.leave();
      this.gate.stop();
      try {
        await bookie.close();
        const raised = epochs.raise().catch((err: unknown) => {
          this.options.logger.warn({ err }, 'the clean stop could not be recorded');
        });
        await atMost(FAREWELL_MS, this.options.clock, raised);
      } finally {
        await epochs.stop();
      }
    })();
    return this.closing;
  }

  private async register(lease: Lease): Promise<Service> {
    const registration = (this.registration = new Registration(this.options, this, lease));
    try {
      if (!this.leaving) await registration.start();
    } catch (error) {
      await registration.close();
      throw error;
    }
    return registration;
  }

  private async raiseEpochIfChanged(): Promise<void> {
    const { changeCount } = this.gate;
    if (this.isRaising || changeCount === this.changeCountAtEpoch) return;
    this.isRaising = true;
    try {
      await this.store.epochs.raise();
      this.changeCountAtEpoch = changeCount;
    } catch (err) {
      this.stopOnConflict(err);
      this.options.logger.debug({ err }, 'cannot raise the epoch yet');
    } finally {
      this.isRaising = false;
    }
  }

  private stopOnConflict(error: unknown): void {
    if (!(error instanceof IdentityConflict) || !this.holder || this.leaving) return;
    this.gate.stop();
    void this.leave();
    this.options.onFatal(error);
  }
}

function atMost(durationMs: number, clock: Clock, work: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const timeout = clock.after(durationMs, resolve);
    work.finally(() => timeout.cancel()).then(resolve, reject);
  });
}
