import { ADMIN_METHODS, type AdminMethod, type AdminRequest, adminService } from '@geminga/protocol/admin';
import type { MethodDefinition } from '@geminga/protocol/grpc';
import type { Logger } from '@geminga/runtime';
import type { handleUnaryCall, Server, ServerUnaryCall } from '@grpc/grpc-js';
import type { Broker } from '../broker.ts';
import { principalOf } from '../grpc/admissions.ts';
import { toStatus } from '../grpc/call.ts';
import { type Decoded, requestOf, withDecodedRequests } from '../grpc/decoded.ts';
import type { PeerChannels } from '../peers/channels.ts';
import { MEMBER_HEADER } from '../peers/member-calls.ts';
import { hostIn } from '../reachable.ts';
import type { AdminService } from './api.ts';
import type { Forward } from './call.ts';
import { withBrokersAt } from './endpoints.ts';
import { createAdminService } from './service.ts';

const ANSWERED_WITH_ENTRY: readonly AdminMethod[] = ['peekEntry', 'getEntry', 'examineEntry'];

export function forwardOver(peers: PeerChannels): Forward {
  return (owner, principal, method, request) => {
    const definition = adminService[method] as unknown as MethodDefinition<object, never>;
    const channel = peers.to(owner);
    return ANSWERED_WITH_ENTRY.includes(method)
      ? channel.askInTurnFor(principal, definition, request)
      : channel.askFor(principal, definition, request);
  };
}

/** Serves admin.proto. Without `isAdvertised`, addresses are given with the host that the caller used. */
export function addAdminService(
  server: Server,
  admin: AdminService,
  broker: Broker,
  isAdvertised: boolean,
  logger: Logger,
): void {
  const ownTopicsOnly = createAdminService(broker, undefined);

  async function answer<Method extends AdminMethod>(
    method: Method,
    call: ServerUnaryCall<Decoded<AdminRequest<Method>>, unknown>,
  ): Promise<unknown> {
    const principal = principalOf(call);
    // What a member has forwarded is not forwarded again.
    if (call.metadata.get(MEMBER_HEADER).length > 0) return ownTopicsOnly[method](principal, requestOf(call));
    const response = await admin[method](principal, requestOf(call));
    return isAdvertised ? response : withBrokersAt(hostIn(call.getHost()) ?? 'localhost', method, response);
  }

  const handlerOf =
    (method: AdminMethod): handleUnaryCall<Decoded<AdminRequest<AdminMethod>>, unknown> =>
    (call, callback) => {
      answer(method, call).then(
        (response) => callback(null, response),
        (error: unknown) => callback(toStatus(error, logger)),
      );
    };
  const handlers = Object.fromEntries(ADMIN_METHODS.map((method) => [method, handlerOf(method)]));
  server.addService(withDecodedRequests(adminService), handlers);
}
