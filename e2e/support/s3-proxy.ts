import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { HOST } from './server.ts';

export interface S3Request {
  readonly method: string;
  /** The object's key, or the first of a batch of deletes. */
  readonly key: string;
  /** They can be changed until it is passed on. */
  readonly headers: IncomingMessage['headers'];
}

/** The request, or its answer, waits for it. If it gives `{ status }` before, that is the answer. */
export type S3Hook = (request: S3Request, when: 'before' | 'after') => unknown;

export interface S3Proxy {
  readonly endpoint: string;
  hook: S3Hook | undefined;
  close(): Promise<void>;
}

/** Passes requests on to the test's own S3 server, unchanged, so that their signatures hold. */
export async function startS3Proxy(target: string): Promise<S3Proxy> {
  const { hostname, port } = new URL(target);

  async function relay(incoming: IncomingMessage) {
    const { method = '', url: path = '', headers } = incoming;
    const body = await buffer(incoming);
    const deleted = method === 'POST' ? /<Key>(.*?)<\/Key>/.exec(body.toString())?.[1] : undefined;
    const key = deleted ?? decodeURIComponent(/^\/[^/?]+\/?([^?]*)/.exec(path)?.[1] ?? '');
    const seen = { method: deleted ? 'DELETE' : method, key, headers };
    const { hook } = proxy;
    const { status } = ((await hook?.(seen, 'before')) ?? {}) as { status?: number };
    if (status) return { status, headers: {}, body: '' };
    const outgoing = request({ hostname, port, method, path, headers, agent: false }).end(body);
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    const answerBody = await buffer(answer);
    await hook?.(seen, 'after');
    return { status: answer.statusCode!, headers: answer.headers, body: answerBody };
  }

  const server = createServer((incoming, response) => {
    relay(incoming).then(
      ({ status, headers, body }) => response.writeHead(status, headers).end(body),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, HOST), 'listening');
  const proxy: S3Proxy = {
    endpoint: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    hook: undefined,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return proxy;
}
