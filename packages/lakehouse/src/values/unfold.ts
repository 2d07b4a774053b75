import type { Abilities } from '../schema.ts';
import type { Member, ScalarShape, Shape, StructShape } from './shape.ts';

/** A shape that a table can hold: finite, without empty structs, and of kinds that the format has. */
export type Tree =
  | ScalarShape
  | { readonly kind: 'struct'; readonly members: readonly Member<Tree>[] }
  | { readonly kind: 'list' | 'map'; readonly element: Tree }
  /** A string column, which has the value as JSON text. */
  | { readonly kind: 'json'; readonly of: Shape };

const DEPTH_MAX = 16;
/** Half of what a table may have, which leaves room for later versions. */
const LEAVES_MAX = 1000;

/**
 * The members of a row as trees. Shared types can multiply at each level, so all are cut at the greatest depth that
 * gives few enough leaves. The table has no say in that, which is why a version always gets the same columns.
 */
export function unfold(row: StructShape, abilities: Abilities): Member<Tree>[] {
  const ancestors = new Set<Shape>([row]);
  let leafCount = 0;

  function membersOf({ members }: StructShape, depthLeft: number): Member<Tree>[] {
    return members.map((member) => ({ ...member, shape: treeOf(member.shape, depthLeft) }));
  }

  function treeOf(shape: Shape, depthLeft: number): Tree {
    if (shape.kind !== 'struct' && !('element' in shape)) {
      leafCount++;
      return nearest(shape, abilities);
    }
    const isEmpty = shape.kind === 'struct' && shape.members.length === 0;
    // Once there are too many leaves, this attempt only has to end.
    if (depthLeft === 0 || isEmpty || ancestors.has(shape) || leafCount > LEAVES_MAX) {
      leafCount++;
      return { kind: 'json', of: shape };
    }
    if (shape.kind !== 'struct') {
      if (shape.kind === 'map') leafCount++;
      return { kind: shape.kind, element: treeOf(shape.element, depthLeft - 1) };
    }
    ancestors.add(shape);
    const members = membersOf(shape, depthLeft - 1);
    ancestors.delete(shape);
    return { kind: 'struct', members };
  }

  for (let depth = DEPTH_MAX; ; depth--) {
    leafCount = 0;
    const members = membersOf(row, depth);
    if (leafCount <= LEAVES_MAX || depth === 0) return members;
  }
}

function nearest(shape: ScalarShape, { hasTime, hasLocalTimestamp }: Abilities): ScalarShape {
  if (shape.kind === 'time' && !hasTime) return { kind: 'long' };
  return shape.kind === 'local_timestamp' && !hasLocalTimestamp ? { kind: 'timestamp' } : shape;
}
