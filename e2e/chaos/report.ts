import { ANOMALIES, type Verdict } from './checker.ts';

const EXAMPLES_MAX = 5;

export function describeVerdict({ totals, anomalies, recoveriesMs, faults, troubles }: Verdict): string {
  const sorted = recoveriesMs.toSorted((a, b) => a - b);
  const seconds = (ms = 0) => (Number.isFinite(ms) ? `${(ms / 1000).toFixed(1)} s` : 'never');
  const listed = (counts: [string, number][]) => counts.map(([name, count]) => `${count} ${name}`).join(', ');
  const examples = ANOMALIES.flatMap((anomaly) =>
    [...anomalies[anomaly]].slice(0, EXAMPLES_MAX).map(([message, how]) => `${anomaly}: ${message} ${how}`),
  );
  return [
    `faults     ${listed([...faults].sort())}`,
    `messages   ${listed(Object.entries(totals))}`,
    `anomalies  ${listed(ANOMALIES.map((anomaly) => [anomaly, anomalies[anomaly].size]))}`,
    `recovery   ${sorted.length} times: median ${seconds(sorted[sorted.length >> 1])}, longest ${seconds(sorted.at(-1))}`,
    `troubles   ${troubles.length}`,
    ...[...examples, ...troubles.slice(0, 2 * EXAMPLES_MAX)].map((line) => `  ${line}`),
  ].join('\n');
}
