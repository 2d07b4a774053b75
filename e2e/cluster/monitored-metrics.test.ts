import { describeWith, removeDirectory, temporaryDirectory } from '../support/index.ts';
import { documentedMetrics, mismatchesOf, scrapeMetrics } from '../support/metrics.ts';
import { eventually } from './load.ts';
import { ALERT_QUERIES, captured, DASHBOARD_QUERIES, type Query } from './monitoring/files.ts';
import { startMonitoredRig } from './monitoring/rig.ts';

/** Prometheus adds these, and the metric `up`. */
const TARGET_LABELS = ['geminga_cluster', 'job', 'instance'];
/** It has samples only where the temporary directory is on a block device. */
const IO_TIME = {
  name: 'geminga_bookie_disk_io_time_seconds_total',
  labels: '{directory="data",device="sda"}',
};

const OF_STORAGE_PAGE =
  /^(bookie|controller_runtime|leader_election|workqueue|geminga_(auditor|bookies?|ledger|metadata|offload|operator|repair|under))(_|$)/;

const SELECTOR = /(\w+)\{(.*?)\}/g;
const MATCHER = /(\w+)(=~|!=|=)"(.*?)"/g;
const LABEL_LIST = /\b(?:by|on) \((.*?)\)/g;

/** The values of each label, by metric. */
function samplesIn(exposition: string) {
  const metrics = new Map([['up', new Map<string, string[]>()]]);
  const assumed =
    exposition.includes(`# TYPE ${IO_TIME.name} `) && !exposition.includes(`\n${IO_TIME.name}{`);
  const lines = assumed ? `${exposition}\n${IO_TIME.name}${IO_TIME.labels} 0` : exposition;
  for (const [, name, pairs = ''] of lines.matchAll(/^(\w+)(\{.*\})? /gm)) {
    const labels = metrics.get(name!) ?? new Map<string, string[]>();
    for (const [, label, , value] of pairs.matchAll(MATCHER))
      labels.set(label!, [...(labels.get(label!) ?? []), value!]);
    metrics.set(name!, labels);
  }
  return metrics;
}

function* missingFrom(served: ReturnType<typeof samplesIn>, { of, expr, shown }: Query) {
  const words = expr.replaceAll(SELECTOR, '').replaceAll(LABEL_LIST, '');
  for (const word of captured(words, /\b(\w*_\w*)\b(?!\()/g)) yield `${of}: ${word} needs a selector`;

  const known = new Set(TARGET_LABELS);
  for (const [, name, matchers] of expr.matchAll(SELECTOR)) {
    const labels = served.get(name!);
    if (!labels) {
      yield `${of}: the metric ${name}`;
      continue;
    }
    for (const label of labels.keys()) known.add(label);
    for (const [, label, operator, wanted] of matchers!.matchAll(MATCHER)) {
      if (TARGET_LABELS.includes(label!)) continue;
      const values = labels.get(label!);
      if (!values) yield `${of}: the label ${label} of ${name}`;
      else if (operator !== '!=' && wanted !== '.*')
        yield* wanted!
          .split('|')
          .filter((value) => !values.includes(value))
          .map((value) => `${of}: ${name}{${label}="${value}"}`);
    }
  }
  const grouped = captured(expr, LABEL_LIST).flatMap((list) => list.split(', '));
  for (const label of [...grouped, ...shown]) if (!known.has(label)) yield `${of}: the label ${label}`;
}

describeWith('etcd', 'the servers', () => {
  let directory: string;
  let rig: Awaited<ReturnType<typeof startMonitoredRig>> | undefined;
  beforeAll(async () => {
    directory = await temporaryDirectory();
    rig = await startMonitoredRig(directory);
  });
  afterAll(async () => {
    await rig?.close();
    await removeDirectory(directory);
  });

  test('serve every metric, label and value that the alerts and the dashboard name', async () => {
    const urls = Object.values(rig!.targets);
    const queries = [...ALERT_QUERIES, ...DASHBOARD_QUERIES];
    let missing: string[] = [];
    const isAllServed = async () => {
      const texts = await Promise.all(urls.map(async (url) => (await fetch(`${url}/metrics`)).text()));
      const served = samplesIn(texts.join('\n'));
      missing = queries.flatMap((query) => [...missingFrom(served, query)]);
      return missing.length === 0;
    };
    // Some appear only after an election, or a first round of work.
    await eventually(isAllServed, () => `nothing serves\n${missing.join('\n')}`);
  });

  test('serve the metrics of docs/metrics.md with its types and labels, and none that no page has', async () => {
    const { broker, bookie, offloader, operator } = rig!.targets;
    const served = await scrapeMetrics(broker, bookie, offloader, operator);
    const documented = documentedMetrics('metrics.md');
    expect(mismatchesOf(documented, served)).toEqual([]);
    const names = [...served.families.keys()].filter((name) => !OF_STORAGE_PAGE.test(name));
    expect([...documented.keys()].sort()).toEqual(names.sort());
  });

  test('serve the metrics of docs/metrics-storage.md with its types and labels, and no others like them', async () => {
    const { broker, bookie, offloader, operator } = rig!.targets;
    const served = await scrapeMetrics(broker, bookie, offloader, operator);
    const documented = documentedMetrics('metrics-storage.md');
    expect(mismatchesOf(documented, served)).toEqual([]);
    const names = [...served.families.keys()].filter((name) => OF_STORAGE_PAGE.test(name));
    expect([...documented.keys()].sort()).toEqual(names.sort());

    for (const url of [broker, bookie, offloader]) {
      const { sumOf } = await scrapeMetrics(url);
      expect(sumOf('geminga_metadata_request_duration_seconds_count')).toBeGreaterThan(0);
    }
    expect(served.sumOf('geminga_bookie_connections')).toBeGreaterThan(0);
  });
});
