import type { OwnerRecord } from '../ownership/records.ts';

const NONE: ReadonlySet<string> = new Set();

/** Sets of ids by key. An empty one takes no room. */
export class Groups {
  private readonly byKey = new Map<string, Set<string>>();

  of(key: string): ReadonlySet<string> {
    return this.byKey.get(key) ?? NONE;
  }

  keys(): Iterable<string> {
    return this.byKey.keys();
  }

  add(key: string, id: string): void {
    this.byKey.set(key, (this.byKey.get(key) ?? new Set<string>()).add(id));
  }

  delete(key: string, id: string): void {
    const group = this.byKey.get(key);
    if (group?.delete(id) && group.size === 0) this.byKey.delete(key);
  }
}

/** Where each bundle will be once all that is under way has happened. Plans count on this, not on the owners. */
export class Holdings {
  private readonly holders = new Map<string, string>();
  private readonly byBroker = new Groups();

  holderOf(bundleId: string): string | undefined {
    return this.holders.get(bundleId);
  }

  of(brokerId: string): ReadonlySet<string> {
    return this.byBroker.of(brokerId);
  }

  follow(bundleId: string, owner: OwnerRecord | undefined): void {
    this.set(bundleId, owner?.handover ? owner.handover.to : owner?.brokerId);
  }

  set(bundleId: string, brokerId: string | undefined): void {
    const before = this.holders.get(bundleId);
    if (before === brokerId) return;
    if (before !== undefined) this.byBroker.delete(before, bundleId);
    if (brokerId === undefined) {
      this.holders.delete(bundleId);
      return;
    }
    this.holders.set(bundleId, brokerId);
    this.byBroker.add(brokerId, bundleId);
  }
}
