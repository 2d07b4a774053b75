import { formatNumber } from '../report/markdown.ts';
import type { Reading } from './meter.ts';
import type { PerfResult } from './perf.ts';

const HEADINGS = [
  '',
  'MESSAGES',
  'SECONDS',
  'MSG/S',
  'MB/S',
  'P50 MS',
  'P95 MS',
  'P99 MS',
  'P99.9 MS',
  'MAX MS',
];
const COLUMN_WIDTH = 10;

export function toPerfTable({ produced, consumed }: PerfResult): string {
  const rows = [HEADINGS];
  if (produced) rows.push(['produced', ...cellsOf(produced)]);
  if (consumed) rows.push(['consumed', ...cellsOf(consumed)]);
  return rows
    .map(([label = '', ...cells]) =>
      [label.padEnd(8), ...cells.map((cell) => cell.padStart(COLUMN_WIDTH))].join(' '),
    )
    .join('\n');
}

function cellsOf({ messages, seconds, messagesPerSecond, bytesPerSecond, latencyMs }: Reading): string[] {
  const { p50, p95, p99, p999, max } = latencyMs ?? {};
  const figures = [seconds, messagesPerSecond, bytesPerSecond / 1e6, p50, p95, p99, p999, max];
  return [
    messages.toLocaleString('en-US'),
    ...figures.map((figure) => (figure === undefined ? '-' : formatNumber(figure))),
  ];
}
