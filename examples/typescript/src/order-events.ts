/*
 * Publishes order events and indexes them, with Geminga's gRPC client. After `npm run build`:
 *
 *     node examples/typescript/dist/order-events.js produce
 *     node examples/typescript/dist/order-events.js consume
 */
import { parseArgs } from 'node:util';
import { Client, GemingaError, type Consumer, type Message } from '@geminga/client';

const TOPIC = 'persistent://public/default/order-events';
const SUBSCRIPTION = 'search-index-sub';
const PATIENCE_MS = 10_000;
const USAGE = 'usage: order-events produce|consume [--url HOST:PORT] [--count 20] [--first 1]';

interface Order {
  readonly orderId: number;
  readonly customer: string;
  readonly totalCents: number;
}

async function produce(client: Client, first: number, count: number): Promise<void> {
  const producer = await client.createProducer({ topic: TOPIC });
  for (let orderId = first; orderId < first + count; orderId++) {
    const order: Order = { orderId, customer: `customer-${orderId % 5}`, totalCents: 1000 + orderId };
    // send() resolves once the message is synced to disk.
    await producer.send({
      value: JSON.stringify(order),
      key: order.customer,
      properties: { type: 'order-created', source: 'typescript' },
      eventTimeMs: 1_700_000_000_000 + orderId,
    });
    console.log(`confirmed order ${orderId}`);
  }
}

/** Stands for a call to a search engine, which now and then fails. */
function index(order: Order, attempt: number): void {
  if (order.orderId % 7 === 0 && attempt === 0) throw new Error('the search engine is busy');
}

/** Returns whether the order was indexed. */
function handle(name: string, consumer: Consumer, message: Message): boolean {
  const order = JSON.parse(message.value.toString()) as Order;
  try {
    index(order, message.redeliveryCount);
  } catch {
    consumer.negativeAcknowledge(message);
    console.log(`${name} failed order ${order.orderId}, will retry`);
    return false;
  }
  consumer.acknowledge(message);
  const { key = '', properties, eventTimeMs = 0, publishTimeMs, redeliveryCount } = message;
  console.log(
    `${name} indexed order ${order.orderId} key=${key} type=${properties.type ?? ''} source=${properties.source ?? ''}` +
      ` event_time=${eventTimeMs} publish_time=${publishTimeMs} redeliveries=${redeliveryCount}`,
  );
  return true;
}

async function consume(client: Client, count: number): Promise<void> {
  const indexers = await Promise.all(
    ['indexer-1', 'indexer-2'].map(async (name) => ({
      name,
      consumer: await client.subscribe({
        topic: TOPIC,
        subscription: SUBSCRIPTION,
        name,
        mode: 'shared',
        initialPosition: 'earliest',
        negativeAckDelayMs: 200,
        // A short queue keeps the first consumer from taking the whole backlog.
        receiverQueueSize: 2,
      }),
    })),
  );

  let indexed = 0;
  // Closing makes the last acknowledgements durable, and ends the loops below.
  const stop = (): Promise<unknown> => Promise.all(indexers.map(({ consumer }) => consumer.close()));
  const patience = setTimeout(() => void stop(), PATIENCE_MS).unref();
  await Promise.all(
    indexers.map(async ({ name, consumer }) => {
      for await (const message of consumer) {
        patience.refresh();
        if (indexed < count && handle(name, consumer, message)) indexed++;
        if (indexed === count) await stop();
      }
    }),
  );
  if (indexed < count) {
    throw new Error(`no message for ${PATIENCE_MS / 1000} s, with ${indexed} of ${count} orders indexed`);
  }
}

async function main(): Promise<void> {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: {
      url: { type: 'string', default: 'localhost:6660' },
      count: { type: 'string', default: '20' },
      first: { type: 'string', default: '1' },
    },
  });
  const command = positionals.join(' ');
  const areNumbers = /^\d+$/.test(values.count) && /^\d+$/.test(values.first);
  if ((command !== 'produce' && command !== 'consume') || !areNumbers) throw new Error(USAGE);

  const client = new Client({ url: values.url });
  try {
    if (command === 'produce') await produce(client, Number(values.first), Number(values.count));
    else if (Number(values.count) > 0) await consume(client, Number(values.count));
  } finally {
    await client.close();
  }
}

await main().catch((error: unknown) => {
  console.error(GemingaError.from(error).message);
  process.exitCode = 1;
});
