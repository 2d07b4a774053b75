// The names that programs and scripts use, which have no schema of their own.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { POLICIES } from '@geminga/protocol';
import { Command } from 'commander';
import { allRoutes } from '../../packages/broker/src/http/routes/all.ts';
import { adminProgram, LONG_FORMS } from '../../packages/cli/src/admin/program.ts';
import { ALL_COMMANDS } from '../../packages/cli/src/commands/all.ts';
import { ROOT } from '../support/cli.ts';
import { readJson } from './folders.ts';

/** What each command, route or export offers. An item that starts with `needs ` is a demand instead. */
export type Names = Record<string, string[]>;

export function currentNames(): Names {
  const program = new Command('geminga');
  for (const command of ALL_COMMANDS) command.register(program);
  const routes = allRoutes(() => true, '').map(({ method, path, query = [], takesBody }) => [
    `${method} ${path.replaceAll(/:\w+/g, '*')}`,
    [...query.map((name) => `?${name}`), ...(takesBody ? ['a body'] : [])],
  ]);
  const rows = [
    ...commandsOf(program, 'geminga'),
    ...commandsOf(adminProgram(), 'geminga admin'),
    ['geminga admin', [...LONG_FORMS].map(([short, long]) => `${short} for ${long}`)],
    ...routes,
    ...clientExports(),
    ...Object.entries(POLICIES).map(([name, { levels }]) => [`the policy ${name}`, levels]),
  ] as [string, string[]][];
  const names: Names = {};
  for (const [name, items] of rows) names[name] = [...new Set([...(names[name] ?? []), ...items])];
  return names;
}

export function* nameChanges(released: Names, current: Names): Generator<string> {
  const isDemand = (item: string) => item.startsWith('needs ');
  for (const [name, was] of Object.entries(released)) {
    const now = current[name];
    if (!now) yield `${name}: it is gone`;
    for (const item of was)
      if (now && !isDemand(item) && !now.includes(item)) yield `${name}: ${item} is gone`;
    for (const item of now ?? []) if (isDemand(item) && !was.includes(item)) yield `${name}: it now ${item}`;
  }
}

/** A server's flags are also its variables and the keys of its file. */
export function commandsOf(command: Command, path: string): [string, string[]][] {
  const flags = command.options.flatMap(
    ({ short, long, required, optional, mandatory, argChoices = [], defaultValue }) => [
      ...[short, long].flatMap((flag) => [
        ...(flag && !required ? [flag] : []),
        ...(flag && (required || optional) ? [`${flag} VALUE`] : []),
      ]),
      ...argChoices.map((choice) => `${long} ${choice}`),
      ...(mandatory && defaultValue === undefined ? [`needs ${long}`] : []),
    ],
  );
  const operands = command.registeredArguments.flatMap(({ required, variadic }, index) => [
    `argument ${index + 1}`,
    ...(variadic ? ['further arguments'] : []),
    ...(required ? [`needs argument ${index + 1}`] : []),
  ]);
  const verbs = command.commands.flatMap((verb) =>
    [verb.name(), ...verb.aliases()].flatMap((name) => commandsOf(verb, `${path} ${name}`)),
  );
  return [[path, [...flags, ...operands]], ...verbs];
}

function clientExports(): [string, string[]][] {
  const directory = join(ROOT, 'packages/client');
  return Object.entries<object>(readJson(directory, 'package.json').exports).map(([entry, files]) => [
    join('@geminga/client', entry),
    exportsOf(join(directory, files['@geminga/source'])),
  ]);
}

/** Types leave no trace when the module is loaded, so this reads its text. */
function exportsOf(file: string): string[] {
  const text = readFileSync(file, 'utf8');
  const lists = [...text.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, type = '', list]) =>
    list!.split(',').map((item) => type + item.trim().replace(/\w+ as /, '')),
  );
  const declared = [...text.matchAll(/^export (?:async |abstract )?(\w+|\* as) (\w+)/gm)].map(
    ([, kind, name]) => (['type', 'interface'].includes(kind!) ? `type ${name}` : name!),
  );
  const inner = [...text.matchAll(/^export \* as (\w+) from '(.*)'/gm)].flatMap(([, space, path]) =>
    exportsOf(join(dirname(file), path!)).map((name) => `${space}.${name}`),
  );
  // A class is a type too, so one that was exported only as a type may become a value.
  return [...lists, ...declared, ...inner]
    .filter((name) => !/^(type )?$/.test(name))
    .flatMap((name) => (name.startsWith('type ') ? [name.slice(5)] : [name, `${name} as a value`]));
}
