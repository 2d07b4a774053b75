import type { MetadataStore } from '@geminga/metadata';
import type { Random } from '@geminga/runtime';
import type { BookieOptions } from '../settings.ts';

export interface MemberOptions extends Omit<BookieOptions, 'onStatusChange' | 'isLocked' | 'random'> {
  readonly metadata: MetadataStore;
  /** For a simulation. Without it, ids come from the system's secure source. */
  readonly random?: Random;
  /** `host:port` of its ledger link, which is bound already. */
  readonly address: string;
  readonly grpcAddress: string;
  /** Empty if it has none. */
  readonly zone: string;
  readonly leaseTtlSeconds: number;
}
