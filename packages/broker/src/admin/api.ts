import type { Principal } from '@geminga/protocol';
import type { AdminMethod, AdminRequest, AdminResponse, Nothing } from '@geminga/protocol/admin';
import type { AdminCall } from './call.ts';

/**
 * All that can be administered, for the doors to translate. admin.proto says what each method does, as in
 * `admin.createTopic(principal, { topic, partitions: 4 })`. Each asks the authoriser, checks its request,
 * works on any broker, and rejects with a `GemingaError`.
 *
 * `startBrokerServer` makes one, passes it to the doors as `admin`, and returns it under that name.
 */
export type AdminService = {
  readonly [Method in AdminMethod]: (
    principal: Principal,
    request: AdminRequest<Method>,
  ) => Promise<AdminResponse<Method>>;
};

/** What answers one method. Where the response is empty, it returns nothing. */
export type Handler<Method extends AdminMethod> = (
  call: AdminCall,
  request: AdminRequest<Method>,
) => AdminResponse<Method> extends Nothing ? Promise<void> : Promise<AdminResponse<Method>>;
