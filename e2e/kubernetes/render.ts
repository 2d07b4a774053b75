import { command } from '@geminga/bench/kubernetes';
import { parseAllDocuments } from 'yaml';
import { CHART } from './support.ts';

/** For `helm template`, which cannot look for the Prometheus operator's CRDs. */
export const MONITORING_APIS = ['PodMonitor', 'PrometheusRule'].map(
  (kind) => `--api-versions=monitoring.coreos.com/v1/${kind}`,
);

/** Into the Kubernetes namespace ops. */
export async function render(values: object = {}, release = 'geminga', ...flags: string[]) {
  const text = await command(
    'helm',
    ['template', release, CHART, '-n', 'ops', '-f-', ...flags],
    JSON.stringify(values),
  );
  const objects = parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
  const all = (kind: string) => objects.filter((object) => object?.kind === kind);
  return { objects, all, one: (kind: string) => all(kind)[0] };
}
