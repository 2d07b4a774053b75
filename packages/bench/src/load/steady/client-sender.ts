import { Client } from '@geminga/client';
import type { OpenSender } from './sender.ts';

/** The TypeScript client at its defaults. */
export function clientSender(url: string, topic: string): OpenSender {
  return async (listener) => {
    const client = new Client({ url });
    // Not awaited: with the servers gone, closing would wait for unconfirmed sends to time out.
    const close = (): void => void client.close().catch(() => undefined);
    const producer = await client.createProducer({ topic }).catch((error: unknown) => {
      close();
      throw error;
    });
    const confirmed = (): void => listener.confirmed();
    const failed = (error: Error): void => listener.failed(error);
    return { send: (value) => void producer.send({ value }).then(confirmed, failed), close };
  };
}
