import type { Command } from 'commander';
import { names } from './format.ts';
import { type Invocation, perform, unsupported } from './verb.ts';

export function addSubscriptionVerbs(group: Command): void {
  perform(
    group.command('subscriptions <topic>').description('List its durable subscriptions'),
    ({ admin, name }) => admin.listSubscriptions({ topic: name }),
    ({ subscriptions }) => names(subscriptions),
  );

  perform(
    group
      .command('create-subscription <topic>')
      .description('Create a subscription, which keeps messages from then on')
      .requiredOption('-s, --subscription <name>', 'Its name')
      .option('-m, --messageId <position>', 'Where it starts: latest, earliest or LEDGER:ENTRY', 'latest')
      .addOption(unsupported('-p, --property <pair>', 'subscription properties'))
      .addOption(unsupported('-r, --replicated', 'geo-replication')),
    ({ admin, name, flags }: Invocation<{ subscription: string; messageId: string }>) =>
      admin.createSubscription({ topic: name, subscription: flags.subscription, position: flags.messageId }),
  );

  perform(
    group
      .command('unsubscribe <topic>')
      .description('Delete a subscription')
      .requiredOption('-s, --subscription <name>', 'Its name')
      .option('-f, --force', 'Disconnect its consumers'),
    ({ admin, name, flags }: Invocation<{ subscription: string; force?: true }>) =>
      admin.deleteSubscription({ topic: name, subscription: flags.subscription, force: flags.force }),
  );
}
