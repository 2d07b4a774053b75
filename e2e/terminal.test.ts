import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { addressFlags, GEMINGA, removeDirectory, runCli, temporaryDirectory } from './support/index.ts';
import { shellQuoted, Terminal } from './support/terminal.ts';

const CTRL_C = '\x03';
const AWKWARD = `it's $(touch ran) "a:b" \\ *!é`;

let home: string;
let server: Terminal;
let url: string;
let token: string;
let admin: AdminClient;
const opened: Terminal[] = [];

function open(command: readonly string[], env = {}) {
  const access = { GEMINGA_URL: url, GEMINGA_TOKEN: token };
  opened.push(new Terminal(command, { cwd: home, env: { HOME: home, ...access, ...env } }));
  return opened.at(-1)!;
}
const geminga = (words: string, env = {}) => open([...GEMINGA, ...words.split(' ')], env);

async function publish(keys: string) {
  const client = new Client({ url, token });
  const producer = await client.createProducer({ topic: 'orders' });
  for (const key of keys) await producer.send({ key, value: key });
  await client.close();
}

beforeAll(async () => {
  home = await temporaryDirectory();
  writeFileSync(join(home, 'secret'), 'a secret that is long enough to sign tokens');
  const flags = ['--data-dir=data', '--token-secret-file=secret', '--superuser=root', ...addressFlags()];
  server = open([...GEMINGA, 'standalone', ...flags]);
  token = (
    await runCli('tokens create --secret-file secret -s root'.split(' '), { cwd: home })
  ).stdout.trim();
  await server.shows(/\n +Data /);
  url = /\n +gRPC +(\S+)/.exec(server.screen)![1]!;

  admin = new AdminClient({ url, token });
  await admin.createTenant({ tenant: 'acme' });
  await admin.createNamespace({ namespace: 'acme/billing' });
  await publish('abcab');
  await admin.createSubscription({ topic: `acme/billing/${AWKWARD}`, subscription: 'audit trail' });
});

afterAll(async () => {
  admin.close();
  await Promise.all(opened.map((each) => each.close()));
  await removeDirectory(home);
});

describe('progress', () => {
  test('perf redraws one line, fits it to a narrowed terminal, and on Ctrl-C leaves only its report', async () => {
    const perf = geminga('perf -n 100000 --rate 10');
    await perf.shows(
      /^Producing {2}░+ +0% {2}\d+\/100,000 messages {2}[\d.]+\/s {2}\w+ left {2}\d+ consumed$/,
    );
    expect(perf.written).toContain('\x1b[2m░');
    await perf.resize(40);
    await perf.shows(/^ +0% {2}\d+\/100,000 messages {2}\w+ left$/);
    perf.type(CTRL_C);
    expect(await perf.ended).toBe(0);
    expect(perf.screen).toMatch(/^ +MESSAGES.*\nproduced .*\nconsumed .*$/);
  });

  test("compact -w shows the broker's count, without colour if NO_COLOR is set", async () => {
    const compact = geminga('admin topics compact orders -w', { NO_COLOR: '1' });
    expect(await compact.ended).toBe(0);
    expect(compact.written).toMatch(/Compacting {2}█+ {2}100% {2}10\/10 entry reads/);
    expect(compact.screen).toMatch(/^State: +succeeded\nKept: +3 entries, \d+ B$/);
  });

  test('a wait for an offload is cleared by Ctrl-C, by its end and by a failure', async () => {
    const policy = { level: 'topic', target: 'orders', name: 'lakehouse' } as const;
    await admin.setPolicy({ ...policy, value: { format: 'delta', commitIntervalMs: 3_600_000 } });
    // A table's first commit does not wait for the interval.
    expect(
      await runCli(['admin', 'topics', 'offload', 'orders', `--url=${url}`], {
        env: { GEMINGA_TOKEN: token },
      }),
    ).toMatchObject({ code: 0, stderr: '' });
    await publish('abc');
    const wait = (env = {}) => geminga('admin topics offload-status orders -w', env);
    const [interrupted, dumb] = [wait(), wait({ TERM: 'dumb' })];
    for (const each of [interrupted, dumb]) await each.shows(/^Offloading {2}░+ +0% {2}0\/3 entries/);

    interrupted.type(CTRL_C);
    expect(await interrupted.ended).toBe(130);
    expect(interrupted.screen).toBe('Offloading goes on. offload-status -w waits for it again.');

    const offload = geminga('admin topics offload orders');
    expect(await Promise.all([offload.ended, dumb.ended])).toEqual([0, 0]);
    expect(offload.written).toContain('100%  3/3 entries');
    expect(offload.screen).toMatch(/^State: +caught up\n/);
    expect(dumb.written.replaceAll('\r\n', '')).not.toMatch(/\p{Cc}/u);

    await publish('d');
    const failed = wait();
    await failed.shows('0/1 entries');
    await admin.removePolicy(policy);
    expect(await failed.ended).toBe(1);
    expect(failed.screen).toBe('geminga: persistent://public/default/orders has no lakehouse policy');
  });
});

