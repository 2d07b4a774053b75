import { leaderRecords } from '@geminga/metadata';
import { effectivePolicy, GemingaError } from '@geminga/protocol';
import type { Broker, BrokerLoad } from '@geminga/protocol/admin';
import { type LoadRecord, loadRecords } from '../balancer/index.ts';
import { BALANCING_DEFAULTS } from '../balancer/options.ts';
import { CLUSTER_ID, clusterRecords } from '../cluster/records.ts';
import { brokerRecords } from '../ownership/records.ts';
import { awaitingAcceptance } from '../restore/hold.ts';
import type { Handler } from './api.ts';
import { checkBookies } from './bookie-check.ts';
import type { AdminCall } from './call.ts';

const LEADING_ROLE = 'balancer';

export const listBrokers: Handler<'listBrokers'> = async (call) => {
  call.cluster('inspect');
  return { brokers: await describeBrokers(call) };
};

export const getLeader: Handler<'getLeader'> = async (call) => {
  call.cluster('inspect');
  const leader = (await describeBrokers(call)).find((broker) => broker.leader);
  if (!leader) throw new GemingaError('Unavailable', 'a leader is being elected');
  return leader;
};

export const checkHealth: Handler<'checkHealth'> = async (call) => {
  call.cluster('inspect');
  const { isReady, view, options } = call.broker;
  if (!isReady) throw new GemingaError('Unavailable', 'the broker is not a member of the cluster just now');
  if (view.restoreState === 'found') throw awaitingAcceptance();
  const cluster = await clusterRecords.get(call.metadata, CLUSTER_ID);
  const { ackQuorum } = effectivePolicy('persistence', [view.defaultPolicies, cluster?.value.policies]);
  await checkBookies(options.bookies, ackQuorum);
};

export const getBrokerConfiguration: Handler<'getBrokerConfiguration'> = (call) => {
  call.cluster('inspect');
  const { cluster, options } = call.broker;
  const settings = {
    clusterName: cluster,
    labels: Object.entries(options.labels).map((label) => label.join('=')),
    ledgerBytesMax: options.ledgerBytesMax,
    leaseTtlSeconds: options.leaseTtlSeconds,
    repairDelayMs: options.repair.graceMs,
    repairBytesPerSecondMax: options.repair.bytesPerSecondMax,
    ...Object.fromEntries(
      Object.entries({ ...BALANCING_DEFAULTS, ...options.balancing }).map(([name, value]) => [
        `balancing.${name}`,
        value,
      ]),
    ),
  };
  const texts = Object.entries(settings).map(([name, value]) => [name, String(value)] as const);
  return Promise.resolve({ settings: Object.fromEntries(texts) });
};

export const checkBacklogQuotas: Handler<'checkBacklogQuotas'> = (call) => {
  call.cluster('administer');
  for (const { topics } of call.broker.bundles?.values() ?? []) {
    for (const topic of topics.all()) topic.policiesChanged();
  }
  return Promise.resolve();
};

async function describeBrokers({ metadata, broker: { view } }: AdminCall): Promise<Broker[]> {
  const [brokers, loads, leader] = await Promise.all([
    brokerRecords.list(metadata),
    loadRecords.list(metadata),
    leaderRecords.get(metadata, LEADING_ROLE),
  ]);
  const bundles = new Map<string, number>();
  for (const { value } of view.owners.records.values()) {
    bundles.set(value.brokerId, (bundles.get(value.brokerId) ?? 0) + 1);
  }
  return [...brokers].map(([id, { value }]) => {
    const { pulsarUrl, grpcAddress, httpUrl, labels, leaving } = value;
    const load = loads.get(id)?.value;
    return {
      id,
      pulsarUrl,
      grpcAddress,
      httpUrl,
      labels,
      leader: leader?.value.holder === id,
      leaving,
      bundles: bundles.get(id) ?? 0,
      load: load && describeLoad(load),
    };
  });
}

function describeLoad({ process, topics, messagesPerSecond, bytesPerSecond }: LoadRecord): BrokerLoad {
  const { cpu = 0, memoryBytes = 0, memoryBytesMax = 0 } = process ?? {};
  return { cpu, memoryBytes, memoryBytesMax, topics, messagesPerSecond, bytesPerSecond };
}
