import { setImmediate as nextTurn } from 'node:timers/promises';
import { Registry } from 'prom-client';
import type { Metrics } from './metrics.ts';

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

const SAMPLES_PER_TURN = 1000;

const underWay = new WeakMap<Metrics, Promise<Buffer>>();

/** All the metrics in Prometheus's text format. Those who ask while a scrape is under way share it. */
export function scrape(metrics: Metrics): Promise<Buffer> {
  let text = underWay.get(metrics);
  if (!text) underWay.set(metrics, (text = render(metrics).finally(() => underWay.delete(metrics))));
  return text;
}

async function render(metrics: Metrics): Promise<Buffer> {
  const { families } = await metrics.collect();
  const parts: Buffer[] = [];
  let sampleCount = 0;
  for (const { metric, samples } of families.values()) {
    // A registry takes anything that has a name and can `get` its values. Its own classes would hash every label.
    const registry = new Registry();
    // It escapes `sharedLabels` once for each object, and a topic's are one object in all its metrics.
    const values = samples.map(({ metricName, labels, value }) => ({
      metricName,
      sharedLabels: labels,
      value,
    }));
    registry.registerMetric({ name: metric.name, get: () => ({ ...metric, values }) } as never);
    parts.push(Buffer.from(await registry.metrics()));
    if ((sampleCount += samples.length) < SAMPLES_PER_TURN) continue;
    sampleCount = 0;
    await nextTurn();
  }
  return Buffer.concat(parts);
}
