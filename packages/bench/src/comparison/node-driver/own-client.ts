import { Client, type Consumer } from '@geminga/client';
import { CUMULATIVE_ACK_EVERY, type OpenClient, RECEIVER_QUEUE_SIZE, type Seat, seatsOf } from './client.ts';

export const openOwnClient: OpenClient = async (setup, { confirmed, received }) => {
  const { addresses, topics, batching, mode, consumerCount } = setup;
  const client = new Client({ url: addresses.join() });
  const subscribe = ({ topic, subscription }: Seat): Promise<Consumer> =>
    client.subscribe({
      topic,
      subscription: `s${subscription}`,
      mode,
      initialPosition: 'earliest',
      receiverQueueSize: RECEIVER_QUEUE_SIZE,
    });
  await Promise.all(seatsOf(setup, 1).map(async (seat) => (await subscribe(seat)).close()));
  const producers = await Promise.all(topics.map((topic) => client.createProducer({ topic, batching })));
  const confirmers = topics.map((_, topic) => () => confirmed(topic));
  let isOpen = true;

  const follow = async (consumer: Consumer, subscription: number): Promise<void> => {
    for (let count = 0; ;) {
      for (const message of await consumer.receiveMany(RECEIVER_QUEUE_SIZE)) {
        received(subscription, message.value);
        if (mode !== 'exclusive') consumer.acknowledge(message);
        else if (++count % CUMULATIVE_ACK_EVERY === 0) consumer.acknowledgeCumulative(message);
      }
    }
  };
  return {
    send: (topic, key, value) =>
      void producers[topic]?.send(key === undefined ? { value } : { key, value }).then(confirmers[topic]),
    async consume() {
      const seats = seatsOf(setup, consumerCount);
      const consumers = await Promise.all(seats.map(subscribe));
      for (const [index, consumer] of consumers.entries()) {
        follow(consumer, seats[index]?.subscription ?? 0).catch((error: unknown) => {
          if (isOpen) throw error;
        });
      }
    },
    close() {
      isOpen = false;
      return client.close();
    },
  };
};
