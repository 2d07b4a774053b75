import type { ServerResponse } from 'node:http';
import { s3Env } from '../support/s3.ts';
import { memoryRegister, pathsIn } from '../support/stores.ts';
import { bytesOf, expectAllToFail, failure } from './contract.ts';
import { type Handler, httpServers, openWith } from './servers.ts';

// What SeaweedFS cannot be made to do.

const serve = httpServers();

async function storeAt(handler: Handler, env = {}) {
  return openWith({ ...s3Env(await serve(handler)), ...env }, 's3://bucket/t');
}

function refuse(response: ServerResponse, status: number, code: string) {
  response.writeHead(status).end(`<Error><Code>${code}</Code><Message>No.</Message></Error>`);
}

/** Passes the probe, and leaves the rest to `handler`. */
function honouringConditions(handler: Handler): Handler {
  return (request, response) => {
    if (request.method === 'POST') response.end('<DeleteResult/>');
    else if (!request.url!.includes('probe')) handler(request, response);
    else if (request.headers['if-none-match']) refuse(response, 412, 'PreconditionFailed');
    else response.end();
  };
}

test('opening sends nothing, and the stores of a bucket share a connection and a probe', async () => {
  const seen: { isProbe: boolean; port?: number }[] = [];
  const answer = honouringConditions((_, response) => response.end());
  const env = s3Env(
    await serve((request, response) => {
      seen.push({ isProbe: request.url!.includes('probe'), port: request.socket.remotePort });
      answer(request, response);
    }),
  );
  const stores = await Promise.all(['a', 'b', 'c'].map((name) => openWith(env, `s3://bucket/${name}`)));
  expect(seen).toEqual([]);
  for (const store of stores) await store.create('v1', bytesOf('1'));
  expect(seen.filter(({ isProbe }) => isProbe)).toHaveLength(2);
  expect(new Set(seen.map(({ port }) => port)).size).toBe(1);
});

test('a create that meets a conflict, or loses its answer, finds out who won', async () => {
  const puts = [
    (response: ServerResponse) => refuse(response, 409, 'ConditionalRequestConflict'),
    (response: ServerResponse) => response.destroy(),
    (response: ServerResponse) => refuse(response, 412, 'PreconditionFailed'),
  ];
  const store = await storeAt(
    honouringConditions(({ method }, response) =>
      method === 'PUT' ? puts.shift()!(response) : response.end('mine'),
    ),
  );
  expect(await store.create('v1', bytesOf('mine'))).toBe(true);
  expect(puts).toEqual([]);
});

test('a server that ignores the condition is not trusted with it', async () => {
  const written: string[] = [];
  const env = s3Env(
    await serve(({ method, url }, response) => {
      if (method === 'PUT' && !url!.includes('probe')) written.push(url!);
      response.end(method === 'PUT' ? '' : '<DeleteResult/>');
    }),
  );
  const alone = await openWith(env, 's3://bucket/t');
  await expect(alone.create('v1', bytesOf('1'))).rejects.toMatchObject(
    failure('InvalidArgument', 'no atomic'),
  );
  const helped = await openWith(env, 's3://bucket/t', { register: memoryRegister() });
  expect(await helped.create('v1', bytesOf('1'))).toBe(false);
  expect(written).toEqual([]);
});

test('a body that breaks off is read again, and one that stalls fails', async () => {
  let count = 0;
  const half = (response: ServerResponse, then?: () => void) =>
    response.writeHead(200, { 'content-length': 4 }).write('ab', then);
  const flaky = await storeAt((_, response) =>
    count++ ? response.end('abcd') : half(response, () => response.destroy()),
  );
  expect((await flaky.read('a')).toString()).toBe('abcd');
  const stalling = await storeAt((_, response) => half(response), { GEMINGA_STORE_TIMEOUT_MS: '50' });
  await expect(stalling.read('a')).rejects.toMatchObject(failure('Unavailable', 'timed out'));
});

test('a server that ignores a range is not believed', async () => {
  const store = await storeAt((_, response) => response.end('abcd'));
  await expect(store.read('a', { start: 2, end: 4 })).rejects.toThrow('ignores ranges');
});

test('a listing follows its pages', async () => {
  const store = await storeAt(({ url }, response) => {
    const page = Number(/continuation-token=(\d)/.exec(url!)?.[1] ?? 0);
    const next = `<IsTruncated>${page < 2}</IsTruncated><NextContinuationToken>${page + 1}</NextContinuationToken>`;
    response.end(`<ListBucketResult>${next}<Contents><Key>t/${page}</Key></Contents></ListBucketResult>`);
  });
  expect(await pathsIn(store)).toEqual(['0', '1', '2']);
});

test('deletes go in batches, and a refusal within one is a failure', async () => {
  const sizes: number[] = [];
  const store = await storeAt(async (request, response) => {
    const body = (await request.toArray()).join('');
    if (request.headers['content-md5']) sizes.push(body.split('<Key>').length - 1);
    const denial = '<Error><Key>t/2000</Key><Code>AccessDenied</Code><Message>No.</Message></Error>';
    response.end(`<DeleteResult>${body.includes('t/2000') ? denial : ''}</DeleteResult>`);
  });
  const paths = Array.from({ length: 2001 }, (_, index) => `${index}`);
  await expect(store.delete(paths)).rejects.toMatchObject(failure('PermissionDenied', 't/2000'));
  expect(sizes).toEqual([1000, 1000, 1]);
});

test('a missing bucket is named by every call', async () => {
  const store = await storeAt((_, response) => refuse(response, 404, 'NoSuchBucket'));
  await expectAllToFail(store, failure('InvalidArgument', 'the bucket does not exist'));
});

test('missing credentials are named', async () => {
  const store = await storeAt((_, response) => response.end(), {
    AWS_ACCESS_KEY_ID: '',
    AWS_SECRET_ACCESS_KEY: '',
  });
  await expectAllToFail(store, failure('PermissionDenied', 'no credentials'));
});

test.each([
  ['AWS_ENDPOINT_URL_S3', '127.0.0.1:9000'],
  ['GEMINGA_S3_PATH_STYLE', 'yes'],
  ['GEMINGA_STORE_TIMEOUT_MS', '10s'],
])('a bad %s is named', async (name, value) => {
  await expect(storeAt(() => undefined, { [name]: value })).rejects.toMatchObject(
    failure('InvalidArgument', name),
  );
});
