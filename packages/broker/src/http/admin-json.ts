import { type ErrorCode, GemingaError, type Principal, quote } from '@geminga/protocol';
import {
  ADMIN_METHODS,
  ADMIN_SERVICE_NAME,
  type AdminMethod,
  adminService,
  requestFromJson,
  responseToJson,
} from '@geminga/protocol/admin';
import type { AdminService } from '../admin/api.ts';
import { withBrokersAt } from '../admin/endpoints.ts';
import { Refusal } from './refusal.ts';
import { Reply } from './route.ts';

/* The admin service as JSON, at the paths that it has in gRPC. */

export const ADMIN_JSON_PREFIX = `/${ADMIN_SERVICE_NAME}/`;

const METHODS = new Map(ADMIN_METHODS.map((method) => [adminService[method].path, method]));
const NOT_CACHED = { 'cache-control': 'no-store' };

/** For what the door refuses by itself. Anything else that it refuses is `Malformed`. */
const CODES: Readonly<Partial<Record<number, ErrorCode>>> = {
  403: 'PermissionDenied',
  404: 'NotFound',
  413: 'MessageTooLarge',
};

export function adminMethodAt(httpMethod: string, path: string): AdminMethod {
  const method = METHODS.get(path);
  if (!method) {
    throw new Refusal(
      404,
      `${ADMIN_SERVICE_NAME} has no method ${quote(path.slice(ADMIN_JSON_PREFIX.length))}`,
    );
  }
  if (httpMethod !== 'POST') throw new Refusal(405, `${quote(path)} takes POST`, { allow: 'POST' });
  return method;
}

/** With `host`, brokers' addresses are given on that host. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it ties the request to its method
export async function callAsJson<Method extends AdminMethod>(
  admin: AdminService,
  principal: Principal,
  method: Method,
  body: unknown,
  host: string | undefined,
): Promise<Reply> {
  const response = await admin[method](principal, requestFromJson(method, body));
  const reachable = host === undefined ? response : withBrokersAt(host, method, response);
  return new Reply(200, responseToJson(method, reachable), NOT_CACHED);
}

/** `schemes` are the ways to sign in. */
export function refusalAsJson(
  { status, message: reason, cause }: Refusal,
  headers: Reply['headers'],
  schemes: readonly string[],
): Reply {
  const code = cause === undefined ? (CODES[status] ?? 'Malformed') : GemingaError.from(cause).code;
  return new Reply(
    status,
    { code, reason, ...(status === 401 && { schemes }) },
    { ...headers, ...NOT_CACHED },
  );
}
