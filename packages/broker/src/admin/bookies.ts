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
  const { ensemble, of } = await largestEnsemble(call);
  return new BookieAdmin(call.broker.options).decommission(bookie, ensemble, `the ledgers of ${of}`);
};

export const recommissionBookie: Handler<'recommissionBookie'> = (call, { bookie }) => {
  call.cluster('administer');
  return new BookieAdmin(call.broker.options).recommission(bookie);
};

/** And whose policy it is. The cluster's own counts only while a namespace inherits it. */
async function largestEnsemble({ metadata, broker }: AdminCall): Promise<{ ensemble: number; of: string }> {
  const [cluster, namespaces, specs] = await Promise.all([
    clusterRecords.get(metadata, CLUSTER_ID),
    namespaceRecords.list(metadata),
    topicSpecs.list(metadata),
  ]);
  const inherited = effectivePolicy('persistence', [broker.view.defaultPolicies, cluster?.value.policies]);
  let largest = { ensemble: 1, of: 'the cluster' };
  const consider = (of: string, { ensemble } = { ensemble: 0 }): void => {
    if (ensemble > largest.ensemble) largest = { ensemble, of };
  };
  for (const [id, { value }] of namespaces)
    consider(`namespace ${id}`, value.policies.persistence ?? inherited);
  for (const [id, { value }] of specs) consider(`topic ${id}`, value.policies.persistence);
  return largest;
}
