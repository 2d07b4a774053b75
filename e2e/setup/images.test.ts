import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LocalEtcd, startEtcd } from '@geminga/metadata/testing';
import { type LocalS3, startS3 } from '../../packages/lakehouse/test/support/s3.ts';
import {
  addressFlags,
  describeWith,
  HOST,
  Program,
  removeDirectory,
  ROOT,
  run,
  temporaryDirectory,
} from '../support/index.ts';
import { expectConsoleToWork } from './console-check.ts';

const ROLES = ['broker', 'bookie', 'operator'];
const CODECS = ['none', 'lz4', 'zlib', 'zstd', 'snappy'];
/** The lockfile has no other binary of it. */
const HAS_OPENDAL = process.arch === 'x64';

/** Nothing may lead back to the checkout's node_modules. */
const away = { cwd: '/', env: { NODE_PATH: undefined } };

let scratch: string;
const home = (role: string, set = 'host') => join(scratch, set, role, 'root/opt/geminga');
const geminga = (role: string) => [
  process.execPath,
  join(scratch, 'host', role, 'root/usr/local/bin/geminga'),
];
const images = (...args: string[]) => run([process.execPath, `${ROOT}scripts/images.js`, ...args]);

function filesOf(directory: string) {
  const paths = readdirSync(directory, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => statSync(join(directory, path)).isFile()).sort();
}

const binariesOf = (directory: string) => filesOf(directory).filter((path) => path.endsWith('.node'));
const isRequired = (path: string) => !path.includes('opendal');

async function succeed(...command: string[]) {
  const { code, stdout, stderr } = await run(command, away);
  if (code !== 0) throw new Error(`${command.join(' ')} ended with code ${code}:\n${stdout}${stderr}`);
  return stdout;
}

beforeAll(async () => {
  scratch = await temporaryDirectory();
  const strictUmask = ['sh', '-c', 'umask 077 && exec "$@"', 'sh'];
  await succeed(...strictUmask, process.execPath, `${ROOT}scripts/images.js`, `--stage=${scratch}/host`);
}, 300_000);

afterAll(() => removeDirectory(scratch));

describe.each([
  {
    role: 'broker',
    commands: ['broker', 'offloader', 'produce', 'consume', 'admin', 'explain', 'tokens', 'perf'],
    natives: [
      '@node-rs/bcrypt',
      '@node-rs/crc32',
      'koffi',
      'lz4-napi',
      ...(HAS_OPENDAL ? ['opendal'] : []),
      'snappy',
    ],
    without: /@kubernetes|duckdb/,
  },
  {
    role: 'bookie',
    commands: ['bookie'],
    natives: ['@node-rs/crc32', 'fs-native-extensions', 'koffi'],
    without: /@kubernetes|zod|zstd|ajv|aws|parquet/,
  },
  { role: 'operator', commands: ['operator'], natives: ['koffi'], without: /etcd3|zstd|aws|parquet/ },
])('the $role image', ({ role, commands, natives, without }) => {
  test('holds only what it needs', () => {
    const files = filesOf(home(role));
    expect(binariesOf(home(role))).toEqual(natives.map((name) => `node_modules/${name}/binding.node`));
    expect(files.filter((path) => without.test(path) || /\.([cm]?ts|map)$/.test(path))).toEqual([]);
    expect(files).toContainEqual(expect.stringMatching(/^licenses\/commander@.*\/LICENSE$/));
    // OpenDAL's binary is several times all the rest.
    const sizes = files.filter(isRequired).map((path) => statSync(join(home(role), path)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(role === 'broker' ? 12e6 : 5e6);
  });

  test('can be read by any user', () => {
    const paths = readdirSync(home(role), { recursive: true, encoding: 'utf8' });
    expect(paths.filter((path) => (statSync(join(home(role), path)).mode & 0o004) === 0)).toEqual([]);
    expect(statSync(join(home(role), 'lib/main.js')).mode & 0o777).toBe(0o755);
  });

  test('offers its own commands, and refuses others in one line', async () => {
    const listed = (await succeed(...geminga(role), '--help')).match(/(?<=^ {2})[a-z]+/gm);
    expect(listed).toEqual([...commands, 'help']);
    expect(await run([...geminga(role), 'standalone'], away)).toEqual({
      code: 1,
      stdout: '',
      stderr: "geminga: unknown command 'standalone'\n",
    });
  });
});

test('only the broker image has the console, with the licences of what is in it', () => {
  const files = filesOf(home('broker'));
  expect(files).toContainEqual(expect.stringMatching(/^licenses\/react-dom@.*\/LICENSE$/));
  expect(ROLES.filter((role) => filesOf(home(role)).includes('console/index.html'))).toEqual(['broker']);
});

// A server does without it in silence, so no other test would notice.
test('the bundled koffi can trim the allocator', async () => {
  const chunk = filesOf(home('broker')).find((path) => path.startsWith('lib/koffi'))!;
  const script = `(await import(process.argv[1])).default.load('libc.so.6').func('int malloc_trim(size_t)')(0)`;
  await succeed(process.execPath, '--input-type=module', '--eval', script, join(home('broker'), chunk));
});

test('the staged operator watches an empty Kubernetes, and ends on SIGTERM', async () => {
  const api = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://api');
    if (searchParams.has('watch')) response.flushHeaders();
    else if (request.method !== 'GET') request.pipe(response);
    else if (/\/(leases|customresourcedefinitions)\/./.test(pathname)) response.writeHead(404).end('{}');
    else response.end('{ "metadata": { "resourceVersion": "1" }, "items": [] }');
  });
  await once(api.listen(0, HOST), 'listening');
  const server = `http://${HOST}:${(api.address() as AddressInfo).port}`;
  const KUBECONFIG = join(scratch, 'kubeconfig');
  writeFileSync(
    KUBECONFIG,
    `{ current-context: a, contexts: [{ name: a, context: { cluster: a, user: a } }], users: [{ name: a }],
       clusters: [{ name: a, cluster: { server: '${server}', insecure-skip-tls-verify: true } }] }`,
  );
  const operator = new Program([...geminga('operator'), 'operator', `--bind=${HOST}`, '--http-port=0'], {
    ...away,
    env: { ...away.env, KUBECONFIG },
  });
  try {
    await operator.printed(/is ready/);
    expect(await operator.signal('SIGTERM')).toMatchObject({ code: 0 });
  } finally {
    await operator.signal('SIGKILL');
    api.close().closeAllConnections();
  }
});

