import type { ServerHttp2Stream } from 'node:http2';
import type { Principal } from '@geminga/protocol';
import { unauthenticated } from '../auth/sign-in/authenticator.ts';
import type { Admission } from '../auth/sign-in/reception.ts';

/** A `ServerStream`, or a call of grpc-js, which has no public way to its stream. */
interface OnStream {
  readonly stream?: ServerHttp2Stream;
  readonly call?: { readonly stream?: ServerHttp2Stream };
}

const admissions = new WeakMap<ServerHttp2Stream, Admission>();

export function noteAdmission(stream: ServerHttp2Stream, admission: Admission): void {
  admissions.set(stream, admission);
}

export function streamOf(call: object): ServerHttp2Stream | undefined {
  return (call as OnStream).stream ?? (call as OnStream).call?.stream;
}

/** Undefined for a call that did not have to sign in. */
export function admissionOf(call: object): Admission | undefined {
  const stream = streamOf(call);
  return stream && admissions.get(stream);
}

/** Who made the call. It throws if nobody signed in, or the credentials have expired since. */
export function principalOf(call: object): Principal {
  const admission = admissionOf(call);
  if (!admission) throw unauthenticated('the call has not signed in');
  return admission.principal();
}
