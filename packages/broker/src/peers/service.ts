import { type peer, peerService } from '@geminga/protocol/grpc';
import type { Server, ServerUnaryCall, ServerWritableStream } from '@grpc/grpc-js';
import { answer, type CallContext, toStatus } from '../grpc/call.ts';
import { type Decoded, requestOf, withDecodedRequests } from '../grpc/decoded.ts';
import { admit, authorizePeer } from './served-call.ts';

type WatchCall = ServerWritableStream<object, peer.WatchResponse>;

/**
 * Serves what `streamHandlers` leaves of peer.proto. `close` ends the watches, which would otherwise keep the door
 * from closing.
 */
export function addPeerService(server: Server, context: CallContext): { close(): void } {
  const { service, logger } = context;
  const watches = new Set<WatchCall>();
  server.addService(withDecodedRequests(peerService), {
    watch(call: WatchCall) {
      try {
        authorizePeer(service);
      } catch (error) {
        call.emit('error', toStatus(error, logger));
        return;
      }
      watches.add(call);
      call.once('cancelled', () => watches.delete(call));
      call.write({ incarnation: service.incarnation });
    },
    getLastMessage: answer(logger, async (call: ServerUnaryCall<Decoded<peer.Target>, unknown>) => {
      const target = requestOf(call);
      return { last: await service.lastMessage(...admit(service, target), target.readCompacted) };
    }),
    listOffloadDemands: answer(
      logger,
      (call: ServerUnaryCall<Decoded<peer.OffloadDemandsRequest>, unknown>) => {
        authorizePeer(service);
        return Promise.resolve({ demands: service.tables.demandsFor(requestOf(call).committer) });
      },
    ),
  });
  return {
    close() {
      for (const call of watches) call.end();
    },
  };
}
