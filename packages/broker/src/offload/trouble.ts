import { type LakehousePolicy, lakehouseSettingsOf } from '@geminga/protocol';
import type { ClusterView } from '../cluster/view.ts';
import type { TieringOptions } from './options.ts';
import type { Failure, TableRecord } from './records.ts';

export const NO_OFFLOADER = 'no offloader is running, and the brokers have --offload-threads 0';

/** What keeps a table from being committed to. */
export interface OffloadTrouble {
  readonly isUnattended: boolean;
  readonly failure: Failure | undefined;
}

export function troubleOf(
  view: ClusterView,
  tiering: TieringOptions,
  policy: LakehousePolicy,
  record: TableRecord | undefined,
): OffloadTrouble {
  return {
    isUnattended: policy.format !== 'none' && !tiering.offloads && view.offloaders.records.size === 0,
    failure: record?.failure ?? (lakehouseSettingsOf(policy).upsert ? record?.upsertFailure : undefined),
  };
}