describe('completion', () => {
  /** Each prints the words that the completed line comes to, in place of running it. */
  const POSIX = `geminga() { if [ "$1" = completion ]; then ${GEMINGA.map(shellQuoted).join(' ')} "$@"; else printf '<%s>' "$@"; echo; fi; }; PS1='ready> '`;
  const FISH = `function geminga; if test $argv[1] = completion; ${GEMINGA.map(shellQuoted).join(' ')} $argv; else; printf '<%s>' $argv; echo; end; end; function fish_prompt; echo 'ready> '; end`;
  const SHELLS = {
    bash: [['--rcfile', 'rc'], 'rc', `${POSIX}; eval "$(geminga completion bash)"`],
    zsh: [['-d'], '.zshrc', `${POSIX}; autoload compinit; compinit -uD; eval "$(geminga completion zsh)"`],
    fish: [['-C', 'source rc.fish'], 'rc.fish', `${FISH}; geminga completion fish | source`],
  } as const;

  for (const [shell, [flags, rcFile, rc]] of Object.entries(SHELLS)) {
    // No other test needs zsh or fish, so they are not fetched.
    const isMissing = shell !== 'bash' && spawnSync(shell, ['--version']).status !== 0;
    (isMissing ? test.skip : test)(`by Tab in ${shell}`, async () => {
      writeFileSync(join(home, rcFile), rc);
      // Or fish would make completions of every manual page.
      mkdirSync(join(home, '.local/share/fish/generated_completions'), { recursive: true });
      const terminal = open([shell, ...flags], {
        GEMINGA_COMPLETION_TIMEOUT: '30s',
        GEMINGA_TOKEN: undefined,
        T: token,
        ZDOTDIR: home,
      });
      await terminal.shows(/ready>$/);
      terminal.type(
        'geminga admin --token $T topics peek-m\t persistent://acme/b\tit\t -s a\t --ca-file=sec\t\r',
      );
      await terminal.shows(/^<admin>.*\n.*ready>$/m);
      const words = ['topics', 'peek-messages', `persistent://acme/billing/${AWKWARD}`, '-s', 'audit trail'];
      expect(terminal.screen).toContain(`<${[...words, '--ca-file=secret'].join('><')}>`);
      expect(existsSync(join(home, 'ran'))).toBe(false);
    });
  }

  test('is silent when the broker refuses', async () => {
    const question = { input: 'geminga admin tenants get a', env: { GEMINGA_URL: url } };
    expect(await runCli(['completion', 'fish', '--answer'], question)).toEqual({
      code: 0,
      stdout: 'words\n',
      stderr: '',
    });
  });
});

describe('logs', () => {
  test("a server's are text on a terminal, and so is its audit", async () => {
    server.type(CTRL_C);
    expect(await server.ended).toBe(0);
    expect(server.written).toContain('\x1b[32mINFO');
    expect(server.screen).toMatch(/^\S+Z INFO {2}ready version=.*\n(.*\n)*Geminga \S+ is ready\n/m);
    expect(server.screen).toMatch(/^\S+Z INFO .*role=root.*acme/m);
    expect(server.screen).toMatch(/Z INFO {2}stopping$/m);
    expect(server.screen).not.toMatch(/"msg"|settings=/);
  });

  test('--log-format json holds on a terminal, and format-logs reads that', async () => {
    const json = open([...GEMINGA, 'standalone', '--data-dir=other', '--log-format=json', ...addressFlags()]);
    await json.shows(/\n +Data /);
    expect(json.written).not.toContain('\x1b');
    const { code, stdout, stderr } = await runCli(['format-logs', '-', 'absent'], {
      cwd: home,
      input: json.written,
    });
    expect(json.screen).toMatch(/^\{"level":"info".*"settings":.*"msg":"ready"\}$/m);
    expect(stdout).toMatch(/^\S+Z INFO {2}ready version=.*\n(.*\n)*Geminga \S+ is ready\n/m);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^geminga: cannot read absent: ENOENT/)]);
  });
});
