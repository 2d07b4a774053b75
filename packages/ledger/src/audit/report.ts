import { RecordKind } from '@geminga/metadata';
import type { KnownBookie } from '../bookies.ts';

/** A ledger that cannot be moved off a bookie yet. */
export interface Blocker {
  readonly ledgerId: number;
  /** The full name of its topic. */
  readonly topic: string;
  /** In plain words. */
  readonly reason: string;
}

/** How far the auditor is with a bookie that is draining or away. */
export interface Evacuation {
  /** When it was first seen to be away, in milliseconds since the epoch. Null while it runs. */
  readonly awaySinceMs: number | null;
  /** When its grace ends, on the same clock. Null if it has none. */
  readonly repairAtMs: number | null;
  readonly ledgersLeft: number;
  /** Version 0.1.0 did not write it. */
  readonly ledgersMoved?: number;
  readonly bytesCopied: number;
  /** The first few. */
  readonly blockers: readonly Blocker[];
}

/** What the auditor last found. Any broker can show it, and the next auditor goes on from it. */
export interface AuditReport {
  /** `basisOf` the bookies that it found this with, or null if some have yet to be checked. */
  readonly basis: string | null;
  readonly underReplicatedLedgers: number;
  /** By bookie id. */
  readonly evacuations: Readonly<Record<string, Evacuation>>;
}

export const auditReports = new RecordKind<AuditReport>('audit', 1);
export const REPORT_ID = 'report';
/** What no record means, so that standalone need not write one. */
export const EMPTY_REPORT: AuditReport = { basis: '', underReplicatedLedgers: 0, evacuations: {} };

/** Changes with whatever could leave a ledger short of a replica. It is empty for bookies in this process. */
export function basisOf(bookies: ReadonlyMap<string, KnownBookie>): string {
  return [...bookies]
    .filter(([, { revision, state, live }]) => revision !== undefined || state !== 'active' || !live)
    .map(([id, { state, live, registration = 0 }]) =>
      live ? `${id}:${state}:${registration}:${live.damageCount}` : `${id}:${state}`,
    )
    .sort()
    .join(' ');
}
