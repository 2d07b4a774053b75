import { once } from 'node:events';
import { protoPath } from '@geminga/protocol';
import { Client, type ClientDuplexStream, credentials } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import type { Setup } from '../driver-protocol.ts';
import {
  CUMULATIVE_ACK_EVERY,
  type DrivenClient,
  RECEIVER_QUEUE_SIZE,
  type Seat,
  seatsOf,
} from './client.ts';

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

type Call<Response> = ClientDuplexStream<object, Response>;

/** What any language gets from messaging.proto: plain fields and generated codecs, and no code of our client's. */
export const stub: DrivenClient = {
  async produce(setup, confirmed) {
    const channel = new Channel(setup);
    await Promise.all(seatsOf(setup, 1).map(async (seat) => channel.finish(await channel.subscribe(seat))));
    const open = async (topic: string, index: number): Promise<(message: object) => void> => {
      const call = await channel.open<Produced>('Produce', { open: { topic, batching: setup.batching } });
      call.on('data', ({ receipts }: Produced) => {
        for (const { error } of receipts) {
          if (error) throw new Error(error.message);
          confirmed(index);
        }
      });
      return senderOn(call, REQUEST_BYTES_MAX / setup.messageBytes);
    };
    const senders = await Promise.all(setup.topics.map(open));
    return { send: (topic, key, value) => senders[topic]?.({ key, value }), close: () => channel.close() };
  },

  async consume(setup, received) {
    const channel = new Channel(setup);
    const isCumulative = setup.mode === 'exclusive';
    const follow = async (seat: Seat): Promise<void> => {
      const call = await channel.subscribe(seat);
      let owed = 0;
      call.on('data', ({ messages }: Consumed) => {
        for (const { value } of messages) received(seat.subscription, value);
        owed += messages.length;
        if (call.writableEnded || owed < (isCumulative ? CUMULATIVE_ACK_EVERY : 1)) return;
        const acks = isCumulative
          ? { cumulativeAck: messages.at(-1)?.id }
          : { ack: messages.map(({ id }) => id) };
        call.write({ ...acks, permits: owed });
        owed = 0;
      });
      call.write({ permits: RECEIVER_QUEUE_SIZE });
    };
    await Promise.all(seatsOf(setup, setup.consumerCount).map(follow));
    return channel;
  },
};

/** Puts what is sent at one time into one request. */
function senderOn(call: Call<Produced>, countMax: number): (message: object) => void {
  let messages: object[] = [];
  const flush = (): void => {
    if (messages.length > 0) call.write({ messages });
    messages = [];
  };
  return (message) => {
    if (messages.push(message) === 1) process.nextTick(flush);
    if (messages.length >= countMax) flush();
  };
}

class Channel {
  private readonly types = protobuf.loadSync(protoPath('geminga/v1/messaging.proto'));
  private readonly client: Client;
  private readonly calls = new Set<Call<unknown>>();

  constructor(private readonly setup: Setup) {
    this.client = new Client(setup.addresses[0] ?? '', credentials.createInsecure(), CHANNEL_OPTIONS);
  }

  async open<Response>(method: string, first: object): Promise<Call<Response>> {
    const request = this.types.lookupType(`${method}Request`);
    const response = this.types.lookupType(`${method}Response`);
    const call = this.client.makeBidiStreamRequest<object, Response>(
      `/geminga.v1.Messaging/${method}`,
      (message) => request.encode(message).finish() as Buffer,
      (bytes) => response.decode(bytes) as Response,
    );
    this.calls.add(call);
    call.write(first);
    await once(call, 'data');
    return call;
  }

  subscribe({ topic, subscription }: Seat): Promise<Call<Consumed>> {
    const mode =
      this.types.lookupEnum('SubscriptionMode').values[`SUBSCRIPTION_MODE_${this.setup.mode.toUpperCase()}`];
    const initialPosition = this.types.lookupEnum('Position').values.POSITION_EARLIEST;
    return this.open('Consume', {
      subscribe: { topic, subscription: `s${subscription}`, mode, initialPosition },
    });
  }

  async finish(call: Call<unknown>): Promise<void> {
    this.calls.delete(call);
    await once(call.end(), 'status');
  }

  async close(): Promise<void> {
    await Promise.all([...this.calls].map((call) => this.finish(call)));
    this.client.close();
  }
}
