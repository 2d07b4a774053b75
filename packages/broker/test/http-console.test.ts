import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { startSecuredWorld } from './auth/support.ts';
import { tokenIsRole } from './sign-in/support.ts';

/* What a browser needs of the HTTP door: the admin service as JSON, and the console's files. */

const consoleDirectory = mkdtempSync(join(tmpdir(), 'geminga-console-'));
let world, shop;

beforeAll(async () => {
  world = await startSecuredWorld({
    consoleDirectory,
    authenticator: { ...tokenIsRole, schemes: ['Bearer', 'Basic'] },
  });
  shop = await world.newShop();
});
afterAll(async () => {
  await world.close();
  rmSync(consoleDirectory, { recursive: true });
});

/** The path goes as it is, which `fetch` would tidy. */
async function ask(method, path, headers = {}, body?) {
  const { port } = new URL(world.servers[1].endpoints.httpUrl);
  const sending = request({ host: '127.0.0.1', port, method, path, headers, agent: false }).end(body);
  const [response] = await once(sending, 'response');
  return {
    status: response.statusCode,
    headers: response.headers,
    bytes: Buffer.concat(await response.toArray()),
  };
}

async function call(method, fields: unknown = {}, headers = {}) {
  const all = { authorization: 'Bearer root', 'content-type': 'application/json', ...headers };
  const body = typeof fields === 'string' ? fields : JSON.stringify(fields);
  const { bytes, ...answer } = await ask('POST', `/geminga.v1.Admin/${method}`, all, body);
  expect(answer.headers['cache-control']).toBe('no-store');
  return { ...answer, body: JSON.parse(bytes.toString()) };
}

describe('the admin service as JSON', () => {
  test('says who is calling', async () => {
    expect((await call('GetCaller', '')).body).toEqual({
      role: 'root',
      authenticated: true,
      superuser: true,
      cluster: 'test',
      broker: world.servers[1].broker.id,
      version: 'test',
    });
    const { body } = await call('GetCaller', {}, { authorization: 'Bearer shop-admin' });
    expect(body).toMatchObject({ role: 'shop-admin', superuser: false });
  });

  test('passes JSON fields as values and bytes as base64, and audits a change', async () => {
    const { topic } = shop;
    const policy = { level: 'topic', target: topic, name: 'messageTtl' };
    expect(await call('SetPolicy', { ...policy, value: { seconds: 600 } })).toMatchObject({
      status: 200,
      body: {},
    });
    expect(world.audited.at(-1)).toMatchObject({ role: 'root', method: 'setPolicy', outcome: 'Done' });
    expect((await call('GetPolicies', policy)).body.policies).toMatchObject([{ value: { seconds: 600 } }]);
    const { position } = (await call('PublishMessage', { topic, value: 'hi', key: null })).body;
    expect((await call('ExamineEntry', { topic })).body.entry.messages).toMatchObject([
      { position, value: 'aGk=' },
    ]);
  });

  test.each<any>([
    [
      412,
      'InvalidArgument',
      'GetTopic',
      { topic: 't', Topic: 't' },
      'the request has no field "Topic"; it has topic',
    ],
    [412, 'InvalidArgument', 'GetTopic', '{"__proto__":{}}', 'has no field "__proto__"'],
    [412, 'InvalidArgument', 'GetTopic', [], 'the request must be a JSON object'],
    [412, 'InvalidArgument', 'GetTopic', { topic: '\ud800' }, 'topic has half of a surrogate pair'],
    [412, 'InvalidArgument', 'DeleteTopic', { force: 'false' }, 'force must be true or false'],
    [412, 'InvalidArgument', 'CreateTopic', { partitions: 1.5 }, 'partitions must be a whole number'],
    [412, 'InvalidArgument', 'GetPositionAt', { timeMs: 2 ** 53 }, 'timeMs must be a whole number'],
    [
      412,
      'InvalidArgument',
      'CreateNamespace',
      { permissions: [{ actions: [1] }] },
      'permissions[0].actions[0] must be a string',
    ],
    [412, 'InvalidArgument', 'PublishMessage', { properties: { a: 1 } }, 'properties["a"] must be a string'],
    [
      412,
      'InvalidArgument',
      'SetPolicy',
      `{"value":${'['.repeat(40)}${']'.repeat(40)}}`,
      'value is nested more than',
    ],
    [404, 'NamespaceNotFound', 'GetNamespace', { namespace: 'a/b' }, 'does not exist'],
    [404, 'NotFound', 'constructor', {}, 'geminga.v1.Admin has no method "constructor"'],
    [400, 'Malformed', 'GetCaller', '{', 'the body is not JSON'],
    [400, 'Malformed', 'DeleteTopic?force=true', {}, 'not in the query'],
    [413, 'MessageTooLarge', 'GetCaller', ' '.repeat(300_000), 'a body is at most'],
  ])('%#: answers %d %s from %s', async (status, code, method, fields, reason) => {
    expect(await call(method, fields)).toMatchObject({
      status,
      body: { code, reason: expect.stringContaining(reason) },
    });
  });

  test('takes only POST, and none from a page of another site', async () => {
    const { status } = await ask('GET', '/geminga.v1.Admin/GetCaller', { authorization: 'Bearer root' });
    expect(status).toBe(405);
    const from = (origin) => call('GetCaller', {}, { origin });
    expect(await from('http://other.example')).toMatchObject({
      status: 403,
      body: { code: 'PermissionDenied' },
    });
    expect(await from(world.servers[1].endpoints.httpUrl)).toMatchObject({ status: 200 });
  });

  test('tells a stranger the ways to sign in, and has no browser open a dialog over a page', async () => {
    const stranger = (more = {}) => call('GetCaller', {}, { authorization: '', ...more });
    const body = { code: 'Unauthenticated', schemes: ['Bearer', 'Basic'] };
    expect(await stranger()).toMatchObject({
      status: 401,
      body,
      headers: { 'www-authenticate': expect.stringContaining('Basic') },
    });
    expect(await stranger({ 'x-requested-with': 'a page' })).toMatchObject({
      body,
      headers: { 'www-authenticate': 'Bearer realm="geminga"' },
    });
  });
});

