import { BookieAdmin } from '@geminga/ledger';
import type { Stored } from '@geminga/metadata';
import { effectivePolicy } from '@geminga/protocol';
import type { LargestEnsemble } from '@geminga/protocol/admin';
import {
  CLUSTER_ID,
  type ClusterRecord,
  clusterRecords,
  type NamespaceRecord,
  namespaceRecords,
  type TopicSpec,
  topicSpecs,
} from '../cluster/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';

export const listBookies: Handler<'listBookies'> = async (call) => {
  call.cluster('inspect');
  const { options, view } = call.broker;
  const listing = await new BookieAdmin(options).list();
  // From memory, because this is polled. A decommission reads the policies afresh.
  const cluster = view.cluster.records.get(CLUSTER_ID);
  const largest = largestEnsemble(call, cluster, view.namespaces.records, view.topicSpecs.records);
  return { ...listing, largestEnsemble: largest };
};

export const decommissionBookie: Handler<'decommissionBookie'> = async (call, { bookie }) => {
  call.cluster('administer');
  const { metadata } = call;
  const records = await Promise.all([
    clusterRecords.get(metadata, CLUSTER_ID),
    namespaceRecords.list(metadata),
    topicSpecs.list(metadata),
  ]);
  const { bookies, owner } = largestEnsemble(call, ...records);
  return new BookieAdmin(call.broker.options).decommission(bookie, bookies, `the ledgers of ${owner}`);
};

export const recommissionBookie: Handler<'recommissionBookie'> = (call, { bookie }) => {
  call.cluster('administer');
  return new BookieAdmin(call.broker.options).recommission(bookie);
};

/** The cluster's own policy counts only while a namespace inherits it. */
function largestEnsemble(
  { broker }: AdminCall,
  cluster: Stored<ClusterRecord> | undefined,
  namespaces: ReadonlyMap<string, Stored<NamespaceRecord>>,
  specs: ReadonlyMap<string, Stored<TopicSpec>>,
): LargestEnsemble {
  const inherited = effectivePolicy('persistence', [broker.view.defaultPolicies, cluster?.value.policies]);
  let largest = { bookies: 1, owner: 'the cluster' };
  const consider = (owner: string, { ensemble } = { ensemble: 0 }): void => {
    if (ensemble > largest.bookies) largest = { bookies: ensemble, owner };
  };
  for (const [id, { value }] of namespaces)
    consider(`namespace ${id}`, value.policies.persistence ?? inherited);
  for (const [id, { value }] of specs) consider(`topic ${id}`, value.policies.persistence);
  return largest;
}
