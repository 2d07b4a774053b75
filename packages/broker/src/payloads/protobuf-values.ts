import { expected, misfit } from '@geminga/client/schema/internal';
import { quote } from '@geminga/protocol';
import { isJsonObject } from '@geminga/protocol/avro';
import protobuf from 'protobufjs';
import { bigintFrom, bytesFrom, doubleFrom, floatFrom } from './json-scalars.ts';

/** protobufjs would turn whatever it is given into something. This refuses what does not fit, and says where. */
export function encodeProtobuf(type: protobuf.Type, json: unknown): Uint8Array {
  return type.encode(type.fromObject(messageOf(type, json, []))).finish();
}

function messageOf(type: protobuf.Type, json: unknown, path: readonly string[]): object {
  if (!isJsonObject(json)) throw misfitAt(path, expected(`a message ${type.name}`, json));
  const members = Object.entries(json).filter(([, value]) => value !== null);
  const given = new Set(members.map(([name]) => name));
  const missing = type.fieldsArray.find(({ name, required }) => required && !given.has(name));
  if (missing) throw misfitAt([...path, missing.name], 'the field is required');
  for (const { name, oneof } of type.oneofsArray) {
    const chosen = oneof.filter((field) => given.has(field));
    if (chosen.length > 1) throw misfitAt(path, `${name} is only one of ${chosen.join(' and ')}`);
  }
  const message = Object.fromEntries(
    members.map(([name, value]) => {
      const field = Object.hasOwn(type.fields, name) ? type.fields[name] : undefined;
      if (!field) throw misfitAt(path, `the message ${type.name} has no field ${quote(name)}`);
      return [name, fieldOf(field.resolve(), value, [...path, name])];
    }),
  );
  // Or a field called `constructor` that is left out would get the text of a function.
  return Object.setPrototypeOf(message, null) as object;
}

function fieldOf(field: protobuf.FieldBase, json: unknown, path: readonly string[]): unknown {
  if (field instanceof protobuf.MapField) {
    if (!isJsonObject(json)) throw misfitAt(path, expected('a map', json));
    const { keyType } = field;
    return Object.fromEntries(
      Object.entries(json).map(([key, item]) => {
        const isKey =
          keyType === 'bool' ? key === 'true' || key === 'false' : scalarOf(keyType, key) !== undefined;
        if (!isKey) throw misfitAt(path, expected(`keys of the type ${keyType}`, key));
        return [key, itemOf(field, item, [...path, key])];
      }),
    );
  }
  if (!field.repeated) return itemOf(field, json, path);
  if (!Array.isArray(json)) throw misfitAt(path, expected('a list', json));
  return json.map((item, index) => itemOf(field, item, [...path, String(index)]));
}

function itemOf({ type, resolvedType }: protobuf.FieldBase, json: unknown, path: readonly string[]): unknown {
  if (resolvedType instanceof protobuf.Type) return messageOf(resolvedType, json, path);
  if (resolvedType) {
    const symbol = Object.entries(resolvedType.values).find((named) => named.includes(json as string));
    if (symbol) return symbol[1];
    throw misfitAt(path, expected(`a value of the enum ${resolvedType.name}`, json));
  }
  const scalar = scalarOf(type, json);
  if (scalar === undefined)
    throw misfitAt(path, expected(type === 'bytes' ? 'bytes, as "base64:..."' : type, json));
  return scalar;
}

/** Undefined if it is none of that type. */
function scalarOf(type: string, json: unknown): unknown {
  if (type === 'string') return typeof json === 'string' ? json : undefined;
  if (type === 'bool') return typeof json === 'boolean' ? json : undefined;
  if (type === 'bytes') return [bytesFrom(json)].find((bytes) => Buffer.isBuffer(bytes));
  if (type === 'float' || type === 'double')
    return [type === 'float' ? floatFrom(json) : doubleFrom(json)].find((float) => typeof float === 'number');
  const whole = bigintFrom(json);
  if (typeof whole !== 'bigint') return undefined;
  const bits = type.endsWith('64') ? 64 : 32;
  const fitted = /^(uint|fixed)/.test(type) ? BigInt.asUintN(bits, whole) : BigInt.asIntN(bits, whole);
  if (fitted !== whole) return undefined;
  return bits === 64 ? String(whole) : Number(whole);
}

function misfitAt(path: readonly string[], problem: string): Error {
  return misfit(path.length === 0 ? problem : `at ${quote(path.join('.'))}, ${problem}`);
}
