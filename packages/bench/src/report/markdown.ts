import { summarize, type Summary } from '../statistics.ts';
import type { Machine } from './machine.ts';
import { verdictOf, type Row, type Target } from './row.ts';
import { medianOf, type Standings, titleOf, type Turn } from './standings.ts';

const HEADINGS = [
  'Measure',
  'Median',
  'Range',
  'Baseline',
  'Ratio',
  'Target',
  'Verdict',
  'Server µs/msg',
  'Generator µs/msg',
];
const STANDINGS_HEADINGS = [
  'Entrant',
  'msg/s',
  'Server µs/msg',
  'Client µs/msg',
  'Resident MB',
  'Disk B/B',
  'Publish p99 ms',
  'Receipt p50 ms',
  'Receipt p99 ms',
  'Repeats',
];
const IN_MEMORY = ['tmpfs', 'ramfs'];

export interface ScenarioReport {
  readonly name: string;
  readonly seconds: number;
  readonly rows: readonly Row[];
  readonly notes: readonly string[];
  readonly standings?: readonly Standings[];
  readonly failure?: string;
}

export interface Report {
  readonly startedAt: string;
  readonly machine: Machine;
  readonly scale: number;
  readonly roundCount: number;
  readonly scenarios: readonly ScenarioReport[];
}

export function toMarkdown({ startedAt, machine, scale, roundCount, scenarios }: Report): string {
  const { cpu, coreCount, memoryBytes, kernel, node, device, fileSystem, loadAverage } = machine;
  const notes = scenarios.flatMap(({ name, notes, failure }) =>
    failure === undefined ? notes : [`**The ${name} scenario failed:** ${failure}`],
  );
  if (scale < 1) notes.unshift(`**Sizes are ${scale} of those that the targets are set for.**`);
  if (IN_MEMORY.includes(fileSystem))
    notes.unshift('**The directory is in memory, where a sync costs nothing.**');
  return [
    `${cpu}, ${coreCount} cores, ${formatNumber(memoryBytes / 2 ** 30)} GiB; ${fileSystem} on ${device}; Linux ${kernel}; Node ${node}.`,
    `Run on ${startedAt.slice(0, 10)} at a load average of ${loadAverage.toFixed(2)}. Rounds after the warm-up: ${roundCount}.`,
    '',
    ...table(
      HEADINGS,
      scenarios.flatMap(({ rows }) => rows.map(cellsOf)),
    ),
    '',
    ...notes.map((note) => `- ${note}`),
    ...scenarios.flatMap(({ standings = [] }) => standings.flatMap(standingsLines)),
  ].join('\n');
}

/** Three significant digits, which is more than any of these figures repeats to. */
export function formatNumber(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

function standingsLines(standings: Standings): string[] {
  const rows = standings.entrants.map(({ name, peak, paced }) => {
    const timed = (msOf: (turn: Turn) => number | undefined): string =>
      paced.length > 0 ? withRange(summarize(paced.map((turn) => msOf(turn) ?? NaN))) : '';
    return [
      name,
      withRange(summarize(peak.map(({ rate }) => rate))),
      formatNumber(medianOf(peak, 'serverUs')),
      formatNumber(medianOf(peak, 'clientUs')),
      formatNumber(medianOf(peak, 'residentBytes') / 1e6),
      formatNumber(medianOf(peak, 'diskBytesPerByte') / standings.replicas),
      timed(({ confirmation }) => confirmation?.p99Ms),
      timed(({ receipt }) => receipt?.p50Ms),
      timed(({ receipt }) => receipt?.p99Ms),
      String([...peak, ...paced].reduce((sum, { repeatCount }) => sum + repeatCount, 0)),
    ];
  });
  const heading = `**${titleOf(standings)}**, timed at ${formatNumber(standings.offeredRate)} msg/s`;
  return ['', heading, '', ...table(STANDINGS_HEADINGS, rows)];
}

function withRange(figure: Summary): string {
  return formatNumber(figure.median) + (rangeOf(figure) && ` (${rangeOf(figure)})`);
}

function cellsOf(row: Row): string[] {
  const { name, unit, figure, baseline, target, cost } = row;
  const against = baseline?.figure;
  return [
    name,
    `${formatNumber(figure.median)} ${unit}`,
    rangeOf(figure),
    against ? `${baseline.name}: ${withRange(against)}` : (baseline?.name ?? ''),
    against ? `${formatNumber(figure.median / against.median)}×` : '',
    target ? targetText(target, unit) : '',
    target ? verdictText(row) : '',
    cost ? formatNumber(cost.serverUs) : '',
    cost ? formatNumber(cost.generatorUs) : '',
  ];
}

function rangeOf({ min, max, samples }: Summary): string {
  return samples.length > 1 ? `${formatNumber(min)}–${formatNumber(max)}` : '';
}

function targetText({ bound, limit, relative, everyRound }: Target, unit: string): string {
  return `${everyRound ? 'worst ' : ''}${bound} ${formatNumber(limit)}${relative ? '×' : ` ${unit}`}`;
}

function verdictText(row: Row): string {
  const verdict = verdictOf(row);
  if (!verdict) return 'not judged';
  const { isMet, roundsMet } = verdict;
  const roundCount = row.figure.samples.length;
  const agreeing = isMet ? roundsMet : roundCount - roundsMet;
  return (
    (isMet ? 'met' : '**missed**') + (agreeing < roundCount ? ` (${agreeing} of ${roundCount} rounds)` : '')
  );
}

function table(headings: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const widths = headings.map((heading, column) =>
    Math.max(heading.length, ...rows.map((cells) => cells[column]?.length ?? 0)),
  );
  const rule = widths.map((width) => '-'.repeat(width));
  return [headings, rule, ...rows].map(
    (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`,
  );
}
