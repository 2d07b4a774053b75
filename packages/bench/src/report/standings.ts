import type { Percentiles } from '../comparison/driver-protocol.ts';
import { median } from '../statistics.ts';

/** Geminga, a peer that syncs before it confirms, or one that does not. */
export type Side = 'ours' | 'synced' | 'unsynced';

/** What one entrant did in one round. */
export interface Turn {
  /** Messages a second that were confirmed, and reached every subscription. */
  readonly rate: number;
  /** CPU time for each published message. */
  readonly serverUs: number;
  readonly clientUs: number;
  readonly residentBytes: number;
  /** Of all replicas together, for each byte of payload. */
  readonly diskBytesPerByte: number;
  readonly diskBusyShare: number;
  readonly repeatCount: number;
  readonly confirmation?: Percentiles | undefined;
  readonly receipt?: Percentiles | undefined;
}

export interface Standing {
  readonly name: string;
  readonly side: Side;
  readonly peak: readonly Turn[];
  /** At the offered rate. Empty if it was not timed. */
  readonly paced: readonly Turn[];
}

/** How all entrants did in one workload. */
export interface Standings {
  readonly workload: string;
  readonly replicas: number;
  readonly offeredRate: number;
  readonly entrants: readonly Standing[];
}

export function titleOf({ workload, replicas }: Standings): string {
  return replicas > 1 ? `${workload}, ${replicas} replicas` : workload;
}

export function medianOf(
  turns: readonly Turn[],
  field: Exclude<keyof Turn, 'confirmation' | 'receipt'>,
): number {
  return median(turns.map((turn) => turn[field]));
}

export function fastestOn(side: Side, standings: readonly Standing[]): Standing | undefined {
  return standings
    .filter((standing) => standing.side === side)
    .sort((a, b) => medianOf(b.peak, 'rate') - medianOf(a.peak, 'rate'))[0];
}
