// What `expected.json` holds, and how a server is asked for it. Old files stay as they are, so only add to this.
import { createHash } from 'node:crypto';
import type { Message } from '@geminga/client';
import { type Clients, PATIENCE_MS } from './site.ts';

/** A call of the admin API. A later release may answer with more fields. */
export interface Answer {
  readonly method: string;
  readonly request: object;
  readonly answer: object;
}

export interface Log {
  readonly topic: string;
  readonly readCompacted?: boolean;
  readonly isEnded?: boolean;
  /** What the test adds to it comes by replication. */
  readonly isFedByPeer?: boolean;
  readonly messages: object[];
}

export interface Subscription {
  readonly topic: string;
  readonly subscription: string;
  /** What a consumer in shared mode gets. */
  readonly pending: object[];
  /** Values that come due within ten years. */
  readonly delayed?: string[];
}

export interface Expected {
  readonly frozenAtMs: number;
  /** As its metadata has it. */
  readonly peerAddress: string;
  readonly definitions: Answer[];
  /** These change with the next write. */
  readonly figures: Answer[];
  readonly logs: Log[];
  readonly subscriptions: Subscription[];
  readonly deduplicated: { topic: string; name: string; lastSequenceId: number }[];
  readonly offloaded: string[];
}

export function textOf(value: string | Buffer): string {
  const isPlain = value.length <= 100 && !/[^ -~]/.test(String(value));
  return isPlain ? String(value) : `sha256:${createHash('sha256').update(value).digest('hex')}`;
}

function plain(message: Message) {
  if (message.unreadable) throw message.unreadable.error;
  const { key, properties, eventTimeMs, publishTimeMs, producerName, sequenceId, replicatedFrom } = message;
  const fields = {
    id: String(message.id),
    value: message.nullValue ? null : textOf(message.data),
    ...{ key, properties, eventTimeMs, publishTimeMs, producerName, sequenceId, replicatedFrom },
    binaryKey: message.binaryKey?.toString('hex'),
    orderingKey: message.orderingKey?.toString('hex'),
    schemaVersion: message.schemaVersion?.toString('hex'),
  };
  return JSON.parse(JSON.stringify(fields));
}

/** All of a topic. It waits for `countMin` messages, since some may be on their way from the peer. */
export async function readLog(
  { client }: Clients,
  { topic, readCompacted }: Omit<Log, 'messages'>,
  countMin,
) {
  const reader = await client.createReader({ topic, readCompacted });
  const messages: any[] = [];
  while (messages.length < countMin || (await reader.hasMessageAvailable())) {
    messages.push(plain(await receive(reader, topic, messages)));
  }
  await reader.close();
  return messages;
}

/** Acknowledges nothing. */
export async function readPending({ client }: Clients, topic: string, subscription: string, count: number) {
  const consumer = await client.subscribe({ topic, subscription, mode: 'shared' });
  const messages: any[] = [];
  while (messages.length < count) {
    const message = await receive(consumer, `${subscription} of ${topic}`, messages);
    const { id, value } = plain(message);
    messages.push({ id, value, redeliveryCount: message.redeliveryCount });
  }
  await consumer.close();
  return messages;
}

function receive(source, name: string, received: object[]): Promise<Message> {
  return source.receive({ timeoutMs: PATIENCE_MS / 2 }).catch((cause) => {
    throw new Error(`${name} gave only ${received.length} messages: ${cause.message}`, { cause });
  });
}

export async function ask({ admin }: Clients, method: string, request: object) {
  return JSON.parse(JSON.stringify(await admin[method](request)));
}
