import { Client } from '@geminga/client';
import { payloadAt } from './payloads.ts';
import { TOPIC, type Publisher, type Workload } from './publisher.ts';

/** Publishes as an application does. The client encodes each message, and sizes its batches itself. */
export async function openGrpcPublisher(
  url: string,
  { messageBytes, batchSize }: Workload,
): Promise<Publisher> {
  const client = new Client({ url });
  const producer = await client.createProducer({ topic: TOPIC, batching: batchSize > 1 });
  let nextIndex = 0;

  const publish = (messageCount: number, window: number): Promise<void> =>
    new Promise((resolve, reject) => {
      const endIndex = nextIndex + messageCount;
      let confirmedCount = 0;
      const send = (): void => {
        producer.send({ value: payloadAt(nextIndex++, messageBytes) }).then(confirmed, reject);
      };
      const confirmed = (): void => {
        if (++confirmedCount === messageCount) resolve();
        else if (nextIndex < endIndex) send();
      };
      for (let sent = 0; sent < Math.min(window, messageCount); sent++) send();
    });
  // Not awaited: with the server gone, closing would wait for unconfirmed sends to time out.
  return { publish, close: () => void client.close().catch(() => undefined) };
}
