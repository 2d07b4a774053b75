import { cyclesDone, type Measure, TOLERANCES, type Verdict } from './verdict.ts';
import type { SoakResult } from './soak.ts';

const LINES_MAX = 20;

export function reportOf(result: SoakResult, { trends, problems }: Verdict): string {
  const rows = [
    ['', '', 'early', 'late', 'may grow by', ''],
    ...trends.map(({ subject, measure, early, late, hasGrown }) => [
      subject,
      measure,
      ...[early, late, TOLERANCES[measure]].map((value) => format(value, measure)),
      hasGrown ? 'GREW' : '',
    ]),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string =>
    column < 2 ? cell.padEnd(widthOf(column)) : cell.padStart(widthOf(column));
  return [
    ...rows.map((row) => row.map(pad).join('  ').trimEnd()),
    '',
    `${cyclesDone(result)} of ${result.plannedCycles} cycles done, and ${result.failures.length} failures`,
    ...someOf(result.failures),
    `${result.steady.sent} steady messages sent, and ${result.steady.received} received`,
    `The servers and the soak itself used ${result.cores.toFixed(2)} cores`,
    problems.length === 0 ? 'PASSED' : 'FAILED',
    ...someOf(problems),
  ].join('\n');
}

function format(value: number, measure: Measure): string {
  if (!measure.endsWith('Bytes')) return String(value);
  return TOLERANCES[measure] < 2 ** 20
    ? `${(value / 2 ** 10).toFixed(1)} KiB`
    : `${(value / 2 ** 20).toFixed(1)} MiB`;
}

function someOf(lines: readonly string[]): string[] {
  const rest = lines.length > LINES_MAX ? [`and ${lines.length - LINES_MAX} more`] : [];
  return [...lines.slice(0, LINES_MAX), ...rest].map((line) => `  ${line}`);
}
