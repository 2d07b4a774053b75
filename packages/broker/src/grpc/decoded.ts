import { GemingaError } from '@geminga/protocol';
import type { ServiceDefinition } from '@grpc/grpc-js';

/** A request, or why it could not be decoded. */
export type Decoded<Request> = Request | GemingaError;

export function decodeOrExplain<Request>(
  decode: (bytes: Buffer) => Request,
  bytes: Buffer,
): Decoded<Request> {
  try {
    return decode(bytes);
  } catch (cause) {
    if (cause instanceof GemingaError) return cause;
    const { message } = GemingaError.from(cause);
    return new GemingaError('Malformed', `the request cannot be decoded: ${message}`, { cause });
  }
}

/** grpc-js reports any failure to decode as INTERNAL, without its cause. This passes it to the handler instead. */
export function withDecodedRequests(service: ServiceDefinition): ServiceDefinition {
  const methods = Object.entries(service).map(([name, method]) => {
    const requestDeserialize = (bytes: Buffer): unknown => decodeOrExplain(method.requestDeserialize, bytes);
    return [name, { ...method, requestDeserialize }] as const;
  });
  return Object.fromEntries(methods);
}

export function requestOf<Request>({ request }: { readonly request: Decoded<Request> }): Request {
  if (request instanceof GemingaError) throw request;
  return request;
}
