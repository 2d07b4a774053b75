import { GemingaError } from '@geminga/protocol';
import type { Cell } from '../schema.ts';
import type { Value } from './plain.ts';
import type { Leaf, Node, Stripe } from './tree.ts';

const NO_LEVELS = new Uint32Array();
let sharedOnes = NO_LEVELS;

/** Takes one leaf's stripe out of the cells of its top-level column. */
export function shred(leaf: Leaf, cells: readonly Cell[], rowCount: number): Stripe {
  return leaf.path.length === 1 ? shredFlat(leaf, cells, rowCount) : shredNested(leaf, cells, rowCount);
}

function shredFlat(leaf: Leaf, cells: readonly Cell[], rowCount: number): Stripe {
  if (cells.length === rowCount && leaf.plain.areAccepted?.(cells))
    return { definitions: ones(rowCount), repetitions: NO_LEVELS, values: cells as readonly Value[] };
  const definitions = new Uint32Array(rowCount);
  const values = new Array<Value>(rowCount);
  let count = 0;
  for (let row = 0; row < rowCount; row++) {
    const cell = cells[row] ?? null;
    if (cell === null) continue;
    definitions[row] = 1;
    values[count++] = leaf.plain.accept(cell) ?? refuse(leaf, cell);
  }
  values.length = count;
  return { definitions, repetitions: NO_LEVELS, values };
}

/** Stripes are never changed, so those without nulls share their levels. */
function ones(count: number): Uint32Array {
  if (sharedOnes.length < count) sharedOnes = new Uint32Array(count).fill(1);
  return sharedOnes.subarray(0, count);
}

type Visit = (cell: Cell, repetition: number) => void;

function shredNested(leaf: Leaf, cells: readonly Cell[], rowCount: number): Stripe {
  // Only lists and maps give a row more than one entry.
  let definitions: Uint32Array = new Uint32Array(rowCount);
  let repetitions: Uint32Array = leaf.repetition > 0 ? new Uint32Array(rowCount) : NO_LEVELS;
  let count = 0;
  const values: Value[] = [];

  function addEntry(definition: number, repetition: number): void {
    if (count === definitions.length)
      [definitions, repetitions] = [doubled(definitions), doubled(repetitions)];
    if (repetition > 0) repetitions[count] = repetition;
    definitions[count++] = definition;
  }

  function orNull(node: Node, visit: Visit): Visit {
    return (cell, repetition) => {
      if (cell !== null) visit(cell, repetition);
      else if (node.isRequired) refuse(node, cell);
      else addEntry(node.definition - 1, repetition);
    };
  }

  function descend(node: Node, child: Node, visitChild: Visit): Visit {
    const { kind } = node.field.type;
    const position = node.children.indexOf(child);
    if (kind === 'struct')
      return (cell, repetition) => visitChild(itemsOf(node, cell)[position] ?? null, repetition);
    return (cell, repetition) => {
      const items = kind === 'map' ? entriesOf(node, cell) : itemsOf(node, cell);
      if (items.length === 0) addEntry(node.definition, repetition);
      for (let at = 0; at < items.length; at++) {
        const item = items[at] ?? null;
        const childCell = kind === 'map' ? (itemsOf(node, item)[position] ?? null) : item;
        visitChild(childCell, at === 0 ? repetition : child.repetition);
      }
    };
  }

  const addValue: Visit = (cell, repetition) => {
    values.push(leaf.plain.accept(cell) ?? refuse(leaf, cell));
    addEntry(leaf.definition, repetition);
  };
  const visitRow = leaf.path.reduceRight((visitChild, node, depth) => {
    const child = leaf.path[depth + 1];
    return orNull(node, child ? descend(node, child, visitChild) : visitChild);
  }, addValue);
  for (let row = 0; row < rowCount; row++) visitRow(cells[row] ?? null, 0);
  return { definitions: definitions.subarray(0, count), repetitions: repetitions.subarray(0, count), values };
}

function doubled(levels: Uint32Array): Uint32Array {
  const larger = new Uint32Array(2 * levels.length);
  larger.set(levels);
  return larger;
}

function itemsOf(node: Node, cell: Cell): readonly Cell[] {
  return Array.isArray(cell) ? (cell as readonly Cell[]) : refuse(node, cell);
}

/** Keys that differ only in lone surrogates are equal in UTF-8, and engines refuse such a map. The last one wins. */
function entriesOf(map: Node, cell: Cell): readonly Cell[] {
  const entries = itemsOf(map, cell);
  if (entries.length < 2) return entries;
  const keyOf = (entry: Cell): string => {
    const key = itemsOf(map, entry)[0];
    return typeof key === 'string' ? key : refuse(map, entry);
  };
  if (entries.every((entry) => keyOf(entry).isWellFormed())) return entries;
  return [...new Map(entries.map((entry) => [keyOf(entry).toWellFormed(), entry])).values()];
}

function refuse({ names, field }: Node | Leaf, cell: Cell): never {
  const given = cell === null ? 'null' : `this ${Array.isArray(cell) ? 'array' : typeof cell}`;
  throw new GemingaError(
    'InvalidArgument',
    `The ${field.type.kind} column ${names.join('.')} cannot hold ${given}`,
  );
}
