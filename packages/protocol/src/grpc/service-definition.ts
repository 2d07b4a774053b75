import protobuf from 'protobufjs';
import { ProtoReader } from '../proto-reader.ts';
import { checkPartCount } from '../request-parts.ts';
import { REQUEST_PARTS_MAX } from './messaging-types.ts';

const EMPTY = Buffer.alloc(0);
const SCRATCH_BYTES_MAX = 2 * 1024 * 1024;

/** A message to encode: any field can be left out, at any depth. */
export type Init<T> = T extends Uint8Array | string | number | bigint | boolean | undefined
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Init<Item>[]
    : { readonly [Field in keyof T]?: Init<T[Field]> };

/** One method, in the form that grpc-js takes on both ends. */
export interface MethodDefinition<Request, Response> {
  readonly path: string;
  readonly requestStream: boolean;
  readonly responseStream: boolean;
  readonly requestSerialize: (request: Init<Request>) => Buffer;
  readonly requestDeserialize: (bytes: Buffer) => Request;
  readonly responseSerialize: (response: Init<Response>) => Buffer;
  readonly responseDeserialize: (bytes: Buffer) => Response;
}

/**
 * Unlike @grpc/proto-loader, this hands over messages as they were decoded, without a second pass over each.
 * A uint64 is a `Uint64`, bytes are views of the input, and an optional field that is absent is undefined.
 */
export function defineMethod<Request, Response>(
  service: protobuf.Service,
  name: string,
): MethodDefinition<Request, Response> {
  const method = service.methods[name];
  if (!method?.resolvedRequestType || !method.resolvedResponseType) {
    throw new Error(`${service.name} has no method ${name}`);
  }
  const { resolvedRequestType: request, resolvedResponseType: response } = method;
  setDefaults(request);
  setDefaults(response);
  return {
    path: `/${service.fullName.slice(1)}/${name}`,
    requestStream: method.requestStream === true,
    responseStream: method.responseStream === true,
    requestSerialize: (message) => encode(request, message as object),
    requestDeserialize: (bytes) => decodeRequest(request, bytes) as Request,
    responseSerialize: (message) => encode(response, message as object),
    responseDeserialize: (bytes) => response.decode(new Uint64Reader(bytes)) as Response,
  };
}

function decodeRequest(type: protobuf.Type, bytes: Buffer): unknown {
  checkPartCount(type, bytes, REQUEST_PARTS_MAX);
  return type.decode(new Uint64Reader(bytes));
}

/** A writer grows by doubling. Reusing the grown buffer leaves the collector one allocation a message. */
let scratch: Uint8Array | undefined;

function encode(type: protobuf.Type, message: object): Buffer {
  const writer = new Uint64Writer();
  if (scratch !== undefined) writer.buf = scratch;
  const encoded = type.encode(message, writer).finish() as Buffer;
  if (writer.buf.length <= SCRATCH_BYTES_MAX) scratch = writer.buf;
  return encoded;
}

/** A decoded message inherits the values of its absent fields. */
function setDefaults(type: protobuf.Type, seen = new Set<protobuf.Type>()): void {
  if (seen.has(type)) return;
  seen.add(type);
  const defaults = type.ctor.prototype as Record<string, unknown>;
  for (const field of type.fieldsArray) {
    if (field.resolvedType instanceof protobuf.Type) setDefaults(field.resolvedType, seen);
    if (field.repeated || field.map) continue;
    if (field.partOf || field.resolvedType instanceof protobuf.Type) defaults[field.name] = undefined;
    else if (field.long) defaults[field.name] = 0;
    else if (field.bytes) defaults[field.name] = EMPTY;
  }
}

class Uint64Reader extends protobuf.BufferReader {
  private readonly varints = new ProtoReader(this.buf, 0, this.buf.length);

  override uint64(): protobuf.Long {
    this.varints.position = this.pos;
    const value = this.varints.uint64();
    this.pos = this.varints.position;
    // The generated decoder only stores the value, whatever its type.
    return value as unknown as protobuf.Long;
  }
}

class Uint64Writer extends protobuf.BufferWriter {
  override uint64(value: protobuf.Long | number | bigint | string): protobuf.Writer {
    return super.uint64(typeof value === 'bigint' ? value.toString() : value);
  }
}
