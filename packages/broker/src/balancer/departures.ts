import type { Stored } from '@geminga/metadata';
import { rangesOf } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import { bundleIdOf, type OwnerRecord, parseBundleId } from '../ownership/records.ts';
import type { Estimates } from './estimates.ts';
import type { BalancingSettings } from './options.ts';

/** A wish that could not be met for this long is dropped. */
const WISH_MS = 30_000;

/** What the key that went says about a bundle's next owner. */
export interface Wish {
  readonly to?: string;
  /** The lease of the last owner, which either gave it up or is dying. */
  readonly notOnLease?: string | undefined;
}

/** What the leader remembers of handovers and of owner keys that went. Losing it costs nothing but a poorer choice. */
export class Departures {
  /** When each handover that is under way was first seen. */
  private readonly handovers = new Map<string, number>();
  private readonly wishes = new Map<string, Wish & { readonly atMs: number }>();
  private readonly coolDowns = new Map<string, { readonly atMs: number; readonly revision: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly settings: BalancingSettings,
    private readonly estimates: Estimates,
  ) {}

  get handoverCount(): number {
    return this.handovers.size;
  }

  wishFor(bundleId: string): Wish | undefined {
    return this.wishes.get(bundleId);
  }

  isOverdue(bundleId: string): boolean {
    const sinceMs = this.handovers.get(bundleId) ?? Infinity;
    return this.clock.monotonic() - sinceMs >= this.settings.handoverTimeoutMs;
  }

  overdue(): string[] {
    return [...this.handovers.keys()].filter((bundleId) => this.isOverdue(bundleId));
  }

  /** The revision at which the bundle was sent to a chosen broker, if that was recent. */
  sentAtRevision(bundleId: string): number | undefined {
    return this.coolDowns.get(bundleId)?.revision;
  }

  follow(bundleId: string, now: Stored<OwnerRecord> | undefined, before?: Stored<OwnerRecord>): void {
    if (now?.createRevision !== before?.createRevision) this.handovers.delete(bundleId);
    if (now?.value.handover && !this.handovers.has(bundleId)) {
      this.handovers.set(bundleId, this.clock.monotonic());
    }
    if (now) this.wishes.delete(bundleId);
    else if (before) this.remember(bundleId, before);
  }

  expire(): void {
    const nowMs = this.clock.monotonic();
    for (const [id, { atMs }] of this.wishes) if (nowMs - atMs >= WISH_MS) this.wishes.delete(id);
    for (const [id, { atMs }] of this.coolDowns) {
      if (nowMs - atMs >= this.settings.coolDownMs) this.coolDowns.delete(id);
    }
  }

  private remember(bundleId: string, { value, leaseId, revision }: Stored<OwnerRecord>): void {
    const atMs = this.clock.monotonic();
    const { to, splitAt } = value.handover ?? {};
    const partIds = splitAt ? partsOf(bundleId, splitAt) : [];
    if (splitAt) this.estimates.divide(bundleId, partIds);
    // The whole too, since a split that finds no room is a plain release.
    for (const id of [bundleId, ...partIds]) {
      if (to === undefined) {
        if (id === bundleId) this.wishes.set(id, { notOnLease: leaseId, atMs });
        continue;
      }
      this.wishes.set(id, { to, notOnLease: leaseId, atMs });
      this.coolDowns.set(id, { atMs, revision });
    }
  }
}

function partsOf(bundleId: string, splitAt: readonly number[]): string[] {
  const { namespaceId, range } = parseBundleId(bundleId);
  const cuts = [...new Set(splitAt)].filter((cut) => range.from < cut && cut < range.to);
  const boundaries = [range.from, ...cuts.sort((one, other) => one - other), range.to];
  return rangesOf(boundaries).map((part) => bundleIdOf(namespaceId, part));
}
