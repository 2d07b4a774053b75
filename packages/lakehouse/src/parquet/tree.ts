import { childrenOf, type Field } from '../schema.ts';
import { type Plain, plainOf, type Value } from './plain.ts';

/** A field, placed in Parquet's levels. */
export interface Node {
  readonly field: Field;
  /** Its path in the file, with the repeated groups of lists and maps. */
  readonly names: readonly string[];
  /** The level from which it is not null. A list or a map that has entries reaches the next one too. */
  readonly definition: number;
  /** How many lists and maps it is in. */
  readonly repetition: number;
  /** Only a map's key is. */
  readonly isRequired: boolean;
  readonly children: readonly Node[];
  readonly leaves: readonly Leaf[];
}

/** A field that is not nested further, and so has a chunk in each row group. */
export interface Leaf extends Pick<Node, 'field' | 'names' | 'definition' | 'repetition'> {
  /** From the top level down to itself. */
  readonly path: readonly Node[];
  readonly plain: Plain;
}

/** A leaf's part of some rows. It has an entry for each value, and for each null or empty thing on the way to one. */
export interface Stripe {
  readonly definitions: Uint32Array;
  /** Empty outside lists and maps. */
  readonly repetitions: Uint32Array;
  /** Without the nulls. */
  readonly values: readonly Value[];
}

export const REPEATED_GROUPS: Partial<Record<Field['type']['kind'], string>> = {
  list: 'list',
  map: 'key_value',
};

export function treeOf(fields: readonly Field[]): Node[] {
  return fields.map((field) => nodeOf(field, []));
}

export function leavesOf(nodes: readonly Node[]): Leaf[] {
  return nodes.flatMap((node) => node.leaves);
}

export function nullStripe(leaf: Leaf, rowCount: number): Stripe {
  const definitions = new Uint32Array(rowCount);
  return { definitions, repetitions: leaf.repetition > 0 ? definitions : new Uint32Array(), values: [] };
}

export function bitWidthOf(largest: number): number {
  return 32 - Math.clz32(largest);
}

function nodeOf(field: Field, ancestors: readonly Node[]): Node {
  const parent = ancestors.at(-1);
  const group = parent && REPEATED_GROUPS[parent.field.type.kind];
  const groups = group === undefined ? [] : [group];
  const isRequired = parent?.field.type.kind === 'map' && parent.children.length === 0;
  const node = {
    field,
    names: [...(parent?.names ?? []), ...groups, field.name],
    definition: (parent?.definition ?? 0) + groups.length + (isRequired ? 0 : 1),
    repetition: (parent?.repetition ?? 0) + groups.length,
    isRequired,
    children: [] as Node[],
    leaves: [] as Leaf[],
  };
  const path = [...ancestors, node];
  for (const child of childrenOf(field.type)) node.children.push(nodeOf(child, path));
  const plain = plainOf(field.type);
  node.leaves = plain ? [{ ...node, path, plain }] : leavesOf(node.children);
  return node;
}
