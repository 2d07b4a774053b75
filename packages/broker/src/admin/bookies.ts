import { BookieAdmin } from '@geminga/ledger';
import { effectivePolicy } from '@geminga/protocol';
import { CLUSTER_ID, clusterRecords, namespaceRecords, topicSpecs } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';

export const listBookies: Handler<'listBookies'> = (call) => {
  call.cluster('inspect');
  return new BookieAdmin(call.broker.options).list();
};

export const decommissionBookie: Handler<'decommissionBookie'> = async (call, { bookie }) => {
  call.cluster('administer');
  return new BookieAdmin(call.broker.options).decommission(bookie, await largestEnsemble(call));
};

export const recommissionBookie: Handler<'recommissionBookie'> = (call, { bookie }) => {
  call.cluster('administer');
  return new BookieAdmin(call.broker.options).recommission(bookie);
};

/** The cluster's own policy counts only while a namespace inherits it. */
async function largestEnsemble({ metadata, broker }: AdminCall): Promise<number> {
  const [cluster, namespaces, specs] = await Promise.all([
    clusterRecords.get(metadata, CLUSTER_ID),
    namespaceRecords.list(metadata),
    topicSpecs.list(metadata),
  ]);
  const inherited = effectivePolicy('persistence', [broker.view.defaultPolicies, cluster?.value.policies]);
  return [
    ...[...namespaces.values()].map(({ value }) => value.policies.persistence ?? inherited),
    ...[...specs.values()].map(({ value }) => value.policies.persistence),
  ].reduce((largest, policy) => Math.max(largest, policy?.ensemble ?? 0), 1);
}
