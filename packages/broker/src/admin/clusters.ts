import { checkName, GemingaError, quote } from '@geminga/protocol';
import { peerClusters } from '../cluster/peer-clusters.ts';
import { CLUSTER_CREDENTIALS } from '../cluster/peer-credentials.ts';
import { brokerRecords } from '../ownership/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { peerIn } from './peer-settings.ts';
import { checkNoPolicyNeeds, getPeer } from './replication-checks.ts';

export const listClusters: Handler<'listClusters'> = async (call) => {
  call.cluster('inspect');
  return { clusters: [call.broker.cluster, ...(await peerClusters.list(call.metadata)).keys()] };
};

export const getCluster: Handler<'getCluster'> = async (call, request) => {
  call.cluster('inspect');
  const { cluster, id } = call.broker;
  if (request.cluster && request.cluster !== cluster) {
    const { credentials: secrets, ...addresses } = (await getPeer(call, request.cluster)).value;
    const credentials = CLUSTER_CREDENTIALS.filter((name) => secrets?.[name] !== undefined);
    return { cluster: request.cluster, ...addresses, local: false, credentials };
  }
  const self = id === undefined ? undefined : await brokerRecords.get(call.metadata, id);
  if (!self) throw new GemingaError('Unavailable', 'this broker has not joined the cluster');
  const { pulsarUrl, grpcAddress, httpUrl } = self.value;
  return { cluster, pulsarUrl, grpcAddress, httpUrl, local: true, credentials: [] };
};

export const createCluster: Handler<'createCluster'> = async (call, request) => {
  call.cluster('administer');
  const { cluster } = request;
  checkName('cluster', cluster);
  const exists = new GemingaError('AlreadyExists', `cluster ${quote(cluster)} exists already`);
  if (cluster === call.broker.cluster) throw exists;
  const creation = peerClusters.put(cluster, peerIn(request));
  if (!(await call.metadata.transact([peerClusters.at(cluster, 0)], [creation])).applied) throw exists;
};

export const updateCluster: Handler<'updateCluster'> = async (call, request) => {
  call.cluster('administer');
  const { cluster } = request;
  checkIsOther(call, cluster, "its addresses follow from its brokers' settings");
  for (;;) {
    const { value, revision } = await getPeer(call, cluster);
    const peer = peerIn(request, value.credentials);
    const conditions = [peerClusters.at(cluster, revision)];
    if (peer.grpcAddress === '')
      conditions.push(
        await checkNoPolicyNeeds(call, (each) => each === cluster, {
          consequence: 'it needs a gRPC address',
        }),
      );
    if ((await call.metadata.transact(conditions, [peerClusters.put(cluster, peer)])).applied) return;
  }
};

export const deleteCluster: Handler<'deleteCluster'> = async (call, { cluster }) => {
  call.cluster('administer');
  checkIsOther(call, cluster, 'it cannot be deleted');
  for (;;) {
    const { revision } = await getPeer(call, cluster);
    const unused = await checkNoPolicyNeeds(call, (each) => each === cluster, {
      consequence: 'it cannot be deleted',
    });
    const conditions = [peerClusters.at(cluster, revision), unused];
    if ((await call.metadata.transact(conditions, [peerClusters.delete(cluster)])).applied) return;
  }
};

export async function checkClusterIsKnown(call: AdminCall, cluster: string): Promise<void> {
  if (cluster !== call.broker.cluster) await getPeer(call, cluster);
}

function checkIsOther({ broker }: AdminCall, cluster: string, reason: string): void {
  if (cluster !== broker.cluster) return;
  throw new GemingaError('NotAllowed', `${quote(cluster)} is this cluster, and ${reason}`);
}
