import type { TableFormat } from '@geminga/protocol';
import type { Lab } from '../lab.ts';
import type { Standings } from '../report/standings.ts';
import type { Row, Target } from '../report/row.ts';
import { summarize } from '../statistics.ts';

export const MB = 1e6;

export const BATCHED = { messageBytes: 1024, batchSize: 100 } as const;
export const UNBATCHED = { messageBytes: 100, batchSize: 1 } as const;
/** About the 16 MiB that the TypeScript client keeps unconfirmed by default. */
export const BATCHED_WINDOW = 16_000;
export const BACKLOG_BYTES = 5e9;
export const IDLE_TARGET: Target = { bound: 'at most', limit: 100 };

export interface Plan {
  /** The built `geminga` command. */
  readonly script: string;
  /** That of another build, to compare with. */
  readonly against?: string | undefined;
  /** The directory of the Helm chart. */
  readonly chart: string;
  /** Multiplies every size and count. */
  readonly scale: number;
  readonly roundCount: number;
  /** How long a server is left alone before it counts as idle. */
  readonly idleMs: number;
  /** The command that runs `steady_sender.py`, if there is a Python with Pulsar's client. */
  readonly pythonSender?: readonly [string, ...string[]] | undefined;
  /** The built driver for our client and the stub. */
  readonly nodeDriver: string;
  /** Who takes part in the comparison, and in what. By default, all in all. */
  readonly entrants?: readonly string[] | undefined;
  readonly workloads?: readonly string[] | undefined;
  /** That of the lakehouse scenarios' tables. By default, Iceberg. */
  readonly format?: TableFormat | undefined;
  /** Hears what a long scenario has come to. */
  readonly progress?: (step: string) => void;
}

export interface Findings {
  readonly rows: readonly Row[];
  readonly notes: readonly string[];
  readonly standings?: readonly Standings[];
  /** Why there are no more than these. */
  readonly failure?: string;
}

export type Scenario = (lab: Lab, plan: Plan) => Promise<Findings>;

/** How many batched messages, in whole batches, make up at least these bytes. */
export function batchedCount(bytes: number): number {
  return Math.ceil(bytes / (BATCHED.messageBytes * BATCHED.batchSize)) * BATCHED.batchSize;
}

/** A row's figure, from a single measurement. */
export function inMb(bytes: number): Pick<Row, 'unit' | 'figure'> {
  return { unit: 'MB', figure: summarize([bytes / MB]) };
}
