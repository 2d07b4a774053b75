import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { Command } from 'commander';
import { adminProgram } from '../src/admin/program.ts';
import { ALL_COMMANDS } from '../src/commands/all.ts';
import { answer } from '../src/completion/answer.ts';
import { offerFor } from '../src/completion/offer.ts';
import { namesOf, serverNames } from '../src/completion/server-names.ts';
import { quoteForBash, splitLine } from '../src/completion/words.ts';

const program = new Command('geminga');
for (const command of ALL_COMMANDS) command.register(program);

async function offered(line, names: any = () => Promise.resolve([])) {
  const { lead, candidates } = await offerFor(program, line.split(' '), names);
  return typeof candidates === 'string' ? candidates : candidates.map(({ text }) => lead + text).join(' ');
}

test.each([
  ['pro', 'produce'],
  ['help pro', 'produce'],
  ['admin --url topics bookies ', 'list decommission recommission help'],
  ['admin bookies list-', 'list-bookies'],
  ['admin topicP', ''],
  ['admin nonsense ', ''],
  ['admin topics offload t --no', '--no-wait'],
  ['admin topics offload t --size', ''],
  ['admin topics offload t --ur', '--url'],
  ['admin topics offload t -- ', ''],
  ['admin namespaces split-bundle a/b -san range', 'range_equally_divide'],
  ['admin topics set-lakehouse t --format ', 'none iceberg delta hudi'],
  ['consume t --subscription-type=f', '--subscription-type=failover'],
  ['bookie --log-format ', 'auto json text'],
  ['broker --auto-split o', 'on off'],
  ['broker --auto-split --auto-b', '--auto-balance'],
  ['completion ', 'bash zsh fish'],
  ['produce t -f ', 'files'],
  ['format-logs a ', 'files'],
  ['standalone --data-dir=', 'directories'],
])('"%s" goes on with "%s"', async (line, expected) => {
  expect(await offered(line)).toBe(expected);
});

test('every flag of every verb that help lists is offered', async () => {
  const admin = adminProgram();
  for (const verb of admin.commands.find((group) => group.name() === 'tenants')!.commands) {
    const listed = verb.helpInformation().match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm)!;
    expect((await offered(`admin tenants ${verb.name()} -`)).split(' ')).toEqual(
      expect.arrayContaining(listed),
    );
  }
});

test.each([
  ['admin tenants get ', 'tenant', {}],
  ['admin topics list ', 'namespace', {}],
  ['admin bookies decommission --url=h:1 ', 'bookie', { values: { url: 'h:1' } }],
  ['consume a --token-file f ', 'topic', { values: { tokenFile: 'f' } }],
  ['consume a -n5 -s ', 'subscription', { operands: ['a'] }],
  ['perf --topic a -s ', 'subscription', { values: { topic: 'a' } }],
])('"%s" asks for a %s', async (line, kind, place) => {
  const asked: unknown[] = [];
  await offered(line, (...question) => Promise.resolve(asked.push(...question)).then(() => []));
  expect(asked).toMatchObject([kind, '', place]);
});

test('a name that begins with a dash is offered only after --', async () => {
  const names = () => Promise.resolve([{ text: '-x' }, { text: 'y' }]);
  expect([await offered('produce ', names), await offered('produce -- ', names)]).toEqual(['y', '-x y']);
});

