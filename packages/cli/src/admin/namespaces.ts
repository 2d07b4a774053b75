import type { Command } from 'commander';
import { wholeNumber } from '../client-flags.ts';
import { addBundleVerbs } from './bundles.ts';
import { names } from './format.ts';
import { addPolicyVerbs } from './policies.ts';
import { commaList, gather, type Invocation, perform } from './verb.ts';

export function addNamespaceVerbs(group: Command): void {
  perform(
    group.command('list <tenant>').description("List a tenant's namespaces"),
    async ({ admin, name }) => ({
      namespaces: await gather(admin.pages('listNamespaces', { tenant: name }), (page) => page.namespaces),
    }),
    ({ namespaces }) => names(namespaces),
  );

  perform(
    group
      .command('create <tenant/namespace>')
      .description('Create a namespace')
      .option('-b, --bundles <count>', 'How many bundles it starts with (default: 16)', wholeNumber(1))
      .option('-c, --clusters <clusters>', 'Where it lives, which can only be this cluster', commaList),
    async ({ admin, name, flags }: Invocation<{ bundles?: number; clusters?: string[] }>) => {
      for (const cluster of flags.clusters ?? []) await admin.getCluster({ cluster });
      return admin.createNamespace({ namespace: name, bundles: flags.bundles });
    },
  );

  perform(
    group
      .command('delete <tenant/namespace>')
      .description('Delete a namespace')
      .option('-f, --force', 'Delete its topics too, and disconnect their clients'),
    ({ admin, name, flags }: Invocation<{ force?: true }>) =>
      admin.deleteNamespace({ namespace: name, force: flags.force }),
  );

  perform(
    group.command('topics <tenant/namespace>').description('List its topics and partitions'),
    async ({ admin, name }) => ({
      topics: await gather(admin.pages('listTopics', { namespace: name }), (page) => page.topics),
    }),
    ({ topics }) => names(topics),
  );

  addBundleVerbs(group);
  addPolicyVerbs(group, 'namespace');
}
