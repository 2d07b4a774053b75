import { readdir, readFile, writeFile, open } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  addressFlags,
  GEMINGA,
  portOf,
  Program,
  readBanner,
  removeDirectory,
  ROOT,
  run,
  runCli,
  startServer,
  temporaryDirectory,
  type Result,
  type RunOptions,
} from './support/index.ts';

let cwd: string;
let programs: Program[];
beforeEach(async () => {
  cwd = await temporaryDirectory();
  programs = [];
});
afterEach(async () => {
  await Promise.all(programs.map((program) => program.signal('SIGKILL')));
  await removeDirectory(cwd);
});

function standalone(args: string[] = [], env: RunOptions['env'] = {}) {
  const program = new Program([...GEMINGA, 'standalone', ...addressFlags(), ...args], { cwd, env });
  programs.push(program);
  return program;
}

function expectOneLine({ code, stdout, stderr }: Result, ...fragments: string[]) {
  expect(stderr).toMatch(/^geminga: .+\n$/);
  for (const fragment of fragments) expect(stderr).toContain(fragment);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
}

describe('starting', () => {
  test('prints working addresses and the absolute data directory, and logs JSON to stderr', async () => {
    const program = standalone(['--log-level=debug']);
    const { httpUrl, dataDir } = await readBanner(program);
    expect(dataDir).toBe(join(cwd, 'data'));
    expect(await readdir(dataDir)).not.toEqual([]);
    expect((await fetch(`${httpUrl}/readyz`)).status).toBe(200);

    const { stderr } = await program.signal('SIGTERM');
    const logged = stderr
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(logged).toContainEqual(expect.objectContaining({ level: 'info', msg: 'ready', httpUrl }));
  });

  test.each([
    ['pulsar-port', 'pulsarUrl'],
    ['grpc-port', 'grpcAddress'],
    ['http-port', 'httpUrl'],
  ] as const)('refuses a taken --%s', async (flag, address) => {
    const port = portOf((await readBanner(standalone(['--data-dir=first'])))[address]);
    expectOneLine(await standalone([`--${flag}=${port}`]).ended, `${port}`, 'in use');
  });

  test('refuses a directory that is in use, until SIGKILL frees it', async () => {
    const first = standalone();
    const { httpUrl, dataDir } = await readBanner(first);
    expectOneLine(await standalone().ended, dataDir, 'in use');
    expect((await fetch(`${httpUrl}/readyz`)).status).toBe(200);

    await first.signal('SIGKILL');
    await readBanner(standalone());
  });

  test('refuses a data directory that is a file', async () => {
    await writeFile(join(cwd, 'data'), '');
    expectOneLine(await standalone().ended, join(cwd, 'data'));
  });

  test('comes back on the same ports', async () => {
    const server = await startServer();
    try {
      await server.kill();
      await server.restart();
      for (const address of [server.pulsarUrl, server.grpcAddress, server.httpUrl]) {
        expect(server.output).toContain(`${address}\n`);
      }
    } finally {
      await server.dispose();
    }
  });
});

describe.each(['SIGTERM', 'SIGINT'] as const)('%s', (signal) => {
  test('ends a running server with code 0', async () => {
    const program = standalone();
    await readBanner(program);
    expect((await program.signal(signal)).code).toBe(0);
  });

  test('ends a starting server with code 0', async () => {
    // With a pipe as its config file, start-up stands still until we close the pipe.
    await run(['mkfifo', 'config.yaml'], { cwd });
    const program = standalone(['--config=config.yaml']);
    const pipe = await open(join(cwd, 'config.yaml'), 'w');
    const ended = program.signal(signal);
    await pipe.close();
    expect((await ended).code).toBe(0);
    await readBanner(standalone());
  });
});

describe('settings', () => {
  test('come from flags, then variables, then the file', async () => {
    await writeFile(join(cwd, 'geminga.yaml'), '\ufeffdata-dir: from file\r\n');
    const dataDirOf = async (args: string[], env?: RunOptions['env']) =>
      (await readBanner(standalone(['--config=geminga.yaml', ...args], env))).dataDir;
    const env = { GEMINGA_DATA_DIR: 'from variable' };
    expect(await dataDirOf([])).toBe(join(cwd, 'from file'));
    expect(await dataDirOf([], env)).toBe(join(cwd, 'from variable'));
    expect(await dataDirOf(['--data-dir', 'from flag'], env)).toBe(join(cwd, 'from flag'));
  });

  test('--journal-dir holds the journal, and --log-level silences the log', async () => {
    const program = standalone(['--journal-dir=fast', '--log-level=silent']);
    await readBanner(program);
    expect((await program.signal('SIGTERM')).stderr).toBe('');
    expect(await readdir(join(cwd, 'fast'))).not.toEqual([]);
  });

  test.each([
    [['--data-dri=x'], {}, "unknown option '--data-dri=x'"],
    [['--clustr'], {}, 'Did you mean --cluster?'],
    [['--data-dir'], {}, 'argument missing'],
    [['stray'], {}, 'too many arguments'],
    [['--grpc-port=70000'], {}, '--grpc-port must be a port'],
    [['--keep-alive-interval=30'], {}, '--keep-alive-interval must be a duration'],
    [[], { GEMINGA_LEDGER_SIZE: 'big' }, 'GEMINGA_LEDGER_SIZE must be a size'],
    [['--config=absent.yaml'], {}, 'cannot read the config file absent.yaml'],
    [['--config=typo.yaml'], {}, 'typo.yaml:2:1: unknown setting "colour"'],
  ])('%j with %j is refused before anything is created', async (args, env, message) => {
    await writeFile(join(cwd, 'typo.yaml'), 'cluster: a\ncolour: red\n');
    expectOneLine(await standalone(args, env).ended, message);
    expect(await readdir(cwd)).toEqual(['typo.yaml']);
  });
});

describe('geminga', () => {
  test('prints its version', async () => {
    const { version } = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8'));
    expect(await runCli(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
  });

  test('refuses an unknown command', async () => {
    expectOneLine(await runCli(['standalon']), 'Did you mean standalone?');
  });

  test('loads no library but commander to print help', async () => {
    const hook = `export function resolve(name, context, next) {
      if (!/^(node:|file:|\\.|commander$)/.test(name)) throw new Error('loaded ' + name);
      return next(name, context);
    }`;
    await writeFile(join(cwd, 'hook.mjs'), hook);
    const env = { NODE_OPTIONS: `--no-warnings --loader=${pathToFileURL(join(cwd, 'hook.mjs')).href}` };
    expect(await runCli(['standalone', '--help'], { env })).toEqual({
      code: 0,
      stdout: expect.stringContaining('--pulsar-port <port>'),
      stderr: '',
    });
  });
});