describe("the console's files", () => {
  let unbuilt;
  beforeAll(async () => {
    unbuilt = await ask('GET', '/');
    mkdirSync(join(consoleDirectory, 'assets'));
    for (const name of ['index.html', 'secret', 'assets/main-1.js'])
      writeFileSync(join(consoleDirectory, name), name);
    symlinkSync('../secret', join(consoleDirectory, 'assets/link'));
  });

  test('are said to be missing until they are built', () => {
    expect(`${unbuilt.status} ${unbuilt.bytes}`).toMatch(/^404 .*have not been built/);
  });

  test('need no sign-in, and only assets are cached', async () => {
    const page = await ask('GET', '/?from=link', { 'accept-encoding': 'gzip;q=0' });
    expect(page.bytes.toString()).toBe('index.html');
    expect(page.headers).toMatchObject({
      'content-type': 'text/html; charset=utf-8',
      'cache-control': 'no-store',
      'content-security-policy': expect.stringMatching(
        /^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'/,
      ),
    });
    const asset = await ask('GET', '/assets/main-1.js', { 'accept-encoding': 'br, gzip' });
    expect(gunzipSync(asset.bytes).toString()).toBe('assets/main-1.js');
    expect(asset.headers).toMatchObject({
      'content-type': 'text/javascript; charset=utf-8',
      'content-encoding': 'gzip',
      'cache-control': expect.stringContaining('immutable'),
    });
    expect(await ask('HEAD', '/')).toMatchObject({
      status: 200,
      headers: { 'content-length': '10' },
      bytes: { length: 0 },
    });
    expect((await ask('POST', '/')).status).toBe(405);
  });

  test.each(['../secret', '%2e%2e/secret', '..%2fsecret', 'link', '', '../admin/v2/tenants'])(
    '/assets/%s is none of them',
    async (name) => {
      expect((await ask('GET', `/assets/${name}`)).status).toBe(404);
    },
  );
});
