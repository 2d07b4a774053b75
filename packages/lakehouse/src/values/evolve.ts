import { allFields, type Cell, type ColumnType, type Field } from '../schema.ts';
import type { Budget } from './budget.ts';
import { jsonText } from './json-text.ts';
import { isSystemName, Names } from './names.ts';
import type { Member } from './shape.ts';
import type { Tree } from './unfold.ts';

/** Turns a cell that a codec has read, and that is not null, into that of its column. */
export type Arrange = (cell: Cell) => Cell;

/** Where a member goes among the fields. Without `arrange`, its cells fit as they are. */
export interface Place {
  readonly index: number;
  readonly arrange: Arrange | undefined;
}

interface Placed {
  readonly type: ColumnType;
  readonly arrange?: Arrange | undefined;
}

/** Finds columns for trees, and appends or widens where it must. What needs no change stays the same object. */
export class Evolution {
  private lastId = 0;

  constructor(
    private readonly columns: readonly Field[],
    private readonly widens: boolean,
    private readonly budget: Budget,
  ) {
    for (const { id } of allFields(columns)) this.lastId = Math.max(this.lastId, id);
  }

  placeRow(members: readonly Member<Tree>[]): { fields: readonly Field[]; places: Place[] } {
    return this.placeMembers(members, this.columns, true);
  }

  private placeMembers(
    members: readonly Member<Tree>[],
    before: readonly Field[],
    isTopLevel: boolean,
  ): { fields: readonly Field[]; places: Place[] } {
    const fields = [...before];
    const wanted = new Set(members.map(({ name }) => name));
    const names = new Names(
      before.map(({ name }) => name),
      [...wanted],
      isTopLevel,
    );
    // A source is struck out when its field is taken.
    const sources = before.map(({ name, source }) =>
      isTopLevel && isSystemName(name) ? undefined : (source ?? name),
    );

    const places = members.map(({ name, aliases, shape }): Place => {
      // The oldest that will do, so that no field which is appended later changes the answer.
      const index = before.findIndex(({ type }, candidate) => {
        const source = sources[candidate];
        if (source === undefined) return false;
        const isMatch = source === name || (aliases?.has(source) === true && !wanted.has(source));
        return isMatch && this.fits(shape, type);
      });
      const old = before[index];
      if (old) {
        const { field, arrange } = this.placeField(shape, old, old.name);
        sources[index] = undefined;
        fields[index] = field;
        return { index, arrange };
      }
      const safeName = names.take(name, sources.includes(name) ? `_${describe(shape)}` : '');
      const { field, arrange } = this.placeField(shape, undefined, safeName);
      return { index: fields.push(safeName === name ? field : { ...field, source: name }) - 1, arrange };
    });
    return { fields: fields.every((field, index) => field === before[index]) ? before : fields, places };
  }

  private fits(tree: Tree, type: ColumnType): boolean {
    if (tree.kind === 'json') return type.kind === 'string';
    if (tree.kind === 'struct') return type.kind === 'struct';
    if ('element' in tree) {
      const element = elementOf(type);
      return type.kind === tree.kind && element !== undefined && this.fits(tree.element, element.type);
    }
    return holds(type, tree) || (this.widens && holds(tree, type));
  }

  /** The tree fits `old`, if there is one. */
  private placeField(tree: Tree, old: Field | undefined, name: string): { field: Field; arrange?: Arrange } {
    const id = old?.id ?? ++this.lastId;
    const { type, arrange } = this.placeType(tree, old?.type);
    return { field: type === old?.type ? old : { ...old, id, name, type }, arrange };
  }

  private placeType(tree: Tree, old: ColumnType | undefined): Placed {
    const { budget } = this;
    if (tree.kind === 'json') {
      return { type: old ?? { kind: 'string' }, arrange: (cell) => jsonText(tree.of, cell, budget) };
    }
    if (tree.kind === 'struct') {
      const before = old?.kind === 'struct' ? old.fields : [];
      const { fields, places } = this.placeMembers(tree.members, before, false);
      const type = old && fields === before ? old : ({ kind: 'struct', fields } as const);
      return { type, arrange: structArranger(places, budget) };
    }
    if (!('element' in tree)) return { type: old && holds(old, tree) ? old : { ...tree } };

    const before = old && elementOf(old);
    if (tree.kind === 'list') {
      const { field, arrange } = this.placeField(tree.element, before, 'element');
      return {
        type: old && field === before ? old : { kind: 'list', element: field },
        arrange: arrange && ((cell) => (cell as Cell[]).map((item) => arranged(item, arrange))),
      };
    }
    const key = old?.kind === 'map' ? old.key : this.placeField({ kind: 'string' }, undefined, 'key').field;
    const { field, arrange } = this.placeField(tree.element, before, 'value');
    return {
      type: old && field === before ? old : { kind: 'map', key, value: field },
      arrange:
        arrange &&
        ((cell) => (cell as [string, Cell][]).map(([name, item]) => [name, arranged(item, arrange)])),
    };
  }
}

export function arranged(cell: Cell | undefined, arrange: Arrange | undefined): Cell {
  if (cell === null || cell === undefined) return null;
  return arrange ? arrange(cell) : cell;
}

function structArranger(places: readonly Place[], budget: Budget): Arrange | undefined {
  if (places.every(({ index, arrange }, position) => index === position && !arrange)) return undefined;
  const width = 1 + Math.max(...places.map(({ index }) => index));
  return (cell) => {
    budget.spend(width - places.length);
    const cells = new Array<Cell>(width).fill(null);
    places.forEach(({ index, arrange }, position) => {
      cells[index] = arranged((cell as Cell[])[position], arrange);
    });
    return cells;
  };
}

/** Whether each cell of the narrow type is one of the wide type too. */
function holds(wide: ColumnType, narrow: ColumnType): boolean {
  if (wide.kind === 'decimal' && narrow.kind === 'decimal') {
    return wide.scale === narrow.scale && wide.precision >= narrow.precision;
  }
  if (wide.kind === 'long' && narrow.kind === 'int') return true;
  return wide.kind === narrow.kind || (wide.kind === 'double' && narrow.kind === 'float');
}

function elementOf(type: ColumnType): Field | undefined {
  if (type.kind === 'list') return type.element;
  return type.kind === 'map' ? type.value : undefined;
}

function describe(tree: Tree): string {
  if (tree.kind === 'decimal') return `decimal_${tree.precision}_${tree.scale}`;
  return 'element' in tree ? `${describe(tree.element)}_${tree.kind}` : tree.kind;
}
