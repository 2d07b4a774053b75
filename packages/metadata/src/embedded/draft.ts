import { GemingaError } from '@geminga/protocol';
import type { Change, Condition, Item, Operation, Outcome } from '../store.ts';
import { keyOf, type Keyspace } from './keyspace.ts';

/** One group of writes, each decided on top of those before it. Nobody sees them until all are durable. */
export class Draft {
  revision: number;
  readonly changes: Change[] = [];
  readonly revokedLeases = new Set<string>();
  private readonly written = new Map<string, Item | undefined>();

  constructor(
    private readonly keyspace: Keyspace,
    private readonly leases: { has(id: string): boolean },
  ) {
    this.revision = keyspace.revision;
  }

  transact(conditions: readonly Condition[], operations: readonly Operation[]): Outcome {
    const applied = conditions.every((condition) => this.holds(condition));
    if (applied) {
      // Every change is worked out before any is recorded, since working one out can fail.
      const changes = operations.flatMap((operation) => this.changeFor(operation, this.revision + 1) ?? []);
      if (changes.length > 0) this.revision++;
      for (const change of changes) {
        this.changes.push(change);
        this.written.set(keyOf(change), change.kind === 'put' ? change.item : undefined);
      }
    }
    return { applied, revision: this.revision };
  }

  revokeLease(id: string): Outcome {
    this.revokedLeases.add(id);
    const keys = new Set([...this.keyspace.all.map((item) => item.key), ...this.written.keys()]);
    const leased = [...keys].filter((key) => this.get(key)?.leaseId === id);
    return this.transact(
      [],
      leased.map((key) => ({ kind: 'delete', key })),
    );
  }

  /** The changes that the next process must know of. To it, a leased key is a deleted key. */
  get lastingChanges(): Change[] {
    const lasts = (item: Item | undefined): boolean => item !== undefined && item.leaseId === undefined;
    const made = new Set(
      this.changes.filter((change) => change.kind === 'put' && lasts(change.item)).map(keyOf),
    );
    return this.changes.filter(
      (change) => made.has(keyOf(change)) || lasts(this.keyspace.get(keyOf(change))),
    );
  }

  private get(key: string): Item | undefined {
    return this.written.has(key) ? this.written.get(key) : this.keyspace.get(key);
  }

  private holds(condition: Condition): boolean {
    const item = this.get(condition.key);
    return 'revision' in condition
      ? condition.revision === (item?.revision ?? 0)
      : condition.createRevision === (item?.createRevision ?? 0);
  }

  private changeFor(operation: Operation, revision: number): Change | undefined {
    const old = this.get(operation.key);
    if (operation.kind === 'delete') return old && { kind: 'delete', key: old.key, revision };
    const { key, value, leaseId } = operation;
    if (leaseId !== undefined && (!this.leases.has(leaseId) || this.revokedLeases.has(leaseId))) {
      throw new GemingaError('Unavailable', `cannot write ${key}: its lease ${leaseId} has ended`);
    }
    return {
      kind: 'put',
      item: { key, value, createRevision: old?.createRevision ?? revision, revision, leaseId },
    };
  }
}
