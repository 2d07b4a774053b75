import { authorize } from '@geminga/protocol';
import type { Metrics } from '@geminga/runtime';
import { Refusal } from '../refusal.ts';
import { Reply, type Route, route } from '../route.ts';

export function metricsRoute(metrics: Metrics | undefined): Route {
  return route('GET', '/metrics', async ({ service, principal }) => {
    // Its labels name every tenant's topics.
    authorize(service.authorizer, principal, 'inspect', {});
    if (!metrics) throw new Refusal(404, 'this broker was started without metrics');
    // Loaded on first use, so that a server which is never scraped does not pay for it.
    const { scrape, METRICS_CONTENT_TYPE } = await import('@geminga/runtime/exposition');
    return new Reply(200, await scrape(metrics), { 'content-type': METRICS_CONTENT_TYPE });
  });
}
