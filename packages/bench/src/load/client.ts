import { Client, type ClientOptions } from '@geminga/client';
import type { Lab } from '../lab.ts';

export function openClient(lab: Lab, options: ClientOptions): Client {
  const client = new Client(options);
  // Not awaited: with the servers gone, closing would wait for unconfirmed sends to time out.
  lab.own({ close: () => void client.close().catch(() => undefined) });
  return client;
}
