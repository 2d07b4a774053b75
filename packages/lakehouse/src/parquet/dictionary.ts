import type { ColumnType } from '../schema.ts';
import type { Value } from './plain.ts';

export interface Dictionary {
  readonly values: readonly Value[];
  /** One for each of the values that it was made from. */
  readonly indexes: Uint32Array;
}

/** Booleans gain nothing. A `Map` takes -0 for 0, and tells byte arrays apart by identity. */
const WITHOUT_DICTIONARY = new Set<ColumnType['kind']>(['boolean', 'float', 'double', 'binary']);
const VALUES_MAX = 2 ** 16;
/** At first all values are new, whether or not they repeat later. */
const VALUES_ON_TRUST = 512;

/** Undefined unless values come twice on average. It gives up early on those that do not. */
export function dictionaryOf(type: ColumnType, values: readonly Value[]): Dictionary | undefined {
  if (WITHOUT_DICTIONARY.has(type.kind) || values.length === 0) return undefined;
  const indexByValue = new Map<Value, number>();
  const indexes = new Uint32Array(values.length);
  let previous: Value | undefined;
  let index = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as Value;
    if (value !== previous) {
      const { size } = indexByValue;
      index = indexByValue.get(value) ?? size;
      if (index === size) {
        if (size === VALUES_MAX || size > VALUES_ON_TRUST + at / 2) return undefined;
        indexByValue.set(value, index);
      }
      previous = value;
    }
    indexes[at] = index;
  }
  return 2 * indexByValue.size <= values.length ? { values: [...indexByValue.keys()], indexes } : undefined;
}
