import type { IncomingMessage } from 'node:http';
import { systemClock } from './clock.ts';
import { HTTP_PROTOCOL } from './http-protocol.ts';
import { createLimitedHttpServer } from './http-server.ts';
import { listen, type ListenAddress } from './listen.ts';
import type { Service } from './shutdown.ts';
import type { Tls } from './tls/tls.ts';

export interface Probes extends Service {
  readonly port: number;
}

/** Serves `/healthz` and `/readyz`, with the same bodies as a broker. */
export async function openProbes(address: ListenAddress, isReady: () => boolean, tls?: Tls): Promise<Probes> {
  const { server } = createLimitedHttpServer(systemClock, (request, response) => {
    const [status, body] = answer(request, isReady());
    response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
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

function answer({ method, url = '' }: IncomingMessage, isReady: boolean): [status: number, body: object] {
  const [path] = url.split('?');
  if (path !== '/healthz' && path !== '/readyz')
    return [404, { reason: 'the paths are /healthz and /readyz' }];
  if (method !== 'GET' && method !== 'HEAD') return [405, { reason: 'probes take GET or HEAD' }];
  return path === '/healthz' || isReady ? [200, { status: 'ok' }] : [503, { reason: 'starting or stopping' }];
}