test('--arch gives the binaries of another architecture', async () => {
  const [arch, elfMachine] = process.arch === 'arm64' ? ['amd64', 62] : ['arm64', 183];
  expect(await images(`--stage=${scratch}/other`, `--arch=${arch}`, 'broker', 'bookie')).toMatchObject({
    code: 0,
  });
  for (const role of ['broker', 'bookie']) {
    const machines = binariesOf(home(role, 'other')).map(
      (path) => readFileSync(join(home(role, 'other'), path))[18],
    );
    expect(binariesOf(home(role, 'other')).filter(isRequired)).toEqual(
      binariesOf(home(role)).filter(isRequired),
    );
    expect(new Set(machines)).toEqual(new Set([elfMachine]));
  }
}, 300_000);

test('the builder gets the flags, and only the names are printed', async () => {
  const builder = 'echo building';
  const { stdout, stderr } = await images(
    '--builder',
    builder,
    '--registry=r.test/x',
    '--tag=7',
    '--base=b:1',
  );
  expect(stdout).toBe(ROLES.map((role) => `r.test/x/geminga-${role}:7\n`).join(''));
  expect(stderr).toMatch(/building .*--target=bookie .*BASE=b:1 --tag=r.test\/x\/geminga-bookie:7 /);
});

test.each([
  [['standalone'], /a role must be one of/],
  [['--arch=mips'], /--arch must be one of/],
  [['--tag='], /--tag is empty/],
  [['--builder=false', 'bookie'], /`false .*` failed/],
])('%j fails', async (args, stderr) => {
  expect(await images(...args)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(stderr) });
});

/** It plays AWS's token service, which gives a pod's service account its key, and a Google that refuses. */
async function startCloud({ env }: LocalS3) {
  const server = createServer(({ url }, response) => {
    if (url !== '/') return void response.writeHead(403).end();
    response.end(`<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>${env.AWS_ACCESS_KEY_ID}</AccessKeyId>
      <SecretAccessKey>${env.AWS_SECRET_ACCESS_KEY}</SecretAccessKey>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`);
  });
  await once(server.listen(0, HOST), 'listening');
  const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  writeFileSync(join(scratch, 'token'), 'test-token');
  return {
    close: () => server.close().closeAllConnections(),
    env: {
      ...env,
      AWS_ACCESS_KEY_ID: undefined,
      AWS_SECRET_ACCESS_KEY: undefined,
      AWS_ENDPOINT_URL_STS: url,
      AWS_ROLE_ARN: 'arn:aws:iam::000000000000:role/test',
      AWS_WEB_IDENTITY_TOKEN_FILE: join(scratch, 'token'),
      STORAGE_EMULATOR_HOST: url,
    },
  };
}

