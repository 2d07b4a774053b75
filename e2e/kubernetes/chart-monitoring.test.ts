import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { MONITORING_APIS, render } from './render.ts';
import { CHART } from './support.ts';

const scrapers = [{ namespaceSelector: { matchLabels: { team: 'watchers' } } }];
const OFF = { enabled: false };

const monitored = (monitoring = {}, others = {}, release = 'geminga') =>
  render({ monitoring: { enabled: true, scrapers, ...monitoring }, ...others }, release, ...MONITORING_APIS);
const fileOf = (name: string) => parse(readFileSync(`${CHART}/monitoring/${name}`, 'utf8'));
const rulesIn = ({ groups }) => groups.flatMap(({ rules }) => rules);
const dashboardIn = ({ all }) => all('ConfigMap').find(({ metadata }) => metadata.name.includes('dashboard'));

test.each([{}, { monitoring: null }])('with the values %j there is none of it', async (values) => {
  const { objects } = await render(values, 'geminga', ...MONITORING_APIS);
  expect(JSON.stringify(objects)).not.toMatch(/coreos|grafana|9464|"metrics":/);
});

test('only the scrapers may reach the port of metrics', async () => {
  const { all, one } = await monitored();
  const admitted = all('NetworkPolicy').flatMap(({ metadata, spec }) =>
    spec.ingress
      .filter(({ ports }) => ports.some(({ port }) => port === 9464))
      .map((rule) => [metadata.name, rule]),
  );
  const rule = { ports: [{ port: 9464 }], from: scrapers };
  expect(admitted).toEqual(['broker', 'bookie', 'offloader'].map((role) => [`geminga-${role}`, rule]));
  expect(one('Cluster').spec.metrics).toEqual({ enabled: true });
});

test("the alerts and the dashboard are the files', and two releases share nothing", async () => {
  const seen = await Promise.all(
    ['east', 'west'].map(async (release) => {
      const rendered = await monitored({ dashboard: { namespace: 'grafana' } }, {}, release);
      const cluster = `ops/${release}`;
      for (const { spec } of rendered.all('PodMonitor')) {
        expect(spec.podMetricsEndpoints[0].relabelings).toEqual(
          expect.arrayContaining([
            { action: 'replace', targetLabel: 'geminga_cluster', replacement: cluster },
            { action: 'labeldrop', regex: 'namespace' },
          ]),
        );
      }
      expect(rulesIn(rendered.one('PrometheusRule').spec)).toEqual(
        rulesIn(fileOf('alerts.yaml')).map((rule) => ({
          ...rule,
          expr: rule.expr.trim().replaceAll('geminga_cluster!=""', `geminga_cluster="${cluster}"`),
          labels: { ...rule.labels, namespace: 'ops' },
        })),
      );
      const { metadata, data } = dashboardIn(rendered);
      const [key, text] = Object.entries<string>(data)[0]!;
      const { uid, title, panels, templating } = JSON.parse(text);
      expect(panels).toEqual(fileOf('dashboard.json').panels);
      expect(templating.list[1]).toMatchObject({ name: 'cluster', current: { value: cluster } });
      expect(metadata).toMatchObject({ namespace: 'grafana', labels: { grafana_dashboard: '1' } });
      return [metadata.name, key, uid, title];
    }),
  );
  expect(new Set(seen.flat()).size).toBe(8);
});

test('values reach their places', async () => {
  const labels = { release: 'stack' };
  const metricRelabelings = [{ action: 'drop', sourceLabels: ['subscription'], regex: '.+' }];
  const alerts = {
    GemingaLedgersUnderReplicated: { threshold: 20_000_000, for: '1m', severity: 'page' },
    GemingaPublishSlow: { threshold: 0.05 },
    GemingaTopicThrottled: OFF,
  };
  const rendered = await monitored({
    labels,
    podMonitors: { interval: '10s', metricRelabelings },
    rules: { alerts, alertLabels: { team: 'mq' }, docsUrl: 'https://example.com/docs/' },
    dashboard: { annotations: { grafana_folder: 'Messaging' } },
  });
  const { all, one } = rendered;
  for (const { metadata } of [...all('PodMonitor'), one('PrometheusRule')])
    expect(metadata.labels).toMatchObject(labels);
  expect(one('PodMonitor').spec.podMetricsEndpoints).toMatchObject([{ interval: '10s', metricRelabelings }]);
  expect(dashboardIn(rendered).metadata.annotations).toEqual({ grafana_folder: 'Messaging' });
  const named = (name: string) => rulesIn(one('PrometheusRule').spec).find(({ alert }) => alert === name);
  expect(named('GemingaLedgersUnderReplicated')).toMatchObject({
    expr: expect.stringMatching(/\} > 0\n +\)\n\) > 20000000$/),
    for: '1m',
    labels: { severity: 'page', team: 'mq' },
    annotations: { runbook_url: 'https://example.com/docs/runbook.md#losing-a-node' },
  });
  expect(named('GemingaPublishSlow')).toMatchObject({
    expr: expect.stringMatching(/ > 0\.05$/),
    labels: { severity: 'warning' },
  });
  expect(named('GemingaTopicThrottled')).toBeUndefined();
});

test.each([
  [{}, ['bookie', 'broker', 'etcd', 'offloader', 'operator']],
  [{ cluster: OFF }, ['operator']],
  [{ operator: OFF, etcd: { external: { url: 'etcd://etcd:2379' } } }, ['bookie', 'broker', 'offloader']],
])('with %j there are PodMonitors for %j', async (values, components) => {
  const { all } = await monitored({}, values);
  expect(all('PodMonitor').map(({ metadata }) => metadata.name)).toEqual(
    components.map((each) => `geminga-${each}`),
  );
});

test.each([
  [{}, /no (PodMonitor|PrometheusRule) CRD: install the Prometheus operator/],
  [{ rules: OFF }, /no PodMonitor CRD: .*monitoring.podMonitors.enabled=false/],
  [{ podMonitors: OFF }, /no PrometheusRule CRD: .*monitoring.rules.enabled=false/],
])('without the CRDs, %j is refused', async (values, complaint) => {
  await expect(render({ monitoring: { enabled: true, scrapers, ...values } })).rejects.toThrow(complaint);
});

test.each([
  [{ scrapers: [] }, {}, /monitoring.scrapers must name your Prometheus/],
  [{ rules: { alerts: { BacklogOld: OFF } } }, {}, /"BacklogOld", which is none of: GemingaBacklogGrowing/],
  [{ rules: { alerts: { GemingaBookieFull: { threshold: 1 } } } }, {}, /cannot have a threshold/],
  [{ rules: { alerts: { GemingaBacklogOld: { treshold: 1 } } } }, {}, /treshold/],
  [{ podMonitors: { interval: '5m' } }, {}, /interval/],
  [{}, { bookies: { settings: { 'metrics-port': 1 } } }, /bookies.settings cannot have metrics-port/],
])('monitoring %j with %j is refused', async (monitoring, others, complaint) => {
  await expect(monitored(monitoring, others)).rejects.toThrow(complaint);
});
