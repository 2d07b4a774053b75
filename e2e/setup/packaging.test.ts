import { cp, mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import {
  adminOutput,
  removeDirectory,
  ROOT,
  run,
  runCli,
  startServer,
  temporaryDirectory,
  type ServerOptions,
} from '../support/index.ts';
import { expectConsoleToWork } from './console-check.ts';

/** With a cold npm cache, most of the time goes to downloads. */
jest.setTimeout(600_000);

/** A user's shell: without the variables and the PATH that `npm test` and git hooks hand down. */
const env = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^(npm_|GIT_)/.test(name))
      .map((name) => [name, undefined]),
  ),
  PATH: process.env
    .PATH!.split(':')
    .filter((directory) => !directory.includes('node_modules'))
    .join(':'),
  NODE_PATH: undefined,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

let scratch: string;
const at = (...path: string[]) => join(scratch, ...path);

async function succeed(cwd: string, ...command: string[]) {
  const { code, stdout, stderr } = await run(command, { cwd, env });
  if (code !== 0) throw new Error(`${command.join(' ')} ended with code ${code}:\n${stdout}${stderr}`);
  return stdout;
}

async function newProject(name: string, ...packages: string[]) {
  await mkdir(at(name));
  await writeFile(at(name, 'package.json'), '{ "type": "module" }');
  await succeed(at(name), 'npm', 'install', ...packages);
  return at(name);
}

const ROUND_TRIP = `
  import { Client } from '@geminga/client';
  const client = new Client({ url: process.argv[1] });
  const producer = await client.createProducer({ topic: 'greetings' });
  await producer.send({ value: 'hello' });
  const reader = await client.createReader({ topic: 'greetings' });
  console.log(String((await reader.receive()).value));
  await client.close();`;

/** Standalone starts, carries a message for the client found in `clientProject`, and ends on SIGTERM. */
async function expectToWork(options: ServerOptions, clientProject = join(ROOT, 'e2e')) {
  const server = await startServer({ ...options, env });
  try {
    const client = [process.execPath, '--input-type=module', '--eval', ROUND_TRIP, server.grpcAddress];
    expect(await succeed(clientProject, ...client)).toBe('hello\n');
    await expectConsoleToWork(server.httpUrl);
    expect(await server.stop()).toBe(0);
    await expect(fetch(server.httpUrl)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
  } finally {
    await server.dispose();
  }
}

function expectInstalledToWork(project: string) {
  return expectToWork({ command: ['node_modules/.bin/geminga', 'standalone'], cwd: project });
}

/** The thread that offloads has to find its chunks, and the packages that only it uses. */
async function expectInstalledToOffload(project: string) {
  const server = await startServer({
    command: ['node_modules/.bin/geminga', 'standalone'],
    cwd: project,
    env,
  });
  try {
    await runCli(['produce', 'kept', '-m', 'hello', '--url', server.grpcAddress]);
    await adminOutput(server.grpcAddress, 'topics set-lakehouse kept --format iceberg');
    await adminOutput(server.grpcAddress, 'topics offload kept');
    const files = await readdir(join(server.dataDir, 'lakehouse'), { recursive: true });
    expect(files).toContainEqual(expect.stringMatching(/\.parquet$/));
  } finally {
    await server.dispose();
  }
}

beforeAll(async () => {
  scratch = await temporaryDirectory();
  const tracked = (await succeed(ROOT, 'git', 'ls-files', '-z')).split('\0');
  for (const file of tracked.filter((each) => each !== '' && existsSync(join(ROOT, each)))) {
    await cp(join(ROOT, file), at('origin', file));
  }
  const settings = ['user.name=test', 'user.email=test@localhost', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ]);
  await succeed(at('origin'), 'git', 'init');
  await succeed(at('origin'), 'git', 'add', '.');
  await succeed(at('origin'), 'git', ...settings, 'commit', '--no-verify', '-m', 'The working tree');
  await succeed(scratch, 'git', 'clone', 'origin', 'a clone');
});

afterAll(() => removeDirectory(scratch));

test('npm start works in a fresh clone, takes flags, passes signals on and leaves the tree clean', async () => {
  await expectToWork({
    command: ['npm', 'start', '--'],
    cwd: at('a clone'),
  });
  expect(await succeed(at('a clone'), 'git', 'status', '--porcelain')).toBe('');
});

test('a tarball from npm pack works without the checkout', async () => {
  const [{ filename }] = JSON.parse(
    await succeed(at('a clone'), 'npm', 'pack', '--json', '--pack-destination', scratch),
  );
  await rename(at('a clone'), at('out of reach'));
  try {
    const project = await newProject('from-tarball', at(filename));
    await expectInstalledToWork(project);
    await expectInstalledToOffload(project);
  } finally {
    await rename(at('out of reach'), at('a clone'));
  }
});

test('an install from git works', async () => {
  await expectInstalledToWork(await newProject('from-git', `git+file://${at('origin')}`));
});

test('the client installs without the server, with its types, and works', async () => {
  await succeed(at('a clone'), 'npm', 'run', 'pack:client', '--', at('client-tarballs'));
  const tarballs = (await readdir(at('client-tarballs'))).map((name) => at('client-tarballs', name));
  const project = await newProject('client-only', ...tarballs);
  expect((await readdir(join(project, 'node_modules/@geminga'))).sort()).toEqual(['client', 'protocol']);
  // Without skipLibCheck, which is the compiler's default, a user's build checks the published types too.
  const imports = ['', '/admin', '/schema'].map((path) => `import '@geminga/client${path}';`);
  await writeFile(join(project, 'uses.mts'), imports.join('\n'));
  const flags =
    '--noEmit --strict --skipDefaultLibCheck --module nodenext --lib es2023 --types node --typeRoots'.split(
      ' ',
    );
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  await succeed(project, process.execPath, tsc, ...flags, join(ROOT, 'node_modules/@types'), 'uses.mts');
  await expectToWork({}, project);
});
