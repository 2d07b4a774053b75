import { once } from 'node:events';
import { createServer } from 'node:net';
import { listen } from '@geminga/runtime';

/**
 * While a server restarts, its ports are free for any other process to take. On Linux all of 127/8 is
 * loopback, so each process keeps out of the others' way on an address of its own.
 */
export const OWN_LOOPBACK =
  process.platform === 'linux'
    ? [127, 1 + (process.pid >> 16), (process.pid >> 8) & 255, process.pid & 255].join('.')
    : '127.0.0.1';

export async function freePorts(host: string, count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(servers.map((server) => listen(server, { host, port: 0 })));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
