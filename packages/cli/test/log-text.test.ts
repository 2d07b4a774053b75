import { toText } from '../src/logs/text.ts';
import { paintFor, unpainted } from '../src/terminal.ts';

const time = '2026-01-02T03:04:05.678Z';
const record = (fields) =>
  JSON.stringify({ level: 'info', time, pid: 1, hostname: 'h', msg: 'm', ...fields });
const text = (fields) => toText(record(fields), unpainted);

test('a record is one line: time, level, message and fields', () => {
  expect(
    text({ msg: 'loaded', topic: 'persistent://a/b/c', ms: 3, ids: [1, 2], why: 'it moved', none: '' }),
  ).toBe(`${time} INFO  loaded topic=persistent://a/b/c ms=3 ids=[1,2] why="it moved" none=""`);
});

test('an error has its message on the line, and its stack indented below', () => {
  const err = {
    type: 'Error',
    message: 'no space',
    stack: 'Error: no space\n    at f (a.js:1)',
    code: 'ENOSPC',
  };
  expect(text({ level: 'error', err }).split('\n')).toEqual([
    `${time} ERROR m err="no space" err.code=ENOSPC`,
    '    Error: no space',
    '        at f (a.js:1)',
  ]);
});

test('only "ready" loses its settings', () => {
  expect(text({ msg: 'ready', id: 'b', settings: { a: 1 } })).toBe(`${time} INFO  ready id=b`);
  expect(text({ settings: { a: 1 } })).toBe(`${time} INFO  m settings={"a":1}`);
});

test("users' text forges no line and no field, and drives no terminal", () => {
  const evil = `x\r\n${time} ERROR forged\x1b[2J\x9b2J\u2028\u202e`;
  const err = { message: evil, stack: evil, [evil]: evil };
  const fields = { time: evil, level: evil, msg: evil, [evil]: evil, nested: { [evil]: [evil] }, err };
  const [first, ...others] = text(fields).split('\n');
  expect(others.map((line) => line.slice(0, 4))).toEqual(['    ', '    ']);
  expect([first, ...others].join('')).toMatch(/^[ -~]+$/);
  expect(text({ role: 'me admin=true' })).toContain('role="me admin=true"');
});

test('a prefix stays, and so does a line that is no record', () => {
  expect(toText(`[pod/a/broker] ${record({})}`, unpainted)).toBe(`[pod/a/broker] ${time} INFO  m`);
  for (const line of ['', '  gRPC    a:1', '{"a":1}', '{"level":'])
    expect(toText(line, unpainted)).toBe(line);
  expect(toText('a\x1b[2J', unpainted)).toBe('a\\u001b[2J');
});

test.each([
  [true, {}, true],
  [true, { NO_COLOR: '' }, true],
  [true, { NO_COLOR: '1' }, false],
  [true, { TERM: 'dumb' }, false],
  [false, {}, false],
])('on a terminal: %s, with %j, there is colour: %s', (isTTY, env, isColoured) => {
  const line = toText(record({ level: 'warn' }), paintFor({ isTTY }, env));
  expect([line.includes('\x1b[33mWARN'), line.includes('\x1b')]).toEqual([isColoured, isColoured]);
});
