import type { Clock, Timer } from '@geminga/runtime';
import type { Lease } from '../store.ts';
import type { Member } from './member.ts';
import type { Members } from './members.ts';
import { LEASE_KEEP_ALIVE } from './wire.ts';

const RENEWALS_PER_TTL = 4;
const HEDGE_MS = 250;
const RENEWAL_TIMEOUT_MS = 3000;

/** Lease ids are positive 64-bit numbers, in decimal. etcd would read anything else as some other lease. */
export function isLeaseId(text: string): boolean {
  return /^[1-9]\d{0,18}$/.test(text) && BigInt(text) < 2n ** 63n;
}

/**
 * Renews a lease. etcd counts the TTL from when a renewal arrives, and we count it from when that was sent,
 * so the holder gives up before etcd hands its keys to another.
 */
export class EtcdLease implements Lease {
  readonly lost: Promise<void>;
  private resolveLost: () => void = () => undefined;
  private isLost = false;
  private renewedAtMs = -Infinity;
  private expiry: Timer | undefined;
  private renewal: Timer | undefined;

  constructor(
    readonly id: string,
    private readonly ttlMs: number,
    requestedAtMs: number,
    private readonly members: Members,
    private readonly clock: Clock,
  ) {
    this.lost = new Promise((resolve) => (this.resolveLost = resolve));
    this.extend(requestedAtMs);
  }

  lose(): void {
    this.isLost = true;
    this.expiry?.cancel();
    this.renewal?.cancel();
    this.resolveLost();
  }

  private extend(sentAtMs: number): void {
    if (this.isLost || sentAtMs <= this.renewedAtMs) return;
    this.renewedAtMs = sentAtMs;
    this.expiry?.cancel();
    this.renewal?.cancel();
    const ageMs = this.clock.monotonic() - sentAtMs;
    const { inUse, all } = this.members;
    this.expiry = this.clock.after(Math.max(0, this.ttlMs - ageMs), () => this.lose());
    this.renewal = this.clock.after(Math.max(0, this.ttlMs / RENEWALS_PER_TTL - ageMs), () =>
      this.renew(inUse ? [inUse] : all),
    );
  }

  /**
   * Without a prompt answer it asks every member, again and again. An earlier request is not waited for,
   * since even a healthy member holds one for seconds if it forwarded it to a leader that froze.
   */
  private renew(through: readonly Member[]): void {
    const sentAtMs = this.clock.monotonic();
    this.renewal = this.clock.after(HEDGE_MS, () => this.renew(this.members.all));
    for (const member of through) {
      member.call(LEASE_KEEP_ALIVE, { ID: this.id }, sentAtMs + RENEWAL_TIMEOUT_MS).then(
        ({ TTL }) => (TTL.toNumber() > 0 ? this.extend(sentAtMs) : this.lose()),
        () => undefined,
      );
    }
  }
}
