/* A table's columns and values, in terms that belong to no format. */

export type ScalarKind =
  | 'boolean'
  | 'int'
  | 'long'
  | 'float'
  | 'double'
  | 'string'
  | 'binary'
  | 'date'
  /** Of day. */
  | 'time'
  /** An instant. */
  | 'timestamp'
  /** A date and time without a zone. */
  | 'local_timestamp';

export type ColumnType =
  | { readonly kind: ScalarKind }
  | { readonly kind: 'decimal'; readonly precision: number; readonly scale: number }
  /** It has at least one field. */
  | { readonly kind: 'struct'; readonly fields: readonly Field[] }
  /** Its field is named `element`. */
  | { readonly kind: 'list'; readonly element: Field }
  /** Its fields are named `key` and `value`. A key is a string. */
  | { readonly kind: 'map'; readonly key: Field; readonly value: Field };

/** Any field can be null, but for a map's key. */
export interface Field {
  /** Unique in its table at every depth, and never used again. */
  readonly id: number;
  /** Matches `[A-Za-z_][A-Za-z0-9_]*`, and differs from its siblings in more than case. */
  readonly name: string;
  readonly type: ColumnType;
  /** What the messages call it, if that is not `name`. */
  readonly source?: string;
}

/** From one commit to the next, fields are only appended, at any depth, or widened where the format can. */
export interface TableSchema {
  readonly fields: readonly Field[];
}

/** What a format can express. Values of any other kind are given a type that it can. */
export interface Abilities {
  readonly hasTime: boolean;
  readonly hasLocalTimestamp: boolean;
  /** From int to long, from float to double, and a decimal's precision, without rewriting a file. */
  readonly widens: boolean;
}

/**
 * A value, by the kind of its column:
 *
 * - int, float, double: a number. A date is a number of days since 1970.
 * - long: a bigint or a safe integer. So are time and the two timestamps, in microseconds.
 * - decimal: a bigint, unscaled.
 * - struct: an array, in the order of the fields. Those that it is too short for are null.
 * - list: an array. map: an array of `[key, value]`.
 */
export type Cell = null | boolean | number | bigint | string | Uint8Array | readonly Cell[];

/** Of one field that is not nested further, over a whole file. */
export interface ColumnStats {
  readonly fieldId: number;
  readonly byteCount: number;
  /** With the nulls. */
  readonly valueCount: number;
  readonly nullCount: number;
  /**
   * Absent for binary, under a list or a map, if all values are null or any is NaN. Longs and times are bigints.
   * Those of a string may be shortened, and are still bounds in the order of UTF-8.
   */
  readonly bounds?: { readonly lower: Cell; readonly upper: Cell };
}

/** The fields at every depth, each before those within it. */
export function* allFields(fields: readonly Field[]): Generator<Field> {
  for (const field of fields) {
    yield field;
    yield* allFields(childrenOf(field.type));
  }
}

export function childrenOf(type: ColumnType): readonly Field[] {
  if (type.kind === 'struct') return type.fields;
  if (type.kind === 'list') return [type.element];
  return type.kind === 'map' ? [type.key, type.value] : [];
}
