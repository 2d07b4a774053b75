import type { Client, Consumer, OutgoingMessage, SubscriptionMode } from '@geminga/client';
import { type Cycle, PATIENCE_MS } from '../cycle.ts';

export const MODES: readonly SubscriptionMode[] = ['exclusive', 'failover', 'shared', 'key_shared'];
export const MESSAGES = 8;
export const PATIENTLY = { timeoutMs: PATIENCE_MS };

export function subscribe(
  cycle: Cycle,
  client: Client,
  topic: string,
  mode = cycle.random.pick(MODES),
): Promise<Consumer> {
  return cycle.open(client.subscribe({ topic, subscription: cycle.name(), name: cycle.name(), mode }));
}

/** `MESSAGES` of them, from a producer that has a new name and stays until the cycle ends. */
export async function publish(
  cycle: Cycle,
  client: Client,
  topic: string,
  fields: Partial<OutgoingMessage> = {},
): Promise<void> {
  const producer = await cycle.open(client.createProducer({ topic, name: cycle.name() }));
  const send = (): Promise<unknown> =>
    producer.send({ value: cycle.random.bytes(500), key: cycle.name(), ...fields });
  await Promise.all(Array.from({ length: MESSAGES }, send));
}

/** Some are left unacknowledged. */
export async function consume(cycle: Cycle, consumer: Consumer<unknown>, count = MESSAGES): Promise<void> {
  for (let index = 0; index < count; index++) {
    const message = await consumer.receive(PATIENTLY);
    if (cycle.random.chance(0.8)) consumer.acknowledge(message);
  }
  await consumer.flushAcks();
}

export async function exchange(cycle: Cycle, topic: string, client = cycle.client()): Promise<Consumer> {
  const consumer = await subscribe(cycle, client, topic);
  await publish(cycle, client, topic);
  await consume(cycle, consumer);
  return consumer;
}
