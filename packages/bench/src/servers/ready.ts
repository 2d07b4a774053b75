import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { LOOPBACK, type ServerProcess } from './server-process.ts';

const PATIENCE_MS = 10_000;

/** Asks a server that has announced its port for /readyz, and returns the time from its launch to the 200. */
export async function timeToReadyMs(server: ServerProcess, port: number): Promise<number> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const request = get({ host: LOOPBACK, port, path: '/readyz', agent: false, signal });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const elapsedMs = performance.now() - server.launchedAtMs;
  response.resume();
  if (response.statusCode !== 200) throw new Error(`/readyz answered ${String(response.statusCode)}`);
  return elapsedMs;
}
