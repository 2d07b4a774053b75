import type { Cell } from '../schema.ts';
import type { Node, Stripe } from './tree.ts';

interface Cursor {
  readonly stripe: Stripe;
  entry: number;
  value: number;
}

/** The cells of a top-level column, from the stripes of its leaves. */
export function assemble(node: Node, stripes: readonly Stripe[], rowCount: number): readonly Cell[] {
  const [first] = stripes;
  if (node.children.length === 0 && first?.values.length === rowCount) return first.values;
  const next = readerOf(
    node,
    stripes.map((stripe) => ({ stripe, entry: 0, value: 0 })),
  );
  const cells: Cell[] = [];
  while (cells.length < rowCount) cells.push(next());
  return cells;
}

function readerOf(node: Node, cursors: readonly Cursor[]): () => Cell {
  // All leaves of a node agree on its shape, so any can tell it.
  const lead = cursors[0] as Cursor;
  const { definitions, repetitions, values } = lead.stripe;
  const { definition } = node;
  if (node.children.length === 0) {
    return () => (definitions[lead.entry++] === definition ? (values[lead.value++] ?? null) : null);
  }

  const unclaimed = [...cursors];
  const children = node.children.map((child) => readerOf(child, unclaimed.splice(0, child.leaves.length)));
  const readChildren = (): Cell => children.map((read) => read());
  const { kind } = node.field.type;
  const readItem = kind === 'list' ? (children[0] as () => Cell) : readChildren;
  return () => {
    const level = definitions[lead.entry] ?? 0;
    if (level < definition || (level === definition && kind !== 'struct')) {
      for (const cursor of cursors) cursor.entry++;
      return level < definition ? null : [];
    }
    if (kind === 'struct') return readChildren();
    const items = [readItem()];
    while (repetitions[lead.entry] === node.repetition + 1) items.push(readItem());
    return items;
  };
}
