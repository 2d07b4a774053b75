import { notImplemented } from '@geminga/protocol';
import { Command } from 'commander';
import { addClientFlags } from '../client-flags.ts';
import { failureLine } from '../failure.ts';
import { addBookieVerbs } from './bookies.ts';
import { addBrokerVerbs } from './brokers.ts';
import { addClusterVerbs } from './clusters.ts';
import { addNamespaceVerbs } from './namespaces.ts';
import { addPolicyVerbs } from './policies.ts';
import { addTenantVerbs } from './tenants.ts';
import { addTopicVerbs } from './topics.ts';

/** pulsar-admin has short flags of several letters, which the parser cannot declare. */
const LONG_FORMS = new Map([
  ['-ap', '--applied'],
  ['-bt', '--bundle-type'],
  ['-etb', '--get-earliest-time-in-backlog'],
  ['-gpb', '--get-precise-backlog'],
  ['-ist', '--include-system-topic'],
  ['-san', '--split-algorithm-name'],
  ['-sb', '--split-boundaries'],
  ['-sbs', '--get-subscription-backlog-size'],
  ['-td', '--topic-domain'],
  ['-ulo', '--update-local-only'],
]);

export async function runAdmin(args: readonly string[]): Promise<void> {
  const admin = addClientFlags(new Command('geminga admin'))
    .description("Administer a cluster through any of its brokers, with pulsar-admin's verbs and flags")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      outputError: (message, write) => write(failureLine(message.replace(/^error: /, ''))),
    });

  addClusterVerbs(admin.command('clusters').description('This cluster and its policies'));
  addTenantVerbs(admin.command('tenants').description('Tenants'));
  addNamespaceVerbs(admin.command('namespaces').description('Namespaces, their bundles and their policies'));
  addTopicVerbs(admin.command('topics').description('Topics, their subscriptions and their policies'));
  addPolicyVerbs(admin.command('topicPolicies', { hidden: true }), 'topic');
  addBrokerVerbs(admin.command('brokers').description('Brokers and their load'));
  addBookieVerbs(admin.command('bookies').description('Bookies and their replicas'));
  admin
    .command('schemas')
    .description('Not implemented')
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      throw notImplemented('schemas');
    });

  // A reader such as `head` may have seen enough.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  await admin.parseAsync(withLongForms(admin, args), { from: 'user' });
}

/** Leaves alone what is a flag's value, or follows `--`. */
function withLongForms(admin: Command, args: readonly string[]): string[] {
  const result: string[] = [];
  const options = [...admin.options];
  let command = admin;
  let isValue = false;
  for (const [index, given] of args.entries()) {
    if (!isValue && given === '--') return [...result, ...args.slice(index)];
    const arg: string = isValue ? given : (LONG_FORMS.get(given) ?? given);
    const verb = isValue ? undefined : command.commands.find((each) => each.name() === arg);
    if (verb) options.push(...(command = verb).options);
    isValue =
      !isValue && options.some(({ required, short, long }) => required && [short, long].includes(arg));
    result.push(arg);
  }
  return result;
}
