import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import type { ListenAddress } from './door.ts';

/** Binds a server, and returns the port that it got. */
export async function listen(server: Server, { host, port }: ListenAddress): Promise<number> {
  server.listen(port, host);
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

/** `host:port`, with an IPv6 address in brackets. */
export function formatAddress({ host, port }: ListenAddress): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}
