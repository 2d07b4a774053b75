import protobuf from 'protobufjs';
import { GemingaError } from '../errors.ts';
import { COMMAND_PARTS_MAX } from '../limits.ts';
import { protoPath } from '../proto-files.ts';
import { checkPartCount } from '../request-parts.ts';
import type { AdminMethod, AdminRequest, AdminResponse } from './methods.ts';

export const ADMIN_PROTO_PATH = protoPath('geminga/v1/admin.proto');
export const ADMIN_SERVICE_NAME = 'geminga.v1.Admin';

const JSON_SUFFIX = 'Json';

type Fields = Record<string, unknown>;

/** One method, in the form that grpc-js takes on both ends. */
export interface AdminMethodDefinition<Method extends AdminMethod> {
  readonly path: string;
  readonly requestStream: false;
  readonly responseStream: false;
  readonly requestSerialize: (request: AdminRequest<Method>) => Buffer;
  readonly requestDeserialize: (bytes: Buffer) => AdminRequest<Method>;
  readonly responseSerialize: (response: AdminResponse<Method>) => Buffer;
  readonly responseDeserialize: (bytes: Buffer) => AdminResponse<Method>;
}

export type AdminServiceDefinition = { readonly [Method in AdminMethod]: AdminMethodDefinition<Method> };

const service = protobuf.loadSync(ADMIN_PROTO_PATH).resolveAll().lookupService(ADMIN_SERVICE_NAME);

/** Messages are decoded to plain objects, with their fields in the file's order and numbers for uint64. */
export const adminService = Object.fromEntries(
  service.methodsArray.map((method) => [protobuf.util.lcFirst(method.name), define(method)]),
) as AdminServiceDefinition;

export const ADMIN_METHODS = Object.keys(adminService) as readonly AdminMethod[];

export function requestTypeOf(method: AdminMethod): protobuf.Type {
  return service.lookupType(service.methods[protobuf.util.ucFirst(method)]?.requestType ?? '');
}

function define({ name, resolvedRequestType, resolvedResponseType }: protobuf.Method): object {
  const [request, response] = [resolvedRequestType, resolvedResponseType] as [protobuf.Type, protobuf.Type];
  return {
    path: `/${ADMIN_SERVICE_NAME}/${name}`,
    requestStream: false,
    responseStream: false,
    requestSerialize: (message: Fields) => request.encode(toWire(request, message)).finish(),
    requestDeserialize(bytes: Buffer) {
      checkPartCount(request, bytes, COMMAND_PARTS_MAX);
      return fromWire(request, request.decode(bytes));
    },
    responseSerialize: (message: Fields) => response.encode(toWire(response, message)).finish(),
    responseDeserialize: (bytes: Buffer) => fromWire(response, response.decode(bytes)),
  };
}

function toWire(type: protobuf.Type, message: Fields): Fields {
  const wire: Fields = {};
  for (const field of type.fieldsArray) {
    const value = message[plainName(field)];
    const encode = (item: unknown): unknown => {
      if (field.resolvedType instanceof protobuf.Type) return toWire(field.resolvedType, item as Fields);
      if (field.type === 'uint32' && item !== Number(item) >>> 0) {
        // The encoder would wrap it around.
        throw new GemingaError(
          'InvalidArgument',
          `${field.name} must be a whole number from 0 to ${2 ** 32 - 1}`,
        );
      }
      return holdsJson(field) ? JSON.stringify(item) : item;
    };
    if (value === undefined) continue;
    wire[field.name] = field.repeated ? (value as unknown[]).map(encode) : encode(value);
  }
  return wire;
}

function fromWire(type: protobuf.Type, decoded: object): Fields {
  const message: Fields = {};
  for (const field of type.fieldsArray) {
    const { name, resolvedType } = field;
    const value = (decoded as Fields)[name];
    const decode = (item: unknown): unknown => {
      if (resolvedType instanceof protobuf.Type) return fromWire(resolvedType, item as object);
      if (field.long) return protobuf.util.LongBits.from(item as protobuf.Long).toNumber(true);
      if (field.map) return { ...(item as object) };
      return holdsJson(field) ? parseJson(name, item as string) : item;
    };
    const canBeAbsent = !field.repeated && (field.partOf !== null || resolvedType !== null);
    if (canBeAbsent && !Object.hasOwn(decoded, name)) continue;
    message[plainName(field)] = field.repeated ? (value as unknown[]).map(decode) : decode(value);
  }
  return message;
}

export function holdsJson({ name }: protobuf.Field): boolean {
  return name.endsWith(JSON_SUFFIX);
}

export function plainName(field: protobuf.Field): string {
  return holdsJson(field) ? field.name.slice(0, -JSON_SUFFIX.length) : field.name;
}

function parseJson(field: string, text: string): unknown {
  try {
    return text === '' ? undefined : JSON.parse(text);
  } catch (cause) {
    throw new GemingaError('InvalidArgument', `${field} is not JSON: ${(cause as Error).message}`, { cause });
  }
}
