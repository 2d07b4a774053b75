import type { Http2Server, ServerHttp2Stream } from 'node:http2';
import { GemingaError, type Principal } from '@geminga/protocol';
import { toTrailers } from '@geminga/protocol/grpc';
import { formatAddress, type Logger } from '@geminga/runtime';
import type { Credentials } from '../auth/sign-in/authenticator.ts';
import { certificateOf, secretInHeader } from '../auth/sign-in/credentials.ts';
import { Admission, type Reception } from '../auth/sign-in/reception.ts';
import { INCARNATION_TRAILER, isMemberCall, vouchedPrincipal } from '../peers/member-calls.ts';
import { type Addressee, Misdirected } from '../peers/proofs.ts';
import { noteAdmission } from './admissions.ts';
import { toOutcome } from './call.ts';
import type { Capacity } from './capacity.ts';
import type { StreamHandler } from './http2-servers.ts';
import { isOpenToAll, OpenCalls } from './open-calls.ts';
import { WaitingCalls } from './waiting-calls.ts';

const WAITING_BYTES_MAX = 32 * 1024 * 1024;
const CROWDED = 'too many calls are waiting to sign in';

/**
 * Has every call sign in before its handler sees it. Until then nothing of it is read, so flow control holds the
 * caller back. A member shows its proof instead, and its call then has the principal that it acts for.
 */
export function guardCalls(
  server: Http2Server,
  reception: Reception,
  capacity: Capacity,
  self: Addressee,
  logger: Logger,
): void {
  const handlers = server.listeners('stream') as StreamHandler[];
  const waiting = new WaitingCalls(reception.clock, WAITING_BYTES_MAX);
  const open = new OpenCalls(reception.clock);
  server.removeAllListeners('stream').on('stream', (stream, headers) => {
    const { authorization } = headers;
    // grpc-js prints a header that it finds fault with.
    delete headers.authorization;
    const serve = (): void => {
      for (const handler of handlers) handler(stream, headers);
    };
    if (isOpenToAll(headers)) {
      serve();
      return open.limit(stream);
    }

    const socket = stream.session?.socket;
    const host = socket?.remoteAddress;
    // Whatever the error, the stream then closes.
    stream.on('error', () => undefined);
    const address = host && formatAddress({ host, port: socket.remotePort ?? 0 });
    const admit = (admission: Admission): void => {
      waiting.remove(stream);
      noteAdmission(stream, admission);
      if (isOpen(stream)) serve();
      else stream.resume();
    };
    const refuse = (reason: GemingaError): void => {
      waiting.remove(stream);
      turnAway(stream, reason, logger);
      // Its caller could otherwise keep it half open for ever. The answer has to leave first.
      reception.clock.defer(() => stream.close());
    };
    if (!isMemberCall(headers)) {
      const read = (): Credentials => ({
        secret: secretInHeader(authorization),
        certificate: certificateOf(socket),
      });
      const evict = (): void => refuse(reception.refuse(address, new GemingaError('Unavailable', CROWDED)));
      const seat = (admission: Admission): void => {
        try {
          if (isOpen(stream)) capacity.admitClient(stream);
        } catch (error) {
          return refuse(GemingaError.from(error));
        }
        admit(admission);
      };
      if (reception.signIn(address, read, seat, refuse) === 'pending') waiting.add(stream, evict);
      return;
    }
    let principal: Principal;
    try {
      principal = vouchedPrincipal(self, headers);
    } catch (error) {
      return refuse(reception.refuse(address, GemingaError.from(error)));
    }
    capacity.admitMember(stream);
    // The broker that a user came to ends the call when the credentials expire.
    admit(new Admission(reception, principal, Infinity));
  });
}

function isOpen(stream: ServerHttp2Stream): boolean {
  return !stream.destroyed && !stream.closed && !stream.headersSent;
}

export function turnAway(stream: ServerHttp2Stream, reason: GemingaError, logger: Logger): void {
  if (isOpen(stream)) {
    const trailers = toTrailers(toOutcome(reason, logger));
    if (reason instanceof Misdirected) trailers[INCARNATION_TRAILER] = reason.ownIncarnation;
    stream.respond(
      { ':status': 200, 'content-type': 'application/grpc+proto', ...trailers },
      { endStream: true },
    );
  }
  // A stream with unread data would never close.
  stream.resume();
}
