import { MONITORING_APIS, render } from './render.ts';
import { CLIENT, type Site } from './support.ts';

const scrapers = [{ podSelector: { matchLabels: { app: CLIENT } } }];

/** The client pod stands in for Prometheus, whose CRDs the cluster need not have. */
export const MONITORING = {
  enabled: true,
  scrapers,
  podMonitors: { enabled: false },
  rules: { enabled: false },
};

const PRINT_ANSWERS = `Promise.all(process.argv.slice(1).map(async (url) => (await fetch(url)).text()))
  .then((texts) => console.log(JSON.stringify(texts)))`;

/** Follows each PodMonitor as Prometheus would. Resolves with what each pod answers, by its name. */
export async function scrapePodMonitors(site: Site): Promise<Record<string, string>> {
  const { all } = await render({ monitoring: { enabled: true, scrapers } }, 'geminga', ...MONITORING_APIS);
  const { items } = await site.get('pods');
  const targets = all('PodMonitor').flatMap(({ spec: { selector, podMetricsEndpoints } }) => {
    const [{ port, path }] = podMetricsEndpoints;
    return items
      .filter(({ metadata }) =>
        Object.entries(selector.matchLabels).every(([key, value]) => metadata.labels[key] === value),
      )
      .map(({ metadata, spec, status }) => {
        const { containerPort } = spec.containers[0].ports.find(({ name }) => name === port);
        return { pod: metadata.name, url: `http://${status.podIP}:${containerPort}${path}` };
      });
  });
  const texts = JSON.parse(
    await site.kubectl(`exec ${CLIENT} -- node -e`, PRINT_ANSWERS, ...targets.map(({ url }) => url)),
  );
  return Object.fromEntries(targets.map(({ pod }, index) => [pod, texts[index]]));
}
