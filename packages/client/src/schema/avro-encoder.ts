import { quote } from '@geminga/protocol';
import {
  defaultOf,
  describeType,
  isJsonObject,
  type AvroRecord,
  type AvroType,
  type AvroUnion,
  type JsonObject,
} from '@geminga/protocol/avro';
import { isUint8Array } from 'node:util/types';
import { AvroOutput } from './avro-bytes.ts';
import { expected, misfit } from './codec.ts';

/** Why a value was not written. It is no exception, because a union tries its branches in turn. */
interface Fault {
  readonly path: string[];
  readonly problem: () => string;
}

/** For values that come in another form, from someone who is not trusted. Either function can throw. */
export interface AvroIntake {
  /** Has each value before it is tried as a type. What it returns may come to it again. */
  readonly adapt: (type: AvroType, value: unknown) => unknown;
  /** Hears of the work that defaults take. */
  readonly spend: (steps: number) => void;
}

class Output extends AvroOutput {
  constructor(readonly intake: AvroIntake | undefined) {
    super();
  }
}

export function encodeAvro(type: AvroType, value: unknown, intake?: AvroIntake): Buffer {
  const output = new Output(intake);
  const fault = write(output, type, value);
  if (!fault) return output.finish();
  const { path, problem } = fault;
  throw misfit(path.length === 0 ? problem() : `at ${quote(path.join('.'))}, ${problem()}`);
}

function write(output: Output, type: AvroType, given: unknown): Fault | undefined {
  if (type.kind === 'union') return writeUnion(output, type, given);
  const value = output.intake ? output.intake.adapt(type, given) : given;
  if (!hasShapeOf(type, value)) return { path: [], problem: () => expected(describeType(type), value) };
  switch (type.kind) {
    case 'record':
      return writeRecord(output, type, value as JsonObject);
    case 'array':
    case 'map':
      return writeItems(output, type.element, value as unknown[] | JsonObject);
    case 'null':
      break;
    case 'boolean':
      output.byte(Number(value));
      break;
    case 'int':
    case 'long':
      output.long(value as number | bigint);
      break;
    case 'float':
    case 'double':
      output[type.kind](value as number);
      break;
    case 'string':
      output.string(value as string);
      break;
    case 'enum':
      output.long([...type.symbols].indexOf(value as string));
      break;
    case 'bytes':
    case 'fixed':
      if (type.kind === 'bytes') output.long((value as Uint8Array).length);
      output.fixed(value as Uint8Array);
  }
  return undefined;
}

/** Does not look inside records, arrays and maps. */
function hasShapeOf(type: AvroType, value: unknown): boolean {
  switch (type.kind) {
    case 'null':
      return value === null;
    case 'boolean':
    case 'string':
      return typeof value === type.kind;
    case 'int':
      return typeof value === 'number' && (value | 0) === value;
    case 'long':
      return typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
    case 'float':
    case 'double':
      return typeof value === 'number';
    case 'enum':
      return typeof value === 'string' && type.symbols.has(value);
    case 'bytes':
      return isUint8Array(value);
    case 'fixed':
      return isUint8Array(value) && value.length === type.size;
    case 'array':
      return Array.isArray(value);
    default:
      // A Map, a Date or a Buffer has no members of its own, and would pass for an empty object.
      return isJsonObject(value) && Object.prototype.toString.call(value) === '[object Object]';
  }
}

function writeUnion(output: Output, { branches }: AvroUnion, given: unknown): Fault | undefined {
  const start = output.length;
  let firstFault: Fault | undefined;
  for (const [index, branch] of branches.entries()) {
    const value = output.intake ? output.intake.adapt(branch, given) : given;
    if (!hasShapeOf(branch, value)) continue;
    const wouldRound = branch.kind === 'float' && Math.fround(value as number) !== value;
    if (wouldRound && branches.some(({ kind }) => kind === 'double')) continue;
    output.long(index);
    const fault = write(output, branch, value);
    if (!fault) return undefined;
    firstFault ??= fault;
    output.length = start;
  }
  return firstFault ?? { path: [], problem: () => expected(branches.map(describeType).join(' or '), given) };
}

function writeRecord(output: Output, record: AvroRecord, value: JsonObject): Fault | undefined {
  const stranger = Object.keys(value).find((name) => !record.fields.has(name));
  if (stranger !== undefined) {
    return { path: [], problem: () => `the ${describeType(record)} has no field ${quote(stranger)}` };
  }
  for (const field of record.fields.values()) {
    let member = Object.hasOwn(value, field.name) ? value[field.name] : undefined;
    if (member === undefined) member = defaultOf(field, output.intake?.spend);
    if (member === undefined && takesNull(field.type)) member = null;
    const fault = write(output, field.type, member);
    if (fault) return under(field.name, fault);
  }
  return undefined;
}

function writeItems(output: Output, element: AvroType, items: unknown[] | JsonObject): Fault | undefined {
  const entries: [string | number, unknown][] = Array.isArray(items)
    ? [...items.entries()]
    : Object.entries(items);
  if (entries.length > 0) output.long(entries.length);
  for (const [key, item] of entries) {
    if (typeof key === 'string') output.string(key);
    const fault = write(output, element, item);
    if (fault) return under(String(key), fault);
  }
  output.long(0);
  return undefined;
}

function under(key: string, fault: Fault): Fault {
  fault.path.unshift(key);
  return fault;
}

function takesNull(type: AvroType): boolean {
  return type.kind === 'union' ? type.branches.some(takesNull) : type.kind === 'null';
}
