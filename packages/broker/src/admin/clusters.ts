import { GemingaError, notImplemented, quote } from '@geminga/protocol';
import { brokerRecords } from '../ownership/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';

export const listClusters: Handler<'listClusters'> = (call) => {
  call.cluster('inspect');
  return Promise.resolve({ clusters: [call.broker.cluster] });
};

export const getCluster: Handler<'getCluster'> = async (call, request) => {
  call.cluster('inspect');
  const { cluster, id } = call.broker;
  if (request.cluster) checkClusterIsKnown(call, request.cluster);
  const self = id === undefined ? undefined : await brokerRecords.get(call.metadata, id);
  if (!self) throw new GemingaError('Unavailable', 'this broker has not joined the cluster');
  const { pulsarUrl, grpcAddress, httpUrl } = self.value;
  return { cluster, pulsarUrl, grpcAddress, httpUrl };
};

export const createCluster: Handler<'createCluster'> = (call, { cluster }) => {
  call.cluster('administer');
  throw cluster === call.broker.cluster
    ? new GemingaError('AlreadyExists', `cluster ${quote(cluster)} exists already`)
    : notImplemented('geo-replication, so other clusters cannot be added');
};

export function checkClusterIsKnown({ broker }: AdminCall, cluster: string): void {
  if (cluster === broker.cluster) return;
  throw new GemingaError(
    'NotFound',
    `cluster ${quote(cluster)} does not exist: this one is ${quote(broker.cluster)}`,
  );
}
