import type { Cell, ColumnType, ScalarKind } from '../schema.ts';

/*
 * A codec knows nothing of tables. It describes its values with a shape, and reads them as cells of that shape.
 * `unfold` makes a finite tree of the shape, and `evolve` finds that tree its place in a table.
 */

export type ScalarShape = { readonly kind: ScalarKind } | Extract<ColumnType, { kind: 'decimal' }>;

/** A graph: structs may be shared, contain themselves, or have no members. */
export type Shape =
  | ScalarShape
  | StructShape
  /** A map's keys are strings, and its elements are its values. */
  | { readonly kind: 'list' | 'map'; readonly element: Shape };

export interface StructShape {
  readonly kind: 'struct';
  readonly members: readonly Member[];
}

export interface Member<Of = Shape> {
  /** As the messages' schema has it. It differs from those of the other members. */
  readonly name: string;
  readonly aliases?: ReadonlySet<string>;
  readonly shape: Of;
}

export interface Codec {
  readonly shape: Shape;
  /** The shape is a struct whose members are the message's own fields, and its cell is never null. */
  readonly isRecord: boolean;
  /** A struct's cell has one cell for each member. */
  readonly read: (bytes: Buffer) => Cell;
}
