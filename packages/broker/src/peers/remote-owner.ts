import { peerService } from '@geminga/protocol/grpc';
import type { Owner } from '../routing/owner.ts';
import type { Way } from './remote-call.ts';
import { RemoteConsumer } from './remote-consumer.ts';
import { RemoteProducer } from './remote-producer.ts';
import { toWireOpen, toWireSubscribe } from './wire.ts';

export function remoteOwner(way: Way, topic: string): Owner {
  const target = { topic };
  return {
    openProducer: (request, listener) =>
      new RemoteProducer(way, listener).open({ open: { target, ...toWireOpen(request) } }),

    openConsumer: (request, sink, windowBytesMax) => {
      const consumer = new RemoteConsumer(way, sink, windowBytesMax);
      return consumer.open({
        subscribe: { target, ...toWireSubscribe(request) },
        creditBytes: consumer.windowBytes,
      });
    },

    lastMessage: async (readCompacted) =>
      (await way.channel.askFor(way.principal, peerService.getLastMessage, { topic, readCompacted })).last,
  };
}
