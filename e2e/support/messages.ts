import { Client } from '@geminga/client';

function withClient(url: string, use) {
  const client = new Client({ url, operationTimeoutMs: 60_000 });
  return use(client).finally(() => client.close());
}

/** An entry each. Returns their ids. */
export function publishTexts(url: string, topic: string, texts: readonly string[]) {
  return withClient(url, async (client) => {
    const producer = await client.createProducer({ topic, batching: false });
    return Promise.all(texts.map((value) => producer.send({ value })));
  });
}

/** On the subscription `s`, which is created at the latest message unless `options` say otherwise. */
export function takeTexts(url: string, topic: string, count: number, { acks = false, ...options } = {}) {
  return withClient(url, async (client) => {
    const consumer = await client.subscribe({ topic, subscription: 's', ...options });
    const texts: string[] = [];
    while (texts.length < count) {
      const message = await consumer.receive();
      texts.push(message.value.toString());
      if (acks) consumer.acknowledge(message);
    }
    await consumer.close();
    return texts;
  });
}
