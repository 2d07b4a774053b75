import { type Clock, firstIndex, type Timer } from '@geminga/runtime';
import type { Throttle } from '@geminga/topic';
import { DEPTH_SECONDS, TokenBucket } from './token-bucket.ts';

/** What has gathered in this time is let through at once. Longer would be felt by the broker's other tenants. */
const WAIT_MS_MIN = 2;
const WAIT_MS_MAX = 60_000;

/**
 * One broker's share of a tenant's or a namespace's rate, in messages and in bytes. While it is short, those who
 * wait take turns: the one that has been served least goes next, so large entries bring no advantage.
 */
export class SharedRate {
  readonly messages: TokenBucket;
  readonly bytes: TokenBucket;
  /** In the order of `served`. */
  private readonly line: Claim[] = [];
  private turn: Claim | undefined;
  /** How far the service has come. Nobody is owed anything for the time before. */
  private served = 0;
  /** A namespace's place under its tenant's rate. */
  private outer: Claim | undefined;
  private timer: Timer | undefined;

  /** @param ranShort Called again and again while somebody waits for this rate's own tokens. */
  constructor(
    private readonly clock: Clock,
    private readonly ranShort: () => void,
  ) {
    this.messages = new TokenBucket(clock);
    this.bytes = new TokenBucket(clock);
  }

  /** For one topic. One that cannot wait, since it keeps nothing, may borrow its fair part out of turn. */
  claim(canWait = true): Throttle {
    return new Claim(this, canWait);
  }

  /** It has tokens of its own, and waits for its tenant's. */
  get waitsForOuter(): boolean {
    return this.hasTokens && this.outer !== undefined && (this.outer.isInLine || !this.outer.allows);
  }

  nestIn(outer: SharedRate | undefined): void {
    if (outer === this.outer?.rate) return;
    this.outer?.forget(this.serve);
    this.outer = outer && new Claim(outer, true);
    this.replan();
  }

  /** To be called when a bucket's rate has changed. */
  replan(): void {
    this.timer?.cancel();
    this.timer = undefined;
    this.plan();
  }

  /** Those who wait are not woken: they ask again when they hear that the quota has changed. */
  close(): void {
    for (const claim of this.line.splice(0)) claim.isInLine = false;
    this.outer?.forget(this.serve);
    this.replan();
  }

  /* For its claims. */

  allows(claim: Claim, canWait: boolean): boolean {
    const hasOwn =
      this.line.length === 0 || this.turn === claim ? this.hasTokens : !canWait && this.lendsTo(claim);
    return hasOwn && (this.outer?.rate.allows(this.outer, canWait) ?? true);
  }

  /** A claim that stands for several topics is owed that many parts. */
  spend(claim: Claim, messages: number, bytes: number, parts: number): void {
    this.messages.spend(messages);
    this.bytes.spend(bytes);
    const start = Math.max(claim.served, this.served);
    if (this.line.length === 0) this.served = start;
    claim.served = start + Math.max(messages / this.messages.limit, bytes / this.bytes.limit) / parts;
    this.outer?.rate.spend(this.outer, messages, bytes, this.line.length + 1);
  }

  enter(claim: Claim): void {
    const { line } = this;
    claim.isInLine = true;
    claim.served = Math.max(claim.served, this.served);
    line.splice(
      firstIndex(line.length, (index) => (line[index] as Claim).served > claim.served),
      0,
      claim,
    );
    if (!this.turn) this.plan();
  }

  leave(claim: Claim): void {
    claim.isInLine = false;
    this.line.splice(this.line.indexOf(claim), 1);
    if (this.line.length === 0) this.close();
  }

  private get hasTokens(): boolean {
    return this.messages.hasTokens && this.bytes.hasTokens;
  }

  private lendsTo({ served }: Claim): boolean {
    return served < this.served + DEPTH_SECONDS && this.messages.hasCredit && this.bytes.hasCredit;
  }

  private readonly serve = (): void => {
    for (let left = this.line.length; left > 0 && this.hasTokens && (this.outer?.allows ?? true); left--) {
      this.turn = this.line.shift();
      if (!this.turn) break;
      this.served = Math.max(this.served, this.turn.served);
      this.turn.takeTurn();
    }
    this.turn = undefined;
    this.replan();
  };

  private plan(): void {
    if (this.timer || this.line.length === 0) return;
    const waitMs = Math.max(this.messages.msUntilTokens, this.bytes.msUntilTokens);
    if (!this.hasTokens) this.ranShort();
    else if (this.outer && !this.outer.allows) return this.outer.whenAllowed(this.serve);
    this.timer = this.clock.after(
      Math.min(Math.max(Math.ceil(waitMs), WAIT_MS_MIN), WAIT_MS_MAX),
      this.serve,
    );
  }
}

/** One topic's, or one namespace's, use of a shared rate. */
class Claim implements Throttle {
  /** In seconds of the whole limit. */
  served = 0;
  isInLine = false;
  /** In the order in which they came, so that no subscription starves. */
  private waiters: Set<() => void> | undefined;

  constructor(
    readonly rate: SharedRate,
    private readonly canWait: boolean,
  ) {}

  get allows(): boolean {
    return this.rate.allows(this, this.canWait);
  }

  spend(messages: number, bytes: number): void {
    this.rate.spend(this, messages, bytes, 1);
  }

  whenAllowed(wake: () => void): void {
    (this.waiters ??= new Set()).add(wake);
    this.rejoin();
  }

  forget(wake: () => void): void {
    if (this.waiters?.delete(wake) && this.waiters.size === 0 && this.isInLine) this.rate.leave(this);
  }

  holdsBack(wake: () => void): boolean {
    return !this.allows || this.waiters?.has(wake) === true;
  }

  takeTurn(): void {
    this.isInLine = false;
    for (const wake of [...(this.waiters ?? [])]) if (this.allows && this.waiters?.delete(wake)) wake();
    if (this.waiters?.size) this.rejoin();
  }

  private rejoin(): void {
    if (!this.isInLine) this.rate.enter(this);
  }
}
