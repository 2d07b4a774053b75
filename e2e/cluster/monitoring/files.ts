import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { ROOT } from '../../support/index.ts';

export const ALERTS_FILE = `${ROOT}charts/geminga/monitoring/alerts.yaml`;

export const ALERTS: any[] = parse(readFileSync(ALERTS_FILE, 'utf8')).groups.flatMap(({ rules }) => rules);

const DASHBOARD = JSON.parse(readFileSync(`${ROOT}charts/geminga/monitoring/dashboard.json`, 'utf8'));

export const captured = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((match) => match[1]!);

/** `shown` are the labels that its text or legend reads. */
export interface Query {
  readonly of: string;
  readonly expr: string;
  readonly shown: readonly string[];
}

export const ALERT_QUERIES: Query[] = ALERTS.map(({ alert, expr, annotations }) => ({
  of: alert,
  expr,
  shown: captured(annotations.description, /\$labels\.(\w+)/g),
}));

/** With the variables filled in, as Grafana would. */
export const DASHBOARD_QUERIES: Query[] = [
  ...DASHBOARD.panels.flatMap(({ title, targets = [] as any[] }) =>
    targets.map(({ expr, legendFormat }) => ({
      of: title,
      expr,
      shown: captured(legendFormat, /\{\{(\w+)/g),
    })),
  ),
  ...DASHBOARD.templating.list
    .filter(({ type }) => type === 'query')
    .map(({ name, query }) => {
      const [, expr, label] = /^label_values\((.+), (\w+)\)$/.exec(query)!;
      return { of: `$${name}`, expr, shown: [label] };
    }),
].map((query) => ({
  ...query,
  expr: query.expr
    .replaceAll('$__rate_interval', '1m')
    .replaceAll('$cluster', 'main')
    .replaceAll(/\$(namespace|topic)\b/g, '.*'),
}));
