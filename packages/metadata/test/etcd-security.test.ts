import { generateKeyPairSync } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type Certificates,
  freePorts,
  type LocalEtcd,
  makeCertificates,
  OWN_LOOPBACK,
  startEtcd,
} from '../src/testing/index.ts';
import { cleanUpAfterEach, connect, describeWithEtcd, persistently } from './etcd-support.ts';
import { startProxy } from './tcp-proxy.ts';
import { contents, put, record, write } from './support.ts';

const auth = { user: 'geminga', password: 'open sesame' };

describeWithEtcd('etcd with TLS, client certificates and a password', () => {
  const own = cleanUpAfterEach();
  let etcd: LocalEtcd;
  let tls: Certificates;
  let stranger: Certificates;
  beforeAll(async () => {
    etcd = await startEtcd({ tls: true, auth });
    tls = etcd.tls!;
    const directory = await mkdtemp(join(tmpdir(), 'geminga-tls-'));
    stranger = await makeCertificates(directory, OWN_LOOPBACK);
    await rm(directory, { recursive: true });
  });
  afterAll(() => etcd.stop());

  test('serves calls, batches, watches and leases, also after a restart ended every token', async () => {
    const store = own(await connect(etcd.url.replace('etcds', 'etcd'), { tls, auth }));
    const lease = await store.grantLease(30);
    const watch = record(store, '/w/', (await store.list('/')).revision);
    await Promise.all(['/a', '/b', '/c'].map((key) => write(store, put(key))));
    await write(store, put('/w/before', '', lease.id));
    await watch.atLeast(1);

    await etcd.members[0]!.restart();
    await persistently(() => store.revokeLease(lease.id));
    expect(await watch.atLeast(2)).toEqual([expect.stringMatching(/^\+/), expect.stringMatching(/^-/)]);
    expect(await contents(store)).toEqual({ '/a': '', '/b': '', '/c': '' });
  });

  test.each([
    ['a wrong password', () => ({ tls, auth: { ...auth, password: 'guess' } }), /wrong user or password/],
    ['an unknown CA', () => ({ tls: { ...tls, ca: stranger.ca }, auth }), /TLS failed/],
    ["only the system's roots", () => ({ auth }), /TLS failed/],
    ['no client certificate', () => ({ tls: { ca: tls.ca }, auth }), /TLS failed/],
    ["a stranger's client certificate", () => ({ tls: { ...stranger, ca: tls.ca }, auth }), /TLS failed/],
    ['a key that does not match', () => ({ tls: { ...tls, key: stranger.key }, auth }), /or its key/],
    ['a CA that is no certificate', () => ({ tls: { ...tls, ca: Buffer.from('x') }, auth }), /the CA/],
  ])('is not worth trying again with %s', async (_, options, message) => {
    const error = await persistently(() => connect(etcd.url, options())).catch((thrown: unknown) => thrown);
    expect(error).toMatchObject({ message: expect.stringMatching(message), retryable: false });
  });

  test('must have a certificate for the address that was dialled', async () => {
    const proxy = own(await startProxy(etcd.members[0]!.endpoint, '127.0.0.1'));
    await expect(connect(proxy.url, { tls, auth })).rejects.toThrow(/altnames/);
  });

  test("refuses a prefix that is not the user's", async () => {
    await expect(connect(`${etcd.url}/other`, { tls, auth })).rejects.toMatchObject({
      code: 'PermissionDenied',
    });
  });

  test('is hinted at when it is spoken to without TLS', async () => {
    await expect(connect(etcd.url.replace('etcds', 'etcd'))).rejects.toThrow(/TLS/);
  });
});

describeWithEtcd('opening etcd', () => {
  const own = cleanUpAfterEach();

  test('is worth trying again while it is away, and the error names every endpoint', async () => {
    const endpoints = (await freePorts(OWN_LOOPBACK, 2)).map((port) => `${OWN_LOOPBACK}:${port}`);
    await expect(connect(`etcd://${endpoints.join(',')}`)).rejects.toMatchObject({
      code: 'Unavailable',
      message: expect.stringMatching(endpoints.map((endpoint) => `${endpoint}.*ECONNREFUSED`).join('.*')),
    });
  });

  test('says that it wants a password', async () => {
    const etcd = own(await startEtcd({ auth }));
    await expect(connect(etcd.url)).rejects.toThrow(/wants a user and a password/);
  });

  test('takes a password that it does not need yet', async () => {
    const store = own(await connect(own(await startEtcd()).url, { auth }));
    expect((await write(store, put('/a'))).applied).toBe(true);
  });

  test('renews a token that has expired, for a write and for a watch', async () => {
    const directory = await mkdtemp(join(tmpdir(), 'geminga-jwt-'));
    own({ close: () => rm(directory, { recursive: true }) });
    const keyFile = join(directory, 'token.key');
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    // Early builds of etcd 3.4 cannot read a signing key in PKCS #8.
    await writeFile(keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
    const args = [`--auth-token=jwt,priv-key=${keyFile},sign-method=ES256,ttl=1s`];
    const etcd = own(await startEtcd({ auth, args }));
    const store = own(await connect(etcd.url, { auth }));
    for (const endMs = Date.now() + 2200; Date.now() < endMs;) {
      const { revision } = await write(store, put('/a'));
      const watch = record(store, '/', revision - 1);
      expect(await watch.atLeast(1)).toEqual([`+/a=@${revision}`]);
      watch.cancel();
    }
  });
});
