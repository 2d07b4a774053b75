import { checkFormatVersion, parseStored } from '@geminga/protocol';
import { type Snapshot, TABLE_FORMAT_VERSION } from '../formats/api.ts';

/** What each commit records. Both lists are by partition, with 0 for those that they are too short for. */
export interface TableState {
  /** The table has every entry below it that the partition held. */
  readonly positions: readonly number[];
  /** When the last of those was stored. */
  readonly storedAtMs: readonly number[];
}

export function stateOf(snapshot: Snapshot | undefined): TableState {
  if (!snapshot) return { positions: [], storedAtMs: [] };
  const what = "the table's state";
  const { format } = parseStored(what, snapshot.state, { format: 'count' }) as { format: number };
  checkFormatVersion(what, format, TABLE_FORMAT_VERSION);
  const shape = { positions: ['count'], storedAtMs: ['number'] } as const;
  const { positions, storedAtMs } = parseStored(what, snapshot.state, shape) as TableState;
  return { positions, storedAtMs };
}

export function encodeState(state: TableState): string {
  return JSON.stringify({ format: TABLE_FORMAT_VERSION, ...state });
}

interface Step {
  readonly partition: number;
  readonly position: number;
  readonly storedAtMs: number;
}

export function advanced({ positions, storedAtMs }: TableState, steps: readonly Step[]): TableState {
  const each = (field: keyof Step): [number, number][] => steps.map((step) => [step.partition, step[field]]);
  return {
    positions: withEach(positions, each('position')),
    storedAtMs: withEach(storedAtMs, each('storedAtMs')),
  };
}

/** A copy of a list by partition, with some replaced. */
export function withEach(list: readonly number[], changes: Iterable<readonly [number, number]>): number[] {
  const result = [...list];
  for (const [partition, value] of changes) {
    while (result.length < partition) result.push(0);
    result[partition] = value;
  }
  return result;
}
