import { AdminClient } from '@geminga/client/admin';
import { notImplemented, quote } from '@geminga/protocol';
import { type Command, Option } from 'commander';
import { accessFrom } from '../access-flags.ts';
import type { ClientFlags } from '../client-flags.ts';

/** The broker bounds each step of its work. This is for one that has frozen. */
const OPERATION_TIMEOUT_MS = 10 * 60_000;

export interface Invocation<Flags> {
  readonly admin: AdminClient;
  /** The verb's argument, or empty if it has none. */
  readonly name: string;
  readonly flags: Flags & ClientFlags;
}

/**
 * Gives a verb its action. `--output json` prints what `act` returns, and otherwise `show` makes lines of it.
 * A verb without `show` is silent when it succeeds.
 */
export function perform<Flags, Result>(
  command: Command,
  act: (invocation: Invocation<Flags>) => Promise<Result>,
  show: (result: Result) => readonly string[] = () => [],
): void {
  command.action(async () => {
    const flags = command.optsWithGlobals<Flags & ClientFlags>();
    const admin = new AdminClient({ ...accessFrom(flags), operationTimeoutMs: OPERATION_TIMEOUT_MS });
    try {
      const result = await act({ admin, name: command.args[0] ?? '', flags });
      const lines = flags.output === 'json' ? [JSON.stringify(result, undefined, 2)] : show(result);
      process.stdout.write(lines.map((line) => `${line}\n`).join(''));
    } finally {
      admin.close();
    }
  });
}

/** Declares a flag of pulsar-admin's, so as to say what is missing instead of calling it unknown. */
export function unsupported(flags: string, feature: string): Option {
  const option = new Option(flags).hideHelp();
  return option.argParser(() => {
    throw notImplemented(`${feature} (${option.long ?? flags})`);
  });
}

/** Declares a verb or a group of pulsar-admin's in the same way. */
export function refused(group: Command, verb: string, feature: string): void {
  group
    .command(verb, { hidden: true })
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      throw notImplemented(feature);
    });
}

export function subscriptionVerb(group: Command, verb: string, description: string): Command {
  return group
    .command(`${verb} <topic>`)
    .description(description)
    .requiredOption('-s, --subscription <name>', 'The subscription');
}

/** Refuses any cluster but the one that answers. */
export async function checkIsThisCluster(
  admin: AdminClient,
  cluster: string,
  feature: string,
): Promise<void> {
  if (!(await admin.getCluster({ cluster })).local)
    throw notImplemented(`${feature}, and ${quote(cluster)} is not this cluster`);
}

/** Parses a flag that takes commas, and can be repeated. An item in double quotes is taken as it is, as in CSV. */
export function commaList(text: string, earlier: readonly string[] = []): string[] {
  const items = [...text.matchAll(/\s*"((?:[^"]|"")+)"\s*(?=,|$)|[^,]+/g)].map(
    ([item, quoted]) => quoted?.replaceAll('""', '"') ?? item.trim(),
  );
  return [...earlier, ...items].filter((item) => item !== '');
}

export async function gather<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => readonly Item[],
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...itemsOf(page));
  return items;
}
