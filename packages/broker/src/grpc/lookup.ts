import { parseTopicName, type Principal } from '@geminga/protocol';
import type { Init, LookupResponse } from '@geminga/protocol/grpc';
import type { Broker } from '../broker.ts';

/** Without `isAdvertised`, the broker does not know an address at which its clients can reach it. */
export async function lookUp(
  broker: Broker,
  isAdvertised: boolean,
  principal: Principal,
  name: string,
): Promise<Init<LookupResponse>> {
  const partitions = await broker.countPartitions(principal, name);
  const location = partitions > 0 ? undefined : await broker.lookup(principal, name);
  const topic = parseTopicName(name).full;
  if (!isAdvertised) return { topic, partitions };
  const brokers = [...broker.view.brokers.records.values()].map(({ value }) => value.grpcAddress);
  return { topic, partitions, owner: location?.broker.grpcAddress, brokers };
}
