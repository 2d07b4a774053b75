import { GemingaError, type TopicName } from '@geminga/protocol';
import { type Clock, Pauses } from '@geminga/runtime';
import type { Broker } from '../broker.ts';
import type { DoorBudgets } from '../door-budgets.ts';
import { type PeerChannels, PeerUnreachable } from '../peers/channels.ts';
import { remoteOwner } from '../peers/remote-owner.ts';
import type { Caller } from './api.ts';
import { localOwner, type Owner } from './owner.ts';

/** Outlasts a dead owner's lease and the loading of its topics elsewhere. */
const MOVE_PATIENCE_MS = 15_000;
/** For an owner that is there and cannot serve. Outlasts the reloading of a topic. */
const REFUSAL_PATIENCE_MS = 3000;
const RETRY_MS_MIN = 5;
const RETRY_MS_MAX = 200;
/** For one that policy holds back, which it does for as long as it likes. */
const HELD_RETRY_MS = 250;

export interface RoutingContext {
  readonly broker: Broker;
  readonly peers: PeerChannels;
  readonly budgets: DoorBudgets;
  readonly clock: Clock;
  /** What is open, and has to be told when this broker shuts down. */
  readonly attachments: Set<{ shutDown(reason: GemingaError): void }>;
}

/** The failures since things last worked. */
interface Trouble {
  readonly sinceMs: number;
  refusedSinceMs: number | undefined;
  pauseMs: number;
}

/** One caller's way to one partition or unpartitioned topic. It decides what is tried again, and for how long. */
export class Route {
  stopReason: GemingaError | undefined;
  private readonly pauses: Pauses;
  private trouble: Trouble | undefined;
  private hasWorked = false;

  constructor(
    readonly context: RoutingContext,
    private readonly caller: Caller,
    readonly topic: TopicName,
  ) {
    this.pauses = new Pauses(context.clock);
  }

  /** Does `work` at the owner, again if it fails in passing. `failure` is what ended the work before. */
  async reach<T>(work: (owner: Owner) => Promise<T>, failure?: GemingaError): Promise<T> {
    for (;;) {
      if (failure) await this.pauses.wait(this.pauseAfter(failure));
      // A lookup does its own waiting, so its failure is final.
      const owner = await this.findOwner();
      if (this.stopReason) throw this.stopReason;
      try {
        return await work(owner);
      } catch (cause) {
        failure = GemingaError.from(cause);
      }
    }
  }

  /** Renews the patience. Being let in is not enough: a full disk lets producers in. */
  progressed(): void {
    this.trouble = undefined;
    this.hasWorked = true;
  }

  stop(reason: GemingaError): void {
    this.stopReason ??= reason;
    this.pauses.stop();
  }

  private async findOwner(): Promise<Owner> {
    const { broker, peers, budgets, clock } = this.context;
    const { principal, isDirect } = this.caller;
    const location = isDirect || this.stopReason ? undefined : await broker.locator.locate(this.topic);
    if (!location || location.local) return localOwner(broker, principal, this.topic.full);
    const way = { channel: peers.to(location.broker), principal, clock, output: budgets.output };
    return remoteOwner(way, this.topic.full);
  }

  /** Throws if the caller should be told instead. */
  private pauseAfter(failure: GemingaError): number {
    const { code, retryable, message } = failure;
    // What holds our place may be our own last call, of whose end the owner has not heard yet.
    const mayBeOurselves = this.trouble !== undefined && (code === 'ProducerBusy' || code === 'ConsumerBusy');
    if (this.caller.isDirect || !(retryable || mayBeOurselves)) throw failure;
    // A consumer is not to blame for subscribing again after a move.
    if (code === 'Throttled' && !this.hasWorked) throw failure;
    if (code === 'Throttled' || code === 'BacklogQuotaHeld') {
      this.trouble = undefined;
      return HELD_RETRY_MS;
    }

    const nowMs = this.context.clock.monotonic();
    const trouble = (this.trouble ??= { sinceMs: nowMs, refusedSinceMs: undefined, pauseMs: 0 });
    const isMove = code === 'NotOwner' || code === 'Fenced' || failure instanceof PeerUnreachable;
    trouble.refusedSinceMs = isMove ? undefined : (trouble.refusedSinceMs ?? nowMs);
    const refusedMs = nowMs - (trouble.refusedSinceMs ?? nowMs);
    if (nowMs - trouble.sinceMs >= MOVE_PATIENCE_MS || refusedMs >= REFUSAL_PATIENCE_MS) {
      // `NotOwner` asks for a lookup, which is not this caller's job.
      throw code === 'NotOwner' ? new GemingaError('Unavailable', message) : failure;
    }
    const { pauseMs } = trouble;
    trouble.pauseMs = Math.min(Math.max(2 * pauseMs, RETRY_MS_MIN), RETRY_MS_MAX);
    return pauseMs;
  }
}
