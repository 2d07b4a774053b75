import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../../lab.ts';
import { formatNumber } from '../../report/markdown.ts';
import type { Row } from '../../report/row.ts';
import { interleave } from '../../rounds.ts';
import type { ProcessUsage } from '../../servers/process-usage.ts';
import { summarize } from '../../statistics.ts';
import { figuresOf, type Turn } from '../contender.ts';
import { type Findings, inMb, type Plan } from '../scenario.ts';

/* Compares a server that has many of something with one that has a tenth as many, under the same traffic. */

/** A server of its own, loaded with `size` of the thing. */
export interface Sized {
  readonly size: number;
  readonly server: ProcessUsage;
  round(): Promise<Turn>;
}

export interface Pair<Each> {
  readonly full: Each;
  readonly tenth: Each;
}

/** Both sizes are multiples of `step`, whatever the scale. */
export async function openPair<Each>(
  plan: Plan,
  { size, step }: { readonly size: number; readonly step: number },
  open: (size: number) => Promise<Each>,
): Promise<Pair<Each>> {
  const tenth = Math.ceil((size * plan.scale) / 10 / step) * step;
  return { tenth: await open(tenth), full: await open(10 * tenth) };
}

/** `things` names what is counted, in the plural. */
export async function compareCosts(lab: Lab, plan: Plan, things: string, pair: Pair<Sized>): Promise<Row[]> {
  const turns = await interleave(lab, plan.roundCount, {
    full: () => pair.full.round(),
    tenth: () => pair.tenth.round(),
  });
  const costOf = (results: readonly Turn[]): Row['figure'] =>
    summarize(results.map(({ cost }) => cost?.serverUs ?? NaN));
  const [name, tenthName] = [nameOf(pair.full, things), nameOf(pair.tenth, things)];
  return [
    {
      name: `${name}: server CPU a message`,
      unit: 'µs',
      figure: costOf(turns.full),
      baseline: { name: tenthName, figure: costOf(turns.tenth) },
      target: { bound: 'at most', limit: 2, relative: true },
    },
    {
      name: `${name}: published and consumed`,
      unit: 'msg/s',
      ...figuresOf(turns.full),
      baseline: { name: tenthName, figure: figuresOf(turns.tenth).figure },
    },
  ];
}

/** Lets both servers rest. What one more of the things costs is the slope between them. */
export async function compareMemory(
  plan: Plan,
  things: string,
  { full, tenth }: Pair<Omit<Sized, 'round'>>,
): Promise<Findings> {
  await sleep(plan.idleMs);
  const [fullBytes, tenthBytes] = [full.server.residentBytes, tenth.server.residentBytes];
  const eachBytes = (fullBytes - tenthBytes) / (full.size - tenth.size);
  return {
    rows: [
      {
        name: `${nameOf(full, things)}: resident at rest`,
        ...inMb(fullBytes),
        baseline: { name: nameOf(tenth, things), figure: inMb(tenthBytes).figure },
      },
    ],
    notes: [`${nameOf(full, things)}: each takes ${formatNumber(eachBytes)} resident bytes at rest.`],
  };
}

function nameOf({ size }: Pick<Sized, 'size'>, things: string): string {
  return `${size.toLocaleString('en-US')} ${things}`;
}
