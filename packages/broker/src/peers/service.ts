import { ANONYMOUS, authorize } from '@geminga/protocol';
import { type peer, peerService } from '@geminga/protocol/grpc';
import type { Logger } from '@geminga/runtime';
import type { Server, ServerWritableStream } from '@grpc/grpc-js';
import type { Broker } from '../broker.ts';
import { toStatus } from '../grpc/call.ts';

type WatchCall = ServerWritableStream<object, peer.WatchResponse>;

/** Serves peer.proto. `close` ends the watches, which would otherwise keep the door from closing. */
export function addPeerService(server: Server, broker: Broker, logger: Logger): { close(): void } {
  const watches = new Set<WatchCall>();
  server.addService(peerService, {
    watch(call: WatchCall) {
      try {
        authorize(broker.options.authorizer, ANONYMOUS, 'peer', {});
      } catch (error) {
        call.emit('error', toStatus(error, logger));
        return;
      }
      watches.add(call);
      call.once('cancelled', () => watches.delete(call));
      call.write({ incarnation: broker.incarnation });
    },
  });
  return {
    close() {
      for (const call of watches) call.end();
    },
  };
}
