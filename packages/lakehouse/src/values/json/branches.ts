import type { AvroType } from '@geminga/protocol/avro';
import { logicalTypeOf } from '../avro/meaning.ts';
import { isNumber, isObject, rounded } from './payload.ts';

/**
 * How well a JSON value suits a branch of a union, from 0 for not at all. The value does not say which branch it
 * is. Only its surface is looked at, since trying each branch in full takes exponential time.
 */
export function suitability(type: AvroType, json: unknown): number {
  const isLogical = logicalTypeOf(type) !== undefined;
  if (typeof json === 'boolean') return Number(type.kind === 'boolean');
  if (Array.isArray(json)) return type.kind === 'array' ? 2 : Number(isLogical);
  if (isNumber(json)) return suitabilityOfNumber(type, rounded(json)) || Number(isLogical);
  if (isObject(json)) {
    if (type.kind !== 'record') return type.kind === 'map' ? 2 : 0;
    let sharedCount = 0;
    for (const name of type.fields.keys()) sharedCount += Number(Object.hasOwn(json, name));
    // Of two records that share as many fields with the value, the one that has fewer others is better.
    return 1 + 2 * sharedCount + sharedCount / (1 + type.fields.size);
  }
  if (type.kind === 'enum') return type.symbols.has(json as string) ? 4 : 1;
  if (type.kind === 'string') return 3;
  return isLogical || type.kind === 'bytes' || type.kind === 'fixed' ? 2 : 0;
}

function suitabilityOfNumber({ kind }: AvroType, value: number): number {
  if (kind === 'int') return (value | 0) === value ? 5 : 0;
  if (kind === 'long') return Number.isInteger(value) && Math.abs(value) <= 2 ** 63 ? 4 : 0;
  if (kind === 'double') return 3;
  return kind === 'float' ? 2 : 0;
}
