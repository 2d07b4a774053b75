import { once } from 'node:events';
import { protoPath } from '@geminga/protocol';
import { Client, type ClientDuplexStream, credentials } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { CUMULATIVE_ACK_EVERY, type OpenClient, RECEIVER_QUEUE_SIZE, type Seat, seatsOf } from './client.ts';

const REQUEST_BYTES_MAX = 512 * 1024;
const CHANNEL_OPTIONS = {
  'grpc.enable_http_proxy': 0,
  'grpc.enable_retries': 0,
  'grpc.enable_channelz': 0,
  'grpc-node.flow_control_window': 4 * 1024 * 1024,
};

interface Produced {
  readonly receipts: readonly { readonly error: { readonly message: string } | null }[];
}

interface Consumed {
  readonly messages: readonly { readonly id: object; readonly value: Buffer }[];
}

/** What any language gets from messaging.proto: plain fields and generated codecs, and no code of our client's. */
export const openStub: OpenClient = async (setup, { confirmed, received }) => {
  const { addresses, topics, batching, mode, consumerCount, messageBytes } = setup;
  const types = protobuf.loadSync(protoPath('geminga/v1/messaging.proto'));
  const stub = new Client(addresses[0] ?? '', credentials.createInsecure(), CHANNEL_OPTIONS);
  const calls = new Set<ClientDuplexStream<object, unknown>>();

  const open = async <Response>(
    method: string,
    first: object,
  ): Promise<ClientDuplexStream<object, Response>> => {
    const [request, response] = [types.lookupType(`${method}Request`), types.lookupType(`${method}Response`)];
    const call = stub.makeBidiStreamRequest<object, Response>(
      `/geminga.v1.Messaging/${method}`,
      (message) => request.encode(message).finish() as Buffer,
      (bytes) => response.decode(bytes) as Response,
    );
    calls.add(call);
    call.write(first);
    await once(call, 'data');
    return call;
  };
  const finish = async (call: ClientDuplexStream<object, unknown>): Promise<void> => {
    calls.delete(call);
    await once(call.end(), 'status');
  };
  const subscribe = ({ topic, subscription }: Seat): Promise<ClientDuplexStream<object, Consumed>> =>
    open('Consume', {
      subscribe: {
        topic,
        subscription: `s${subscription}`,
        mode: types.lookupEnum('SubscriptionMode').values[`SUBSCRIPTION_MODE_${mode.toUpperCase()}`],
        initialPosition: types.lookupEnum('Position').values.POSITION_EARLIEST,
      },
    });

  const produce = async (topic: string, index: number): Promise<(message: object) => void> => {
    const call = await open<Produced>('Produce', { open: { topic, batching } });
    call.on('data', ({ receipts }: Produced) => {
      for (const { error } of receipts) {
        if (error) throw new Error(error.message);
        confirmed(index);
      }
    });
    let messages: object[] = [];
    const flush = (): void => {
      if (messages.length > 0) call.write({ messages });
      messages = [];
    };
    return (message) => {
      if (messages.push(message) === 1) process.nextTick(flush);
      if (messages.length * messageBytes >= REQUEST_BYTES_MAX) flush();
    };
  };

  const follow = async (seat: Seat): Promise<void> => {
    const call = await subscribe(seat);
    let owed = 0;
    call.on('data', ({ messages }: Consumed) => {
      for (const { value } of messages) received(seat.subscription, value);
      owed += messages.length;
      if (call.writableEnded || owed < (mode === 'exclusive' ? CUMULATIVE_ACK_EVERY : 1)) return;
      const acks =
        mode === 'exclusive' ? { cumulativeAck: messages.at(-1)?.id } : { ack: messages.map(({ id }) => id) };
      call.write({ ...acks, permits: owed });
      owed = 0;
    });
    call.write({ permits: RECEIVER_QUEUE_SIZE });
  };

  await Promise.all(seatsOf(setup, 1).map(async (seat) => finish(await subscribe(seat))));
  const senders = await Promise.all(topics.map(produce));
  return {
    send: (topic, key, value) => senders[topic]?.({ key, value }),
    consume: async () => void (await Promise.all(seatsOf(setup, consumerCount).map(follow))),
    async close() {
      await Promise.all([...calls].map(finish));
      stub.close();
    },
  };
};
