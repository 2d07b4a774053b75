import { createServer, type IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { listen, type ListenAddress } from '@geminga/runtime';
import type { Door } from './door.ts';

export interface HttpDoorOptions {
  readonly address: ListenAddress;
  readonly isReady: () => boolean;
}

/** Serves the probes. Error bodies have a `reason`, as Pulsar's do. */
export async function openHttpDoor({ address, isReady }: HttpDoorOptions): Promise<Door> {
  const server = createServer((request, response) => {
    const [status, body] = answer(request, isReady());
    response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
  });
  const port = await listen(server, address);
  return {
    port,
    async close() {
      const closed = promisify(server.close.bind(server))();
      server.closeAllConnections();
      await closed;
    },
  };
}

function answer({ method, url = '' }: IncomingMessage, ready: boolean): [status: number, body: object] {
  const [path = ''] = url.split('?');
  if (/^\/(admin|lookup)\//.test(path))
    return [501, { reason: "Geminga does not implement Pulsar's REST API" }];
  if (path !== '/healthz' && path !== '/readyz')
    return [404, { reason: 'the paths are /healthz and /readyz' }];
  if (method !== 'GET' && method !== 'HEAD') return [405, { reason: 'probes take GET or HEAD' }];
  return path === '/healthz' || ready ? [200, { status: 'ok' }] : [503, { reason: 'starting or stopping' }];
}
