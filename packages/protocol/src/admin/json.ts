import protobuf from 'protobufjs';
import { GemingaError } from '../errors.ts';
import { quote } from '../name-rules.ts';
import type { AdminMethod, AdminRequest, AdminResponse } from './methods.ts';
import { adminService, holdsJson, plainName, requestTypeOf } from './service.ts';

/** Far more than any policy has. What reads such a value recurses. */
const DEPTH_MAX = 32;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const LONE_SURROGATE = /\p{Surrogate}/u;

const RANGES: Readonly<Partial<Record<string, readonly [min: number, max: number]>>> = {
  int32: [-(2 ** 31), 2 ** 31 - 1],
  uint32: [0, 2 ** 32 - 1],
  uint64: [0, Number.MAX_SAFE_INTEGER],
};

/** Checks parsed JSON against admin.proto. The result is what the same request would be if it came over gRPC. */
export function requestFromJson<Method extends AdminMethod>(
  method: Method,
  json: unknown,
): AdminRequest<Method> {
  const { requestSerialize, requestDeserialize } = adminService[method];
  const request = messageOf(requestTypeOf(method), json ?? {}, '');
  return requestDeserialize(requestSerialize(request));
}

/** Has just what a client gets over gRPC, with bytes as base64. */
export function responseToJson<Method extends AdminMethod>(
  method: Method,
  response: AdminResponse<Method>,
): unknown {
  const { responseSerialize, responseDeserialize } = adminService[method];
  return withBase64(responseDeserialize(responseSerialize(response)));
}

function withBase64(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (Array.isArray(value)) return value.map(withBase64);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withBase64(field)]));
}

function messageOf(type: protobuf.Type, json: unknown, path: string): object {
  const message: Record<string, unknown> = {};
  for (const [name, value] of entriesOf(json, path || 'the request')) {
    const field = type.fieldsArray.find((each) => plainName(each) === name);
    if (!field) {
      const known = type.fieldsArray.map(plainName).join(', ') || 'none';
      throw invalid(`${path || 'the request'} has no field ${quote(name)}; it has ${known}`);
    }
    if (value !== null || holdsJson(field))
      message[name] = fieldOf(field, value, path ? `${path}.${name}` : name);
  }
  return message;
}

function fieldOf(field: protobuf.Field, json: unknown, path: string): unknown {
  if (field.map) {
    const checked = entriesOf(json, path).map(([key, item]) => [
      textOf(key, `a name in ${path}`),
      itemOf(field, item, `${path}[${quote(key)}]`),
    ]);
    return Object.fromEntries(checked);
  }
  if (!field.repeated) return itemOf(field, json, path);
  if (!Array.isArray(json)) throw invalid(`${path} must be a list`);
  return json.map((item, index) => itemOf(field, item, `${path}[${index}]`));
}

function itemOf(field: protobuf.Field, json: unknown, path: string): unknown {
  if (field.resolvedType instanceof protobuf.Type) return messageOf(field.resolvedType, json, path);
  if (holdsJson(field)) {
    if (isDeeperThan(DEPTH_MAX, json)) throw invalid(`${path} is nested more than ${DEPTH_MAX} deep`);
    return json;
  }
  switch (field.type) {
    case 'string':
      return textOf(json, path);
    case 'bytes':
      if (typeof json === 'string' && BASE64.test(json)) return Buffer.from(json, 'base64');
      throw invalid(`${path} must be a string of base64`);
    case 'bool':
      if (typeof json === 'boolean') return json;
      throw invalid(`${path} must be true or false`);
    default:
      return numberOf(json, RANGES[field.type], path);
  }
}

function textOf(json: unknown, path: string): string {
  if (typeof json !== 'string') throw invalid(`${path} must be a string`);
  if (LONE_SURROGATE.test(json))
    throw invalid(`${path} has half of a surrogate pair, which UTF-8 cannot hold`);
  return json;
}

function numberOf(json: unknown, range: (typeof RANGES)[string], path: string): number {
  if (!range) {
    if (typeof json === 'number') return json;
    throw invalid(`${path} must be a number`);
  }
  const [min, max] = range;
  if (typeof json === 'number' && Number.isInteger(json) && json >= min && json <= max) return json;
  throw invalid(`${path} must be a whole number from ${min} to ${max}`);
}

function entriesOf(json: unknown, path: string): [string, unknown][] {
  if (typeof json === 'object' && json !== null && !Array.isArray(json)) return Object.entries(json);
  throw invalid(`${path} must be a JSON object`);
}

function isDeeperThan(depth: number, json: unknown): boolean {
  if (typeof json !== 'object' || json === null) return false;
  return depth === 0 || Object.values(json).some((item) => isDeeperThan(depth - 1, item));
}

function invalid(reason: string): GemingaError {
  return new GemingaError('InvalidArgument', reason);
}
