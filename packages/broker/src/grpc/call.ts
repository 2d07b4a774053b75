import { GemingaError } from '@geminga/protocol';
import { DIRECT_HEADER, ERROR_CODE_TRAILER, type Outcome, STATUS_NAMES } from '@geminga/protocol/grpc';
import type { Clock, Logger } from '@geminga/runtime';
import type { ClientInfo } from '@geminga/topic';
import { Metadata, status } from '@grpc/grpc-js';
import type { handleUnaryCall, ServerUnaryCall, StatusObject } from '@grpc/grpc-js';
import type { Broker } from '../broker.ts';
import type { Caller } from '../routing/api.ts';
import type { Router } from '../routing/router.ts';
import { principalOf } from './admissions.ts';

export interface CallContext {
  readonly service: Broker;
  readonly router: Router;
  readonly clock: Clock;
  readonly logger: Logger;
}

interface Call {
  readonly metadata: { get(name: string): readonly (string | Buffer)[] };
  getPeer(): string;
}

export function callerOf(call: Call): Caller {
  return { principal: principalOf(call), isDirect: call.metadata.get(DIRECT_HEADER).includes('1') };
}

export function clientOf(call: Call, metadata?: ClientInfo['metadata']): ClientInfo {
  return { address: call.getPeer(), version: call.metadata.get('user-agent')[0]?.toString(), metadata };
}

export function toOutcome(cause: unknown, logger: Logger): Outcome & { readonly errorCode: string } {
  const error = GemingaError.from(cause);
  if (error.code === 'Internal') logger.error({ err: error }, 'a gRPC call failed');
  return { status: STATUS_NAMES[error.code], details: detailsOf(error.message), errorCode: error.code };
}

/** grpc-js cannot encode half a surrogate pair, which cutting a user's text short can leave. */
function detailsOf(message: string): string {
  return Buffer.from(message).toString();
}

export function toStatus(cause: unknown, logger: Logger): StatusObject {
  const outcome = toOutcome(cause, logger);
  const metadata = new Metadata();
  metadata.set(ERROR_CODE_TRAILER, outcome.errorCode);
  return { code: status[outcome.status], details: outcome.details, metadata };
}

export function answer<Request, Response>(
  logger: Logger,
  respond: (call: ServerUnaryCall<Request, unknown>) => Promise<Response>,
): handleUnaryCall<Request, Response> {
  return (call, callback) => {
    respond(call).then(
      (response) => callback(null, response),
      (error: unknown) => callback(toStatus(error, logger)),
    );
  };
}
