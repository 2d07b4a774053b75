import { RecordKind, type MetadataStore } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';

/** Its one record is made by the first bookie, and tells this cluster's disks from any other's. */
export const instanceRecords = new RecordKind<{ readonly instanceId: string }>('bookie-instance', 1);
export const INSTANCE_KEY = 'id';

/** By bookie id: the epoch that its directories are known to have reached. */
export const epochRecords = new RecordKind<{ readonly epoch: number }>('bookie-epochs', 1);

/** The metadata contradicts what this process knows of itself. Trying again does not help. */
export class IdentityConflict extends GemingaError {
  constructor(message: string) {
    super('NotAllowed', message);
  }
}

/** Compare-and-swap, until it holds. `change` returns its argument to write nothing. */
export async function updateRecord<T extends object>(
  metadata: MetadataStore,
  kind: RecordKind<T>,
  id: string,
  change: (current: T | undefined) => T,
): Promise<T> {
  for (;;) {
    const stored = await kind.get(metadata, id);
    const value = change(stored?.value);
    if (value === stored?.value) return value;
    const { applied } = await metadata.transact([kind.at(id, stored?.revision ?? 0)], [kind.put(id, value)]);
    if (applied) return value;
  }
}
