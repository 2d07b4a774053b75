import type { IncomingMessage, ServerResponse } from 'node:http';
import { systemClock } from './clock.ts';
import { HTTP_PROTOCOL } from './http-protocol.ts';
import { createLimitedHttpServer } from './http-server.ts';
import { listen, type ListenAddress } from './listen.ts';
import type { Metrics } from './metrics/metrics.ts';
import type { Service } from './shutdown.ts';
import type { Tls } from './tls/tls.ts';

export interface Probes extends Service {
  readonly port: number;
}

export const UNSENT_SCRAPES_MAX = 16;

type Answer = [status: number, type: string, body: string | Buffer];
type Paths = ReadonlyMap<string, () => Answer | Promise<Answer>>;

/** Serves `/healthz` and `/readyz`, with the same bodies as a broker, and `/metrics` if it is given any. */
export function openProbes(
  address: ListenAddress,
  isReady: () => boolean,
  tls?: Tls,
  metrics?: Metrics,
): Promise<Probes> {
  const ok = json(200, { status: 'ok' });
  const paths = new Map<string, () => Answer | Promise<Answer>>([
    ['/healthz', () => ok],
    ['/readyz', () => (isReady() ? ok : json(503, { reason: 'starting or stopping' }))],
  ]);
  if (metrics) paths.set('/metrics', () => exposed(metrics));
  return open(address, paths, tls);
}

/** Serves `/metrics` alone, to anyone and in plain text. */
export function openMetricsPort(address: ListenAddress, metrics: Metrics): Promise<Probes> {
  return open(address, new Map([['/metrics', () => exposed(metrics)]]), undefined);
}

async function open(address: ListenAddress, paths: Paths, tls: Tls | undefined): Promise<Probes> {
  // Each answer that is not taken holds a whole scrape, and nobody has signed in for it.
  const unsent = new Set<ServerResponse>();
  const { server } = createLimitedHttpServer(systemClock, (request, response) => {
    void answer(request, paths).then(([status, type, body]) => {
      if (request.socket.destroyed) return;
      response.writeHead(status, { 'content-type': type, 'x-content-type-options': 'nosniff' }).end(body);
      if (typeof body === 'string') return;
      unsent.add(response.once('close', () => unsent.delete(response)));
      const [oldest] = unsent;
      if (!oldest || unsent.size <= UNSENT_SCRAPES_MAX) return;
      unsent.delete(oldest);
      oldest.destroy();
    });
  });
  const gate = tls?.guard(server, HTTP_PROTOCOL);
  return {
    port: await listen(server, address),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        gate?.close();
        server.closeAllConnections();
      }),
  };
}

async function answer({ method, url = '' }: IncomingMessage, paths: Paths): Promise<Answer> {
  const serve = paths.get(url.split('?')[0] ?? '');
  if (!serve) return json(404, { reason: `this port serves only ${[...paths.keys()].join(', ')}` });
  if (method !== 'GET' && method !== 'HEAD') return json(405, { reason: 'this port takes GET or HEAD' });
  try {
    return await serve();
  } catch (error) {
    return json(500, { reason: (error as Error).message });
  }
}

async function exposed(metrics: Metrics): Promise<Answer> {
  // Loaded on first use, so that a server which is never scraped does not pay for it.
  const { scrape, METRICS_CONTENT_TYPE } = await import('./metrics/exposition.ts');
  return [200, METRICS_CONTENT_TYPE, await scrape(metrics)];
}

function json(status: number, body: object): Answer {
  return [status, 'application/json', `${JSON.stringify(body)}\n`];
}
