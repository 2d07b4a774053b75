import { appendFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findEtcd, freePorts, makeCertificates, OWN_LOOPBACK, startEtcd } from '@geminga/metadata/testing';
import { GemingaError } from '@geminga/protocol';
import { silentLogger } from '@geminga/runtime';
import { loadSettings } from '@geminga/runtime/settings';
import { METADATA_SETTINGS } from '../src/metadata-settings.ts';
import { openMetadata, waitForEtcd } from '../src/open-metadata.ts';

const load = (flags: Record<string, string>) => loadSettings(METADATA_SETTINGS, { flags, env: {} });
const testWithEtcd = findEtcd() !== undefined || process.env.CI === 'true' ? test : test.skip;

let metadata: string;
beforeAll(async () => {
  metadata = `etcd://${OWN_LOOPBACK}:${(await freePorts(OWN_LOOPBACK, 1))[0]}`;
});

test.each(['1s', '2500ms', '4'])('a lease of %s is refused', async (ttl) => {
  await expect(load({ 'lease-ttl': ttl })).rejects.toThrow('--lease-ttl must be a whole number of seconds');
});

test.each([
  ['metadata', 'etcd://me:hunter2@a:1'],
  ['metadata-user', 'me:hunter2'],
])('a password in --%s is refused without being repeated', async (name, text) => {
  const { message } = (await load({ [name]: text }).catch((error: unknown) => error)) as Error;
  expect(message).toContain('--metadata-password-file');
  expect(message).not.toContain('hunter2');
});

test('--metadata is required', async () => {
  await expect(openMetadata(await load({}), silentLogger)).rejects.toThrow('--metadata is required');
});

test.each([
  [{ 'metadata-user': 'me' }, '--metadata-user needs --metadata-password-file'],
  [{ 'metadata-key-file': '/k' }, '--metadata-key-file needs --metadata-cert-file'],
  [{ 'metadata-ca-file': '/no/such' }, 'cannot read --metadata-ca-file /no/such'],
  [{ 'metadata-ca-file': '/dev/null' }, '--metadata-ca-file /dev/null is empty'],
])('%j is refused', async (flags, message) => {
  await expect(openMetadata(await load({ metadata, ...flags }), silentLogger)).rejects.toThrow(message);
});

test('the wait for etcd is logged, and ends with the reason to stop', async () => {
  const stopping = new AbortController();
  const logger = {
    ...silentLogger,
    warn: (_: object, message: string) => stopping.abort(new Error(message)),
  };
  await expect(openMetadata(await load({ metadata }), logger, stopping.signal)).rejects.toThrow(
    'waiting for etcd',
  );
});

testWithEtcd(
  'certificates and a password come from files, a late etcd is waited for, and renewal is followed',
  async () => {
    const directory = await mkdtemp(join(tmpdir(), 'geminga-'));
    const etcd = await startEtcd({ tls: true, auth: { user: 'me', password: ' secret ' } });
    try {
      await writeFile(join(directory, 'password'), ' secret \n');
      const settings = await load({
        metadata: etcd.url,
        'metadata-ca-file': etcd.tls!.caFile,
        'metadata-cert-file': etcd.tls!.certFile,
        'metadata-key-file': etcd.tls!.keyFile,
        'metadata-user': 'me',
        'metadata-password-file': join(directory, 'password'),
      });
      await etcd.members[0]!.kill();
      const said: string[] = [];
      const logger = { ...silentLogger, info: (_: object, message: string) => said.push(message) };
      const [store] = await Promise.all([openMetadata(settings, logger), etcd.members[0]!.restart()]);
      expect((await store.compareAndSwap('/a', 0, Buffer.from('1'))).applied).toBe(true);

      // etcd and we share these files, and neither will know the old CA.
      Object.assign(etcd.tls!, await makeCertificates(dirname(etcd.tls!.caFile), OWN_LOOPBACK));
      said.length = 0;
      // One more change, so that the reload that is awaited comes after the last of the files.
      await appendFile(etcd.tls!.certFile, '\n');
      while (!said.includes('reloaded files that have changed')) await sleep(20);
      await etcd.members[0]!.restart();
      expect((await store.get('/a'))?.revision).toBeGreaterThan(0);
      await store.close();
    } finally {
      await etcd.stop();
      await rm(directory, { recursive: true });
    }
  },
);

test('a later step of start-up is repeated while etcd fails it, and for nothing else', async () => {
  const failures = [new GemingaError('Unavailable', 'etcd at 127.0.0.1:2379: context deadline exceeded')];
  const step = () => (failures.length > 0 ? Promise.reject(failures.pop()!) : Promise.resolve('joined'));
  expect(await waitForEtcd(step, silentLogger)).toBe('joined');

  for (const lasting of [
    new GemingaError('Unavailable', 'the journal cannot be read'),
    new GemingaError('PermissionDenied', 'etcd at 127.0.0.1:2379: permission denied'),
  ]) {
    failures.push(lasting);
    await expect(waitForEtcd(step, silentLogger)).rejects.toBe(lasting);
  }
});
