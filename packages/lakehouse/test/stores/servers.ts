import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { listen } from '@geminga/runtime';
import type { ObjectStore } from '../../src/stores/api.ts';
import { openStore, type StoreOptions } from '../../src/stores/open.ts';

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

/** Call it while tests are defined. The servers that it then starts end with the file's tests. */
export function httpServers(): (handler: Handler) => Promise<string> {
  const servers: ReturnType<typeof createServer>[] = [];
  afterAll(() => {
    for (const server of servers) server.close().closeAllConnections();
  });
  return async (handler) => {
    const server = createServer((request, response) => void handler(request, response));
    servers.push(server);
    return `http://127.0.0.1:${await listen(server, { host: '127.0.0.1', port: 0 })}`;
  };
}

/** Opens it with these variables, and none of the developer's. They stay, since SDKs read some later. */
export function openWith(
  env: Record<string, string>,
  location: string,
  options?: StoreOptions,
): Promise<ObjectStore> {
  const others = Object.entries(process.env).filter(
    ([name]) => !/^(AWS|GOOGLE|STORAGE|ALIBABA|OSS|HADOOP|GEMINGA)_/.test(name),
  );
  process.env = { ...Object.fromEntries(others), ...env };
  return openStore(location, options);
}
