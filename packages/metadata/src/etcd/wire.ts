// Of the etcd3 package we use the .proto files alone. Its client sends a write again after an error, cannot
// say whether one was sent, and loses events when a watch reconnects.
import { createRequire } from 'node:module';
import protobuf from 'protobufjs';

const schema = protobuf.loadSync(createRequire(import.meta.url).resolve('etcd3/proto/rpc.proto'));

export interface Method<Request, Response> {
  readonly path: string;
  readonly encode: (request: Request) => Buffer;
  readonly decode: (bytes: Buffer) => Response;
}

export function method<Request extends object, Response>(
  service: string,
  name: string,
): Method<Request, Response> {
  const declared = schema.lookupService(`etcdserverpb.${service}`).lookup(name) as protobuf.Method;
  const request = schema.lookupType(`etcdserverpb.${declared.requestType}`);
  const response = schema.lookupType(`etcdserverpb.${declared.responseType}`);
  return {
    path: `/etcdserverpb.${service}/${name}`,
    encode(message) {
      const bytes = request.encode(message).finish();
      return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    },
    decode: (bytes) => response.decode(bytes) as Response,
  };
}

export interface Int64 {
  isZero(): boolean;
  toNumber(): number;
  toString(): string;
}

export interface Reply {
  readonly header: { readonly revision: Int64; readonly raftTerm: Int64 };
}

export interface KeyValue {
  readonly key: Buffer;
  readonly value: Uint8Array;
  readonly createRevision: Int64;
  readonly modRevision: Int64;
  readonly lease: Int64;
}

export interface RangeRequest {
  readonly key: Buffer;
  readonly rangeEnd?: Buffer;
  readonly limit?: number;
  readonly revision?: number;
  readonly countOnly?: boolean;
}

export interface RangeResponse extends Reply {
  readonly kvs: readonly KeyValue[];
  readonly more: boolean;
}

export const COMPARE_CREATE_REVISION = 1;
export const COMPARE_MOD_REVISION = 2;

/** Holds on equality. */
export type Compare =
  | { readonly key: Buffer; readonly target: typeof COMPARE_CREATE_REVISION; readonly createRevision: number }
  | { readonly key: Buffer; readonly target: typeof COMPARE_MOD_REVISION; readonly modRevision: number };

export type RequestOp =
  | { readonly requestRange: RangeRequest }
  | { readonly requestPut: { readonly key: Buffer; readonly value?: Buffer; readonly lease?: string } }
  | { readonly requestDeleteRange: { readonly key: Buffer } }
  | { readonly requestTxn: TxnRequest };

export interface TxnRequest {
  readonly compare?: readonly Compare[];
  readonly success: readonly RequestOp[];
  readonly failure?: readonly RequestOp[];
}

export interface TxnResponse extends Reply {
  readonly succeeded: boolean;
  /** Each has the one field that matches its request. */
  readonly responses: readonly { readonly responseRange: RangeResponse; readonly responseTxn: TxnResponse }[];
}

export interface WatchRequest {
  readonly createRequest: { readonly key: Buffer; readonly rangeEnd: Buffer; readonly startRevision: number };
}

export const EVENT_DELETE = 1;

export interface WatchResponse extends Reply {
  readonly created: boolean;
  readonly canceled: boolean;
  readonly cancelReason: string;
  readonly compactRevision: Int64;
  readonly events: readonly { readonly type: number; readonly kv: KeyValue }[];
}

interface LeaseReply extends Reply {
  readonly ID: Int64;
  /** Seconds. 0 for a lease that has ended. */
  readonly TTL: Int64;
}

export const RANGE = method<RangeRequest, RangeResponse>('KV', 'Range');
export const TXN = method<TxnRequest, TxnResponse>('KV', 'Txn');
export const WATCH = method<WatchRequest, WatchResponse>('Watch', 'Watch');
export const LEASE_GRANT = method<{ TTL: number }, LeaseReply>('Lease', 'LeaseGrant');
export const LEASE_REVOKE = method<{ ID: string }, Reply>('Lease', 'LeaseRevoke');
/** A stream by declaration. One that carries a single request and then ends is a unary call on the wire. */
export const LEASE_KEEP_ALIVE = method<{ ID: string }, LeaseReply>('Lease', 'LeaseKeepAlive');
export const AUTHENTICATE = method<{ name: string; password: string }, Reply & { token: string }>(
  'Auth',
  'Authenticate',
);
