import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeWith, removeDirectory, ROOT, temporaryDirectory } from '../support/index.ts';
import { CONDITIONS, MINUTES } from './monitoring/conditions.ts';
import { ALERT_QUERIES, ALERTS, ALERTS_FILE, captured, DASHBOARD_QUERIES } from './monitoring/files.ts';

const NOT_SCRAPED = 'GemingaNotScraped';
const NAMES = ALERTS.map(({ alert }) => alert);

const read = (path: string) => readFileSync(ROOT + path, 'utf8');

test.each(ALERTS)('$alert has a severity, a summary, a section to read, and its row in the docs', (rule) => {
  const [page, anchor] = rule.annotations.runbook.split('#');
  const anchors = captured(read(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
  expect(anchors).toContain(anchor);
  expect(rule.annotations.summary).toMatch(/^[^{}]+$/);
  expect(['critical', 'warning', 'info']).toContain(rule.labels.severity);

  const row = captured(read('docs/monitoring.md'), /^\|(.+)\|$/gm)
    .map((line) => line.split('|').map((cell) => cell.trim()))
    .find(([name]) => name === `\`${rule.alert}\``);
  const threshold = /> ([\d.]+)\n$/.exec(rule.expr)?.[1] ?? '';
  expect(row?.slice(2)).toEqual([threshold, rule.for ?? '', rule.labels.severity]);
});

test('every selector in the alerts can be narrowed to one release', () => {
  const selectors = ALERTS.flatMap(({ expr }) => captured(expr, /\{(.*?)\}/g));
  expect(selectors.filter((matchers) => !matchers.startsWith('geminga_cluster!=""'))).toEqual([]);
});

describeWith('promtool', 'promtool', (promtool) => {
  let directory: string;
  beforeAll(async () => {
    directory = await temporaryDirectory();
  });
  afterAll(() => removeDirectory(directory));

  async function accepts(verb: 'check' | 'test', contents: string | object) {
    const file = typeof contents === 'string' ? contents : join(directory, 'input.json');
    if (file !== contents) await writeFile(file, JSON.stringify(contents));
    const { status, stdout, stderr } = spawnSync(promtool, [verb, 'rules', file], { encoding: 'utf8' });
    expect(stdout + stderr).toMatch(/^\s*SUCCESS/m);
    expect(status).toBe(0);
  }

  test('accepts the alerts', () => accepts('check', ALERTS_FILE));

  test("parses the dashboard's queries", () => {
    const rules = DASHBOARD_QUERIES.map(({ expr }, index) => ({ record: `query${index}`, expr }));
    return accepts('check', { groups: [{ name: 'dashboard', rules }] });
  });

  test('sees each alert fire alone on its condition, with the labels that it shows, and stay quiet near it', () => {
    expect([...Object.keys(CONDITIONS), NOT_SCRAPED].sort()).toEqual(NAMES.toSorted());
    const eval_time = `${MINUTES}m`;
    const inputs: object[] = [];
    const checks: object[] = [];
    const give = (cluster: string | undefined, series: Record<string, string>) => {
      for (const [selector, values] of Object.entries(series)) {
        const target = `${cluster ? `geminga_cluster="${cluster}",` : ''}${selector.includes('instance=') ? '' : 'instance="one",'}`;
        inputs.push({ series: selector.replace('{', `{${target}`), values });
      }
    };
    const expectFiring = (expr: string, ...names: string[]) => {
      const exp_samples = names.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 }));
      checks.push({ expr: `count by (alertname) (${expr})`, eval_time, exp_samples });
    };
    const firing = (...matchers: string[]) => `ALERTS{${['alertstate="firing"', ...matchers].join()}}`;

    // Each case is a cluster of its own in one Prometheus, which also shows that they are kept apart.
    for (const [name, { fires, quiet }] of Object.entries(CONDITIONS)) {
      const shown = ALERT_QUERIES.find(({ of }) => of === name)!.shown.map((label) => `${label}!=""`);
      fires.forEach((series, index) => {
        const cluster = `${name} fires ${index}`;
        give(cluster, series);
        expectFiring(firing(`geminga_cluster="${cluster}"`), name);
        expectFiring(firing(`geminga_cluster="${cluster}"`, ...shown), name);
      });
      quiet.forEach((series, index) => {
        const cluster = `${name} quiet ${index}`;
        give(cluster, series);
        expectFiring(`max_over_time(${firing(`geminga_cluster="${cluster}"`)}[${eval_time}])`);
      });
    }
    expectFiring(firing(`alertname="${NOT_SCRAPED}"`));
    const withGeminga = { input_series: inputs.splice(0), promql_expr_test: checks.splice(0) };

    // Apache Pulsar, BookKeeper and other operators have some of the same metrics.
    for (const name of ['GemingaBacklogOld', 'GemingaProcessDown', 'GemingaOperatorFailing'])
      give(undefined, CONDITIONS[name]!.fires[0]!);
    expectFiring(firing(), NOT_SCRAPED);
    const withOthers = { input_series: inputs, promql_expr_test: checks };

    const tests = [withGeminga, withOthers].map((group) => ({ interval: '1m', ...group }));
    return accepts('test', { rule_files: [ALERTS_FILE], evaluation_interval: '1m', tests });
  });
});
