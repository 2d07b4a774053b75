import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import Slugger from 'github-slugger';
import { marked } from 'marked';
import shell from 'shell-quote';
import { adminProgram, withLongForms } from '../src/admin/program.ts';
import { ALL_COMMANDS } from '../src/commands/all.ts';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'e2e/clients/README.md',
  'examples/grpc/README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

function partsOf(markdown) {
  const parts = { anchors: [] as string[], links: [] as string[], scripts: [] as string[] };
  const slugger = new Slugger();
  const plain = (token) => token.tokens?.map(plain).join('') ?? token.text;
  void marked.walkTokens(marked.lexer(markdown), (token: any) => {
    if (token.type === 'heading') parts.anchors.push(slugger.slug(plain(token)));
    if (token.type === 'link' || token.type === 'image') parts.links.push(token.href);
    if (token.type === 'code' && token.lang === 'sh') parts.scripts.push(token.text);
  });
  return parts;
}

const pages = new Map(PAGES.map((page) => [page, partsOf(readFileSync(join(ROOT, page), 'utf8'))]));

function resolves(page, link) {
  const [path, anchor] = decodeURI(link).split('#');
  const target = path ? join(dirname(page), path) : page;
  if (anchor === undefined) return existsSync(join(ROOT, target));
  return pages.get(target)?.anchors.includes(anchor) === true;
}

/** The arguments of each `geminga` that begins a command. Those in `$(...)` come first. */
function invocationsIn(script): string[][] {
  const found: string[][] = [];
  for (const line of script.replaceAll('\\\n', ' ').split('\n')) {
    const outer = line.replace(/[$<]\(([^()]*)\)/g, (_, inner) => {
      found.push(...invocationsIn(inner));
      return 'OUTPUT';
    });
    const commands: string[][] = [[]];
    for (const word of shell.parse(outer, (name) => name)) {
      if (typeof word === 'string' || word.op === 'glob') commands.at(-1)!.push(word.pattern ?? word);
      else commands.push([]);
    }
    for (const words of commands) {
      const [name, ...args] = words.slice(words.findIndex((word) => !/^\w+=/.test(word)));
      if (name === 'geminga') found.push(args);
    }
  }
  return found;
}

/** Leaves the parsing, and nothing of what the commands do. A hidden verb is one that is only refused. */
function disarm(command, isHidden = false) {
  command.exitOverride().configureOutput({ writeOut() {}, writeErr() {}, outputError() {} });
  const visible = command.createHelp().visibleCommands(command);
  for (const verb of command.commands) disarm(verb, !visible.includes(verb));
  if (command.commands.length === 0 && !isHidden) command.action(() => undefined);
  if (command.commands.length === 0 && isHidden) command.action(() => command.error('it is not offered'));
  return command;
}

function faultIn(args) {
  try {
    if (args[0] === 'admin') {
      const admin = disarm(adminProgram());
      admin.parse(withLongForms(admin, args.slice(1)), { from: 'user' });
    } else {
      const program = new Command('geminga');
      for (const command of ALL_COMMANDS) command.register(program);
      disarm(program).parse(args, { from: 'user' });
    }
    return undefined;
  } catch (error: any) {
    return error.exitCode === 0 ? undefined : error.message;
  }
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = [...pages].flatMap(([page, { links }]) =>
    links.filter((link) => !/^[a-z]+:/.test(link)).map((link) => [page, link]),
  );
  expect(links).toContainEqual(['docs/admin.md', 'cli.md#consume']);
  expect(links.filter(([page, link]) => !resolves(page, link))).toEqual([]);
  expect(['absent.md', 'cli.md#absent', '#absent'].filter((link) => resolves('docs/admin.md', link))).toEqual(
    [],
  );
});

test('every geminga command in a shell sample parses', () => {
  const samples = [...pages].flatMap(([page, { scripts }]) =>
    scripts.flatMap(invocationsIn).map((args) => ({ page, args })),
  );
  expect(samples).toContainEqual({ page: 'README.md', args: ['produce', 'greetings', '-m', 'hello'] });
  expect(
    samples.map((each) => ({ ...each, fault: faultIn(each.args) })).filter(({ fault }) => fault),
  ).toEqual([]);
});

test.each([
  ['cat lines | geminga produce logs --absent  # a comment', "unknown option '--absent'"],
  ['export TOKEN=$(geminga tokens absent)', "unknown command 'absent'"],
  ['GEMINGA_URL=a:1 geminga consume orders \\\n  -n 1 > out', '--subscription-name'],
  ['geminga admin topics set-retention orders -t soon', "'soon' is invalid"],
  ['geminga admin transactions list', 'it is not offered'],
])('a sample such as %j is found out', (script, fault) => {
  expect(invocationsIn(script).map(faultIn)).toEqual([expect.stringContaining(fault)]);
});
