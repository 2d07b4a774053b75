import { Closer, silentLogger } from '@geminga/runtime';
import { loadSettings } from '@geminga/runtime/settings';
import { BOOKIE_SETTINGS } from '../src/bookie-settings.ts';
import { BROKER_SETTINGS } from '../src/broker-settings.ts';
import { exposuresOf } from '../src/exposure.ts';
import { OFFLOADER_SETTINGS } from '../src/offloader-settings.ts';
import { OPERATOR_SETTINGS } from '../src/operator-settings.ts';
import { authenticatorOf } from '../src/sign-in.ts';
import { STANDALONE_SETTINGS } from '../src/standalone-settings.ts';

const load = (flags, table: any = STANDALONE_SETTINGS): Promise<any> =>
  loadSettings(table, { flags, env: {} });

test.each([
  [{ 'token-issuer': 'x' }, '--token-issuer needs one of --token-secret-file, '],
  [{ 'token-audience': 'x', 'password-file': 'f' }, '--token-audience needs one of'],
  [{ 'token-role-claim': 'x' }, '--token-role-claim needs one of'],
  [{ 'anonymous-role': 'x' }, '--anonymous-role needs one of'],
  [{ 'token-jwks-url': 'https://127.0.0.1:1/keys' }, '--token-jwks-url needs --token-audience'],
  [{ 'token-secret-file': '/nowhere/secret' }, 'cannot read --token-secret-file /nowhere/secret'],
])('%j is refused at the start', async (flags, words) => {
  await expect(authenticatorOf(await load(flags), silentLogger, new Closer())).rejects.toThrow(words);
});

test('keys come over HTTPS, or from loopback', async () => {
  for (const url of ['https://idp.example/a@b', 'http://localhost:1/k', 'http://[::1]:1/k'])
    expect(await load({ 'token-jwks-url': url })).toMatchObject({ 'token-jwks-url': url });
  for (const url of ['http://idp.example/k', 'file:///k', 'idp.example'])
    await expect(load({ 'token-jwks-url': url })).rejects.toThrow('must be an https:// URL');
  for (const url of ['https://me:hunter2@idp.example', 'me:hunter2@idp.example'])
    await expect(load({ 'token-jwks-url': url })).rejects.toThrow(
      /^--token-jwks-url must hold no user or password$/,
    );
});

describe('a server warns', () => {
  const TABLES = {
    standalone: STANDALONE_SETTINGS,
    broker: BROKER_SETTINGS,
    bookie: BOOKIE_SETTINGS,
    offloader: OFFLOADER_SETTINGS,
    operator: OPERATOR_SETTINGS,
  };
  const bind = '0.0.0.0';
  const metadata = 'etcd://127.0.0.1:2379,etcd.example:2379';
  const [DOORS, METRICS, ETCD] = [
    'listens on 0.0.0.0 with NO AUTHENTICATION',
    '--metrics-port listens on 0.0.0.0 without sign-in',
    'etcd at etcd.example:2379 is used with NO AUTH',
  ];

  test.each([
    ['standalone', {}, []],
    ['standalone', { bind: '::1' }, []],
    ['standalone', { bind }, [DOORS]],
    ['standalone', { bind, 'tls-client-ca-file': 'f' }, []],
    ['standalone', { bind, 'password-file': 'f', 'anonymous-role': 'a', superuser: 'b' }, []],
    ['standalone', { bind, 'password-file': 'f', 'anonymous-role': 'a', superuser: 'b,a' }, [DOORS]],
    ['standalone', { bind, 'password-file': 'f', 'metrics-port': '0' }, [METRICS]],
    ['standalone', { 'password-file': 'f', 'metrics-port': '0' }, []],
    ['standalone', { bind, 'metrics-port': '0' }, [DOORS]],
    ['bookie', { bind, metadata: 'etcd://[::1]:2379', 'metrics-port': '0' }, []],
    ['broker', { bind, metadata }, [DOORS, ETCD]],
    ['broker', { bind, metadata, 'token-secret-file': 'f', 'metadata-user': 'u' }, []],
    ['bookie', { bind, metadata: 'etcd://[::1]:2379' }, []],
    ['bookie', { bind, metadata, 'metadata-ca-file': 'f' }, [ETCD]],
    ['offloader', { metadata }, [ETCD]],
    ['offloader', { metadata, 'metadata-cert-file': 'f' }, []],
    ['operator', { bind }, []],
  ])('%s %j: %j', async (server, flags, warnings) => {
    expect(exposuresOf(await load(flags, TABLES[server]))).toEqual(
      warnings.map((words) => expect.stringContaining(words)),
    );
  });
});
