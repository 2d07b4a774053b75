import { Command } from 'commander';
import { addClientFlags } from '../client-flags.ts';
import { failureLine } from '../failure.ts';
import { addBookieVerbs } from './bookies.ts';
import { addBrokerVerbs } from './brokers.ts';
import { addClusterVerbs } from './clusters.ts';
import { addNamespaceVerbs } from './namespaces.ts';
import { addPolicyVerbs, POLICY_LONG_FORMS } from './policies.ts';
import { addRestoreVerbs } from './restore.ts';
import { addSchemaVerbs } from './schemas.ts';
import { addTenantVerbs } from './tenants.ts';
import { addTopicVerbs } from './topics.ts';
import { refused } from './verb.ts';

/** pulsar-admin has short flags of several letters, which the parser cannot declare. */
export const LONG_FORMS = new Map<string, string>([
  ...POLICY_LONG_FORMS,
  ['-ap', '--applied'],
  ['-bt', '--bundle-type'],
  ['-etb', '--get-earliest-time-in-backlog'],
  ['-force', '--force'],
  ['-gpb', '--get-precise-backlog'],
  ['-ist', '--include-system-topic'],
  ['-san', '--split-algorithm-name'],
  ['-sb', '--split-boundaries'],
  ['-sbs', '--get-subscription-backlog-size'],
  ['-rs', '--roles'],
  ['-ssm', '--show-server-marker'],
  ['-td', '--topic-domain'],
  ['-til', '--transaction-isolation-level'],
  ['-ulo', '--update-local-only'],
]);

export function adminProgram(): Command {
  const admin = addClientFlags(new Command('geminga admin'))
    .description("Administer a cluster through any of its brokers, with pulsar-admin's verbs and flags")
    .configureHelp({ showGlobalOptions: true, subcommandTerm, subcommandDescription })
    .configureOutput({
      outputError: (message, write) => write(failureLine(message.replace(/^error: /, ''))),
    });

  addClusterVerbs(
    admin.command('clusters').description('This cluster, its policies, and the addresses of others'),
  );
  addTenantVerbs(admin.command('tenants').description('Tenants'));
  addNamespaceVerbs(admin.command('namespaces').description('Namespaces, their bundles and their policies'));
  addTopicVerbs(admin.command('topics').description('Topics, their subscriptions and their policies'));
  addPolicyVerbs(admin.command('topicPolicies', { hidden: true }), 'topic');
  addBrokerVerbs(admin.command('brokers').description('Brokers and their load'));
  addBookieVerbs(admin.command('bookies').description('Bookies and their replicas'));
  addSchemaVerbs(admin.command('schemas').description("The versions of topics' schemas"));
  addRestoreVerbs(admin.command('restore').description('Going on after a restore from a backup'));
  refused(admin, 'transactions', 'transactions');
  return admin;
}

export async function runAdmin(args: readonly string[]): Promise<void> {
  const admin = adminProgram();
  // A reader such as `head` may have seen enough.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  await admin.parseAsync(withLongForms(admin, args), { from: 'user' });
}

/** Without its aliases, some of which are so long that no room would be left for the descriptions. */
function subcommandTerm(verb: Command): string {
  const takes = verb.registeredArguments.map((each) =>
    each.required ? `<${each.name()}>` : `[${each.name()}]`,
  );
  return [verb.name(), ...takes].join(' ');
}

function subcommandDescription(verb: Command): string {
  return [verb.description(), ...verb.aliases()].join('. Also: ');
}

/** Leaves alone what is a flag's value, or follows `--`. */
export function withLongForms(admin: Command, args: readonly string[]): string[] {
  const result: string[] = [];
  const options = [...admin.options];
  let command = admin;
  let isValue = false;
  for (const [index, given] of args.entries()) {
    if (!isValue && given === '--') return [...result, ...args.slice(index)];
    const arg: string = isValue ? given : longFormOf(given, args[index + 1], command);
    const verb = isValue
      ? undefined
      : command.commands.find((each) => [each.name(), ...each.aliases()].includes(arg));
    if (verb) options.push(...(command = verb).options);
    isValue =
      !isValue && options.some(({ required, short, long }) => required && [short, long].includes(arg));
    result.push(arg);
  }
  return result;
}

function longFormOf(flag: string, next: string | undefined, verb: Command): string {
  // Our --url is a gRPC address. Where pulsar-admin has one too, it is a cluster's, and has a scheme.
  const isOfCluster = verb.options.some(({ long }) => long === '--service-url');
  if (isOfCluster && /^--url[= ]https?:\/\//.test(`${flag} ${next ?? ''}`))
    return flag.replace('--url', '--service-url');
  return LONG_FORMS.get(flag) ?? flag;
}
