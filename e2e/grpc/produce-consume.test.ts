import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GEMINGA, Program, removeDirectory, runCli, temporaryDirectory } from '../support/index.ts';
import { backlog, range, readAll, sendAll, useServer, values } from './helpers.ts';

const world = useServer();
let directory;
beforeAll(async () => (directory = await temporaryDirectory()));
afterAll(() => removeDirectory(directory));

const argsOf = (command, args) => [command, world.topic, '--url', world.server.grpcAddress, ...args];
const produce = (args, input?) => runCli(argsOf('produce', args), { input, cwd: directory });
const FROM_START = ['-s', 's', '-p', 'Earliest'];
const consume = (...args) => runCli(argsOf('consume', [...FROM_START, ...args]));
const startConsume = (...args) => new Program([...GEMINGA, ...argsOf('consume', [...FROM_START, ...args])]);
const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('messages from flags are printed as a table', async () => {
  const produced = await produce([
    '-m',
    'a,b',
    '-m',
    'two\nlines\u001b',
    '-k',
    'k1',
    '-p',
    'x=1=2',
    '-n',
    '2',
  ]);
  expect(produced.stdout).toMatch(
    /^Published 4 messages to persistent:\/\/public\/default\/topic-1 \(.+ to .+\)\n$/,
  );
  const { code, stdout } = await consume('-n', '3');
  expect(code).toBe(0);
  expect(stdout.split('\n').map((row) => row.split(/ {2,}/).slice(2))).toEqual([
    ['KEY', 'PROPERTIES', 'VALUE'],
    ['k1', 'x=1=2', 'a,b'],
    ['k1', 'x=1=2', 'a,b'],
    ['k1', 'x=1=2', 'two\\nlines\\u001b'],
    [],
  ]);
  expect(await backlog(world)).toEqual(['two\nlines\u001b']);
});

test('what consume writes as JSON, produce reads', async () => {
  const lines = [
    '{"key":"own","value":{"id":12345678901234567890},"properties":{"a":"own"},"eventTime":"2024-05-01T12:00:00Z"}',
    '',
    '{"valueBase64":"/w==","keyBase64":"gA=="}',
    '{"value":null}',
  ];
  await writeFile(join(directory, 'in.jsonl'), `\uFEFF${lines.join('\r\n')}`);
  const produced = await produce(['-f', 'in.jsonl', '-k', 'fallback', '-p', 'a=flag', '--output', 'json']);
  const { stdout } = await consume('-n', '3', '--output', 'json');
  const expected = [
    { key: 'own', value: '{"id":12345678901234567890}', properties: { a: 'own' }, eventTime: 1714564800000 },
    { keyBase64: 'gA==', valueBase64: '/w==', properties: { a: 'flag' } },
    { key: 'fallback', value: null },
  ];
  expect(jsonLines(stdout)).toMatchObject(expected);
  expect(JSON.parse(produced.stdout)).toMatchObject({ count: 3, lastId: jsonLines(stdout)[2].id });

  await produce(['--format', 'jsonl', '--compression', 'zstd'], stdout);
  expect(jsonLines((await consume('-n', '3', '--output', 'json')).stdout)).toMatchObject(expected);
});

test('a bad line in a file publishes nothing; in a pipe, all that came before it', async () => {
  const text = '{"value":"good"}\n\n{"vaule":"bad"}\n{"value":"never"}\n';
  await writeFile(join(directory, 'bad.jsonl'), text);
  expect(await produce(['-f', 'bad.jsonl'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^geminga: bad.jsonl, line 3: the field "vaule" is not one of .*\n$/),
  });
  expect(await readAll(world)).toEqual([]);
  expect(await produce(['--format', 'jsonl'], text)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^geminga: standard input, line 3: .* \(1 message published\)\n$/),
  });
  expect(values(await readAll(world))).toEqual(['good']);
});

test('each line of standard input is published as it comes', async () => {
  const reader = await world.client.createReader({ topic: world.topic });
  const program = new Program([...GEMINGA, ...argsOf('produce', [])]);
  program.child.stdin.write('  first \n');
  expect(values([await reader.receive()])).toEqual(['  first ']);
  program.child.stdin.end('last');
  expect((await program.ended).code).toBe(0);
  expect(values([await reader.receive()])).toEqual(['last']);
});

test('a timeout is a failure only if a count was not reached', async () => {
  expect(await consume('--timeout', '50ms')).toMatchObject({ code: 0, stdout: '' });
  await sendAll(world, range(2));
  const { code, stderr } = await consume('--timeout', '1s', '-n', '3');
  expect([code, stderr.split('\n')[1]]).toEqual([1, 'geminga: no message came within 1000 ms, after 2 of 3']);
  expect(await backlog(world)).toEqual([]);
});

test('Ctrl-C saves the acknowledgements and exits 0', async () => {
  await sendAll(world, ['one', 'two']);
  const program = startConsume('-t', 'Key_Shared');
  await program.printed(/two\n/);
  expect((await program.signal('SIGINT')).code).toBe(0);
  expect(await backlog(world)).toEqual([]);
});

test('a closed pipe ends it quietly, and what could not be written is not acknowledged', async () => {
  await sendAll(world, ['written']);
  const program = startConsume();
  await program.printed(/written\n/);
  await new Promise((resolve) => program.child.stdout.destroy().once('close', resolve));
  await sendAll(world, ['unwritten']);
  expect(await program.ended).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Subscribed .*\n$/) });
  expect(await backlog(world)).toEqual(['unwritten']);
});

test.each([
  ['produce', ['-f', 'missing.txt'], /cannot read missing.txt: there is no such file/],
  ['produce', ['-m', 'a', '-f', 'a.txt'], /cannot be used with/],
  ['produce', ['-m', 'a', '-p', 'novalue'], /NAME=VALUE/],
  ['consume', [], /--subscription-name/],
  ['consume', ['-s', 's', '-t', 'round-robin'], /one of exclusive, failover, shared, key_shared/],
  ['consume', ['-s', 's', '--timeout', '5'], /a duration such as/],
])('%s %j fails with one line', async (command, args, reason) => {
  const { code, stderr } = await runCli(argsOf(command, args), { cwd: directory });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^geminga: .*\n$/)]);
  expect(stderr).toMatch(reason);
});