describe('names', () => {
  /** Pages as the broker does, and counts them. */
  function broker(topics) {
    const all = { tenant: ['acme', 'public'], namespace: ['acme/eu', 'public/default'], topic: topics };
    return {
      pageCount: 0,
      async *pages(_, { kind, within, text, pageSize }) {
        const found = await Promise.resolve(
          all[kind].filter((name) => name.includes(within) && name.includes(text)),
        );
        for (let at = 0; at < found.length; at += pageSize) {
          this.pageCount++;
          const names = found.slice(at, at + pageSize).map((name) => ({ name }));
          yield { names, nextPageToken: at + pageSize < found.length ? 'more' : '' };
        }
      },
    };
  }
  const topicsOf = async (admin, typed) =>
    (await namesOf(admin, 'topic', typed, { values: {}, operands: [] })).map(({ text }) => text);

  test.each([
    ['', 'apples acme/ public/'],
    ['p', 'public/'],
    ['pe', 'persistent://'],
    ['persistent:/', 'persistent://'],
    ['acme/', 'acme/eu/'],
    ['acme/eu/', 'acme/eu/kept'],
    ['persistent://a', 'persistent://acme/'],
    ['non-persistent://acme/eu/', 'non-persistent://acme/eu/live'],
  ])('the topic "%s" goes on with %s', async (typed, expected) => {
    const topics = [
      'persistent://public/default/apples',
      'persistent://acme/eu/kept',
      'non-persistent://acme/eu/live',
    ];
    expect((await topicsOf(broker(topics), typed)).join(' ')).toBe(expected);
  });

  test('are given up on if the broker takes the call and never answers', async () => {
    const mute = createServer().listen(0, '127.0.0.1');
    await once(mute, 'listening');
    const asked = once(mute, 'stream');
    const GEMINGA_URL = `127.0.0.1:${(mute.address() as AddressInfo).port}`;
    expect(await offered('admin tenants get ', serverNames({ GEMINGA_URL }))).toBe('');
    const [stream, headers] = await asked;
    expect(headers[':path']).toBe('/geminga.v1.Admin/Search');
    stream.session?.destroy();
    mute.close();
  });

  test('of 100,000, few are read, and what was typed stays among them so that no shell guesses', async () => {
    const admin = broker(Array.from({ length: 100_000 }, (_, index) => `persistent://acme/eu/t${index}`));
    const names = await topicsOf(admin, 'acme/eu/t');
    expect([names.length, names.at(-1), admin.pageCount]).toEqual([1001, 'acme/eu/t', 1]);
    expect([await topicsOf(admin, 'acme/eu/1'), admin.pageCount]).toEqual([['acme/eu/1'], 6]);
  });
});

describe('a line', () => {
  test.each([
    ['bash', String.raw`a\ b "c\"\d" 'e\' `, ['a b', 'c"\\d', 'e\\', ''], ''],
    ['fish', String.raw`'e\'' "x y`, ["e'", 'x y'], '"'],
    ['zsh', '$U "${U}" \'$U\' $NONE ~/t $(id)', ['h:1', 'h:1', '$U', '$NONE', '/home/t', '$(id)'], ''],
  ] as const)('of %s is split as the shell would, with nothing run', (shell, line, words, quote) => {
    expect(splitLine(line, shell, { U: 'h:1', HOME: '/home' })).toEqual({ words, quote });
  });

  test('gets from bash only the piece after a colon, and from no server a control character', async () => {
    const names = () => () => Promise.resolve([{ text: 'a:b c' }, { text: 'a:b\nwhole\tx' }]);
    const ask = (shell, question) => answer(program, shell, question, {}, names);
    expect(await ask('bash', 'geminga produce a:b\0b')).toBe('words\nwhole\tb\\ c\t\n');
    expect(await ask('zsh', 'geminga produce a:b')).toBe('words\nwhole\ta:b c\t\n');
  });

  test('gives a name back as it was, when bash reads it', () => {
    const name = 'a $(id) `id` !! \'"\\ *?[a]{b,c};&|<>#~@é😀 z';
    const words = (['', "'", '"'] as const).map((quote) => quote + quoteForBash(name, quote) + quote);
    const input = `set -o history -H\nprintf '%s\\n' ${words.join(' ')}`;
    expect(execFileSync('bash', { input, encoding: 'utf8', env: { PATH: process.env.PATH } })).toBe(
      `${name}\n`.repeat(3),
    );
  });
});
