import type { SchemaInfo } from '@geminga/protocol';
import { allFields, childrenOf, type Abilities, type Field, type TableSchema } from '../schema.ts';
import type { Binding } from './api.ts';
import { Budget } from './budget.ts';
import { arranged, Evolution } from './evolve.ts';
import { rowReader, type RowReader } from './rows.ts';
import type { Member } from './shape.ts';
import { unfold, type Tree } from './unfold.ts';

/** Every file describes each leaf, and every commit lists them. */
const TABLE_LEAVES_MAX = 2000;

/**
 * Gives one version of a topic's schema its columns in `table`. Versions can be bound in any order, and binding one
 * again changes nothing. Throws `InvalidSchema` for a schema that cannot be used.
 */
export function bind(table: TableSchema, info: SchemaInfo, abilities: Abilities): Binding {
  const budget = new Budget();
  const { shape, read } = rowReader(info, budget);

  function bindMembers(members: readonly Member<Tree>[], readRow: RowReader['read']): Binding {
    const { fields, places } = new Evolution(table.fields, abilities.widens, budget).placeRow(members);
    const toArrange = [...places.entries()].filter(([, { arrange }]) => arrange);
    return {
      schema: fields === table.fields ? table : { fields },
      columns: places.map(({ index }) => index),
      decode(message) {
        budget.reset(message.value.length + (message.binaryKey ?? message.key ?? '').length);
        const cells = readRow(message);
        for (const [position, { arrange }] of toArrange) cells[position] = arranged(cells[position], arrange);
        return cells;
      },
    };
  }

  if (shape.members.length <= TABLE_LEAVES_MAX) {
    const typed = bindMembers(unfold(shape, abilities), read);
    // The table may be over the limit already, by the one column below.
    if (leafCount(typed.schema.fields) <= Math.max(TABLE_LEAVES_MAX, leafCount(table.fields))) return typed;
  }
  return bindMembers([{ name: 'value', shape: { kind: 'json', of: shape } }], (message) => [read(message)]);
}

function leafCount(fields: readonly Field[]): number {
  return [...allFields(fields)].filter(({ type }) => childrenOf(type).length === 0).length;
}
