import { GemingaError } from '@geminga/protocol';
import type { ColumnType } from '../schema.ts';
import type { Leaf, Node, Stripe } from './tree.ts';

/** What a file has of a leaf of some other version of its schema. */
export interface Match {
  /** The last node on the leaf's path that the file has, as the file has it. */
  readonly stored: Node;
  /** The next one, which it lacks. Undefined if it has the leaf. */
  readonly missing: Node | undefined;
}

/** Undefined if the file lacks the whole column. */
export function matchOf(leaf: Leaf, storedColumns: readonly Node[]): Match | undefined {
  let stored: Node | undefined;
  for (const node of leaf.path) {
    const found: Node | undefined = (stored?.children ?? storedColumns).find(
      ({ field }) => field.id === node.field.id,
    );
    if (found ? !widensTo(found.field.type, node.field.type) : node.isRequired) {
      const storedAs = found ? nameOf(found.field.type) : 'another field';
      const column = `Column ${node.names.join('.')} (id ${node.field.id})`;
      throw new GemingaError(
        'InvalidArgument',
        `${column} is stored as ${storedAs}, not ${nameOf(node.field.type)}`,
      );
    }
    if (!found) return stored && { stored, missing: node };
    stored = found;
  }
  return stored && { stored, missing: undefined };
}

export function isSameType(stored: Leaf, wanted: Leaf): boolean {
  return nameOf(stored.field.type) === nameOf(wanted.field.type);
}

/** The stripe of a leaf under `missing`, from that of any leaf beside it. It is null wherever it could have been. */
export function stripeOfMissing(leaf: Leaf, missing: Node, neighbour: Stripe): Stripe {
  const definitions: number[] = [];
  const repetitions: number[] = [];
  neighbour.definitions.forEach((definition, entry) => {
    const repetition = neighbour.repetitions[entry] ?? 0;
    if (repetition > missing.repetition) return;
    definitions.push(Math.min(definition, missing.definition - 1));
    if (leaf.repetition > 0) repetitions.push(repetition);
  });
  return { definitions: new Uint32Array(definitions), repetitions: new Uint32Array(repetitions), values: [] };
}

/** A value of the narrower type is one of the wider as it is. */
function widensTo(stored: ColumnType, wanted: ColumnType): boolean {
  if (stored.kind === 'decimal' && wanted.kind === 'decimal') {
    return stored.scale === wanted.scale && stored.precision <= wanted.precision;
  }
  if (stored.kind === 'int' && wanted.kind === 'long') return true;
  return stored.kind === wanted.kind || (stored.kind === 'float' && wanted.kind === 'double');
}

function nameOf(type: ColumnType): string {
  return type.kind === 'decimal' ? `decimal(${type.precision}, ${type.scale})` : type.kind;
}
