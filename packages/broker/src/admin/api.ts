import type { Principal } from '@geminga/protocol';
import type { AdminMethod, AdminRequest, AdminResponse } from '@geminga/protocol/admin';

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
