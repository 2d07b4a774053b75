import { notImplemented } from '@geminga/protocol';
import type { Command } from 'commander';
import { fields, names } from './format.ts';
import { addPolicyVerbs } from './policies.ts';
import { perform } from './verb.ts';

export function addClusterVerbs(group: Command): void {
  perform(
    group.command('list').description('List the clusters'),
    ({ admin }) => admin.listClusters(),
    ({ clusters }) => names(clusters),
  );

  perform(
    group.command('get [cluster]').description("Show the cluster's addresses"),
    ({ admin, name }) => admin.getCluster({ cluster: name }),
    ({ cluster, pulsarUrl, grpcAddress, httpUrl }) =>
      fields({ Cluster: cluster, Pulsar: pulsarUrl, gRPC: grpcAddress, HTTP: httpUrl }),
  );

  // In pulsar-admin, its --url is the new cluster's. So no broker is asked.
  group
    .command('create <cluster>', { hidden: true })
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      throw notImplemented('geo-replication, so other clusters cannot be added');
    });

  addPolicyVerbs(group, 'cluster');
}
