import type { Pauses } from '@geminga/runtime';
import type { LedgerContext } from '../context.ts';
import type { Roll } from './roll.ts';

export interface AuditContext extends LedgerContext {
  readonly roll: Roll;
  /** Stopped when the auditor is closed. */
  readonly pauses: Pauses;
}
