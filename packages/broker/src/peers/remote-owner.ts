import { type peer, peerService, SUBSCRIPTION_MODES } from '@geminga/protocol/grpc';
import type { Clock } from '@geminga/runtime';
import type { Owner } from '../routing/owner.ts';
import type { PeerChannel } from './channels.ts';
import { RemoteConsumer } from './remote-consumer.ts';
import { RemoteProducer } from './remote-producer.ts';

export function remoteOwner(channel: PeerChannel, target: peer.Target, clock: Clock): Owner {
  return {
    openProducer: (name, listener) =>
      new RemoteProducer(channel, clock, listener).open({ open: { target, name } }),

    openConsumer({ subscription, consumerName, mode, durable, start }, sink, windowBytes) {
      const subscribe = {
        target,
        subscription,
        consumerName,
        mode: SUBSCRIPTION_MODES.indexOf(mode),
        durable,
        latest: start === 'latest' || undefined,
        startAt: typeof start === 'string' ? undefined : start,
      };
      return new RemoteConsumer(channel, clock, sink, windowBytes).open({
        subscribe,
        creditBytes: windowBytes,
      });
    },

    lastMessage: async () => (await channel.ask(peerService.getLastMessage, target)).last,
  };
}