describeWith('etcd', 'staged servers', () =>
  describeWith('seaweedfs', 'with an object store', stagedServers),
);

function stagedServers() {
  let etcd: LocalEtcd;
  let s3: LocalS3;
  let cloud: Awaited<ReturnType<typeof startCloud>>;
  let grpc: string | undefined;
  let http: string | undefined;
  const servers: Program[] = [];

  function start(command: string, ...flags: string[]) {
    const image = geminga(command === 'bookie' ? 'bookie' : 'broker');
    const server = new Program([...image, command, `--config=${scratch}/config.yaml`, ...flags], {
      ...away,
      env: { ...away.env, ...cloud.env },
    });
    servers.unshift(server);
    if (command === 'broker') return server.printed(/gRPC +(\S+)\n +HTTP +(\S+)\n/);
    return server.printed(command === 'offloader' ? /HTTP +(\S+)\n/ : /gRPC +(\S+)\n/);
  }

  const client = (words: string) => succeed(...geminga('broker'), ...words.split(' '), `--url=${grpc}`);

  async function offload(topic: string, flags: string) {
    await client(`produce ${topic} -m kept`);
    await client(`admin topics set-lakehouse ${topic} ${flags}`);
    await client(`admin topics offload ${topic}`);
  }

  beforeAll(async () => {
    [etcd, s3] = await Promise.all([startEtcd(), startS3()]);
    cloud = await startCloud(s3);
    writeFileSync(join(scratch, 'config.yaml'), `metadata: ${etcd.url}\nbind: ${HOST}\n`);
    await Promise.all(
      [1, 2, 3].map((n) => start('bookie', `--data-dir=${scratch}/bookie-${n}`, '--port=0', '--http-port=0')),
    );
    [, grpc, http] = await start('broker', '--offload-threads=0', ...addressFlags());
    await start('offloader', '--http-port=0');
  }, 120_000);

  afterAll(async () => {
    await Promise.all(servers.map((server) => server.signal('SIGKILL')));
    cloud.close();
    await Promise.all([etcd.stop(), s3.stop()]);
  });

  // Each format is a chunk of its own, which a thread has to find.
  test.each(['iceberg', 'delta', 'hudi'])('offload to %s in S3, and replay from it', async (format) => {
    await offload(format, `--format=${format} --location=s3://${s3.bucket}/tables --bookie-time=0`);
    // Only a ledger that is closed can go.
    await client(`admin topics unload ${format}`);
    const status = async () =>
      JSON.parse(await client(`admin topics offload-status ${format} --output json`));
    while ((await status()).partitions[0].bytesOnBookies > 0) await sleep(100);
    expect(await client(`consume ${format} -s late -p earliest -n 1`)).toContain('kept');
  });

  test('serve the console, and find the thread that decodes for it', () => expectConsoleToWork(http!));

  test("hear Google's answer through OpenDAL's binary", async () => {
    await expect(offload('google', '--format=delta --location=gs://lake')).rejects.toThrow(
      HAS_OPENDAL ? 'access is denied' : 'needs the optional package opendal',
    );
  });

  test('carry and compact a message with each codec, and end on SIGTERM', async () => {
    const values = CODECS.map((codec) => codec.repeat(200));
    for (const [at, codec] of CODECS.entries())
      await client(`produce t -m ${values[at]} --compression ${codec}`);
    const lines = (await client(`consume t -s s -p earliest -n ${CODECS.length} --output json`)).trim();
    expect(lines.split('\n').map((line) => JSON.parse(line).value)).toEqual(values);

    // Each of these loads code that nothing before it did.
    await client('admin namespaces set-persistence public/default -e 3 -w 3 -a 2');
    await client('perf -n 10');

    // Compaction runs in a thread, which has to find its own chunk and each codec.
    for (const codec of CODECS)
      await client(`produce keyed -k a -m ${codec.repeat(200)} --compression ${codec}`);
    await client('admin topics compact keyed');
    const compaction = JSON.parse(await client('admin topics compaction-status keyed -w --output json'));
    expect(compaction).toMatchObject({ state: 'succeeded', entries: 1 });

    for (const server of servers) expect(await server.signal('SIGTERM')).toMatchObject({ code: 0 });
  });
}
