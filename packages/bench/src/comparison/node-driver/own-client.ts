import { Client, type Consumer } from '@geminga/client';
import type { Setup } from '../driver-protocol.ts';
import {
  CUMULATIVE_ACK_EVERY,
  type DrivenClient,
  RECEIVER_QUEUE_SIZE,
  type Seat,
  seatsOf,
} from './client.ts';

export const ownClient: DrivenClient = {
  async produce(setup, confirmed) {
    const { addresses, topics, batching } = setup;
    const client = new Client({ url: addresses.join() });
    await Promise.all(seatsOf(setup, 1).map(async (seat) => (await subscribe(client, setup, seat)).close()));
    const producers = await Promise.all(topics.map((topic) => client.createProducer({ topic, batching })));
    const confirmers = topics.map((_, topic) => () => confirmed(topic));
    return {
      send: (topic, key, value) =>
        void producers[topic]?.send(key === undefined ? { value } : { key, value }).then(confirmers[topic]),
      close: () => client.close(),
    };
  },

  async consume(setup, received) {
    const client = new Client({ url: setup.addresses.join() });
    let isOpen = true;
    const follow = async (consumer: Consumer, subscription: number): Promise<void> => {
      for (let count = 0; ;) {
        for (const message of await consumer.receiveMany(RECEIVER_QUEUE_SIZE)) {
          received(subscription, message.value);
          if (setup.mode !== 'exclusive') consumer.acknowledge(message);
          else if (++count % CUMULATIVE_ACK_EVERY === 0) consumer.acknowledgeCumulative(message);
        }
      }
    };
    const join = async (seat: Seat): Promise<void> => {
      follow(await subscribe(client, setup, seat), seat.subscription).catch((error: unknown) => {
        if (isOpen) throw error;
      });
    };
    await Promise.all(seatsOf(setup, setup.consumerCount).map(join));
    return {
      close() {
        isOpen = false;
        return client.close();
      },
    };
  },
};

function subscribe(client: Client, { mode }: Setup, { topic, subscription }: Seat): Promise<Consumer> {
  return client.subscribe({
    topic,
    subscription: `s${subscription}`,
    mode,
    initialPosition: 'earliest',
    receiverQueueSize: RECEIVER_QUEUE_SIZE,
  });
}
