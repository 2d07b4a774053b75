import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { listen } from '@geminga/runtime';
import { filesUnder } from './packed-files.ts';

/**
 * Serves a directory as S3, with its subdirectories as buckets. So a table's location names no machine's path.
 * It ignores conditions, as some stores do, which makes the brokers decide commits by a record in etcd.
 */
export async function serveBuckets(root: string, host: string) {
  mkdirSync(root, { recursive: true });
  const server = createServer((request, response) => {
    buffer(request)
      .then((body) => answer(root, request, body))
      .then(([status, body]) => response.writeHead(status).end(body))
      .catch((error) => response.writeHead(500).end(String(error)));
  });
  const port = await listen(server, { host, port: 0 });
  return {
    env: {
      AWS_ENDPOINT_URL_S3: `http://${host}:${port}`,
      AWS_REGION: 'us-east-1',
      AWS_PROFILE: '',
      AWS_ACCESS_KEY_ID: 'dummy',
      AWS_SECRET_ACCESS_KEY: 'dummy',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function answer(root: string, request: IncomingMessage, body: Buffer): [number, (Buffer | string)?] {
  const { method, headers } = request;
  const { pathname, searchParams } = new URL(request.url!, 'http://s3');
  const path = join(root, decodeURIComponent(pathname));
  if (searchParams.has('list-type')) {
    const items = (existsSync(path) ? filesUnder(path) : [])
      .filter((key) => key.startsWith(searchParams.get('prefix') ?? ''))
      .map((key) => `<Contents><Key>${key}</Key><Size>${statSync(join(path, key)).size}</Size></Contents>`);
    return [200, `<ListBucketResult>${items.join('')}</ListBucketResult>`];
  }
  if (searchParams.has('delete')) {
    for (const [, key] of String(body).matchAll(/<Key>(.*?)<\/Key>/g))
      rmSync(join(path, key!), { force: true });
    return [200, '<DeleteResult></DeleteResult>'];
  }

  const copied = headers['x-amz-copy-source'] as string | undefined;
  const source = method === 'GET' ? path : copied && join(root, decodeURIComponent(copied));
  if (source && !existsSync(source)) return [404, '<Error><Code>NoSuchKey</Code></Error>'];
  const bytes = source ? readFileSync(source) : body;
  if (method === 'GET') {
    const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(headers.range ?? '') ?? [];
    return first ? [206, bytes.subarray(Number(first), Number(last) + 1)] : [200, bytes];
  }
  if (method !== 'PUT') return [501, '<Error><Code>NotImplemented</Code></Error>'];
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
  return copied ? [200, '<CopyObjectResult></CopyObjectResult>'] : [200];
}
