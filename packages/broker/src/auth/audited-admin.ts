import { GemingaError, type Principal } from '@geminga/protocol';
import { ADMIN_METHODS, type AdminMethod, type AdminRequest } from '@geminga/protocol/admin';
import type { AdminService } from '../admin/api.ts';
import type { AuditLog } from './audit.ts';

/** Whatever else a method is called, it counts as a change. */
const READS =
  /^(get|list|describe|explain|lookup|browse|peek|examine|read)[A-Z]|^check(Schema|Health)$|^search$/;

type Method = (principal: Principal, request: object) => Promise<unknown>;

/** For the doors. What brokers then ask of each other on the caller's behalf is not recorded again. */
export function audited(admin: AdminService, audit: AuditLog | undefined): AdminService {
  if (!audit) return admin;
  const recording =
    (method: AdminMethod): Method =>
    async (principal, request) => {
      try {
        const response = await (admin[method] as Method)(principal, request);
        audit.changed(principal, method, recorded(method, request));
        return response;
      } catch (error) {
        // The authoriser records its refusals, within a budget.
        const { code } = GemingaError.from(error);
        if (code !== 'PermissionDenied') audit.changed(principal, method, recorded(method, request), code);
        throw error;
      }
    };
  const changes = ADMIN_METHODS.filter((method) => !READS.test(method));
  return { ...admin, ...Object.fromEntries(changes.map((method) => [method, recording(method)])) };
}

/** What a message says is its tenant's business. */
function recorded(method: AdminMethod, request: object): object {
  if (method !== 'publishMessage') return request;
  const { topic, value } = request as AdminRequest<'publishMessage'>;
  return { topic, valueBytes: Buffer.byteLength(value) };
}
