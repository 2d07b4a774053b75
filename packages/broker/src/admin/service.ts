import type { Principal } from '@geminga/protocol';
import { ADMIN_METHODS } from '@geminga/protocol/admin';
import type { Broker } from '../broker.ts';
import type { AdminService } from './api.ts';
import { AdminCall, type Forward } from './call.ts';

type Handler = (call: AdminCall, request: unknown) => unknown;

let handlers: Promise<typeof import('./handlers.ts')> | undefined;

/** Without `forward`, what needs a topic that is served elsewhere fails with `NotOwner`. */
export function createAdminService(broker: Broker, forward: Forward | undefined): AdminService {
  const methods = ADMIN_METHODS.map((method) => [
    method,
    async (principal: Principal, request: unknown) => {
      // Loaded on first use, so that a server which is never administered does not pay for it.
      const { HANDLERS } = await (handlers ??= import('./handlers.ts'));
      return (await (HANDLERS[method] as Handler)(new AdminCall(broker, principal, forward), request)) ?? {};
    },
  ]);
  return Object.fromEntries(methods) as AdminService;
}
