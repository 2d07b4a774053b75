import { posix } from 'node:path';
import { locationUnder } from '../../src/stores/location.ts';
import { temporaryName } from '../../src/stores/temporary.ts';
import { pathsIn } from '../support/stores.ts';
import { bytesOf, expectAllToFail, failure, storeContract } from './contract.ts';
import { type Handler, httpServers, openWith } from './servers.ts';

const serve = httpServers();
const USER = { HADOOP_USER_NAME: 'lake' };
const files = new Map<string, Buffer>();
const directories = new Set<string>();

function makeDirectories(path: string): void {
  for (let at = path; at !== '/'; at = posix.dirname(at)) directories.add(at);
}

/** As much of a NameNode and a DataNode as the store uses. Every file is as old as can be. */
const hadoop: Handler = async (request, response) => {
  const url = new URL(request.url!, `http://${request.headers.host}`);
  const query = Object.fromEntries(url.searchParams);
  const path = decodeURIComponent(url.pathname).replace(/^\/webhdfs\/v1|\/$/g, '');
  const fail = (status: number, exception: string, message = '') =>
    response.writeHead(status).end(JSON.stringify({ RemoteException: { exception, message } }));
  if (query['user.name'] !== USER.HADOOP_USER_NAME) return fail(403, 'AccessControlException');
  if (['CREATE', 'OPEN'].includes(query.op!) && !query.datanode) {
    return response.writeHead(307, { location: `${url.href}&datanode=1` }).end();
  }
  const file = files.get(path);
  const children = [...files.keys(), ...directories].filter((child) => posix.dirname(child) === path);
  switch (query.op) {
    case 'OPEN': {
      const start = Number(query.offset ?? 0);
      if (!file) return fail(404, 'FileNotFoundException');
      if (start > file.length) return fail(403, 'EOFException', 'Cannot seek after EOF');
      return response.end(file.subarray(start, start + Number(query.length ?? Infinity)));
    }
    case 'CREATE':
      makeDirectories(posix.dirname(path));
      files.set(path, Buffer.alloc(0));
      files.set(path, Buffer.concat(await request.toArray()));
      break;
    case 'RENAME': {
      const to = query.destination!;
      if (!file || !directories.has(posix.dirname(to))) return fail(404, 'FileNotFoundException');
      if (files.has(to) && query.renameoptions !== 'OVERWRITE')
        return fail(403, 'FileAlreadyExistsException');
      files.set(to, file).delete(path);
      break;
    }
    case 'MKDIRS':
      makeDirectories(path);
      break;
    case 'DELETE':
      if (children.length > 0) return fail(403, 'PathIsNotEmptyDirectoryException');
      files.delete(path);
      directories.delete(path);
      break;
    default: {
      if (!directories.has(path)) return fail(404, 'FileNotFoundException');
      const FileStatus = children.map((child) => ({
        pathSuffix: posix.basename(child),
        type: files.has(child) ? 'FILE' : 'DIRECTORY',
        length: files.get(child)?.length,
        modificationTime: 0,
      }));
      return response.end(JSON.stringify({ FileStatuses: { FileStatus } }));
    }
  }
  return response.end();
};

const rootAt = async (handler: Handler) => (await serve(handler)).replace('http:', 'webhdfs:');

describe('a model of WebHDFS', () => {
  let root: string;
  beforeAll(async () => void (root = await rootAt(hadoop)));

  describe('the contract', () => {
    // The model's files would look abandoned at once, so each store is opened, and tidies, only once.
    const stores: Record<string, ReturnType<typeof openWith>> = {};
    storeContract((name) => (stores[name] ??= openWith(USER, locationUnder(root, name))));
  });

  test("a crash's temporary file is removed, and so are emptied directories", async () => {
    makeDirectories('/tidy');
    files.set(`/tidy/${temporaryName()}`, bytesOf('half'));
    const store = await openWith(USER, `${root}/tidy`);
    await store.write('a/b/c', bytesOf('c'));
    expect(await pathsIn(store)).toEqual(['a/b/c']);
    await store.delete(['a/b/c']);
    expect(directories).not.toContain('/tidy');
  });

  test('another user is denied', async () => {
    const store = await openWith({ HADOOP_USER_NAME: 'other' }, `${root}/t`);
    await expectAllToFail(store, failure('PermissionDenied', 'AccessControlException'));
  });
});

test('a body that stalls fails', async () => {
  const root = await rootAt((_, response) => response.writeHead(200, { 'content-length': 4 }).write('ab'));
  const store = await openWith({ GEMINGA_STORE_TIMEOUT_MS: '50' }, `${root}/t`);
  await expect(store.read('a')).rejects.toMatchObject(failure('Unavailable', 'timed out'));
});

test('a server that is not WebHDFS does not look like an empty one', async () => {
  const store = await openWith(USER, `${await rootAt((_, response) => response.writeHead(404).end())}/t`);
  await expectAllToFail(store, failure('InvalidArgument', 'HTTP status 404'));
});
