import type { Cell } from '../schema.ts';
import type { Budget } from './budget.ts';
import type { Long } from './byte-reader.ts';
import { decimalText } from './numbers.ts';
import type { Shape } from './shape.ts';
import { SECONDS_PER_DAY, timestampText } from './times.ts';

/** A cell as JSON. Numbers keep every digit, bytes are base64, times are ISO 8601, and null fields are left out. */
export function jsonText(shape: Shape, cell: Cell, budget: Budget): string {
  if (cell === null) return 'null';
  const cells = cell as readonly Cell[];
  switch (shape.kind) {
    case 'struct': {
      const fields = shape.members.flatMap(({ name, shape: inner }, index) => {
        const value = cells[index] ?? null;
        return value === null
          ? []
          : `${budget.spendOn(JSON.stringify(name))}:${jsonText(inner, value, budget)}`;
      });
      return `{${fields.join()}}`;
    }
    case 'list':
      return `[${cells.map((item) => jsonText(shape.element, item, budget)).join()}]`;
    case 'map': {
      const entries = (cell as [string, Cell][]).map(
        ([key, value]) => `${JSON.stringify(budget.spendOn(key))}:${jsonText(shape.element, value, budget)}`,
      );
      return `{${entries.join()}}`;
    }
    case 'string':
      return JSON.stringify(budget.spendOn(cell as string));
    case 'decimal':
      return decimalText(cell as bigint, shape.scale);
    case 'binary':
      return `"${budget.spendOn((cell as Buffer).toString('base64'))}"`;
    case 'date':
      return `"${new Date((cell as number) * SECONDS_PER_DAY * 1000).toISOString().slice(0, 10)}"`;
    case 'time':
      return `"${timestampText(cell as Long).slice(11)}"`;
    case 'timestamp':
      return `"${timestampText(cell as Long)}Z"`;
    case 'local_timestamp':
      return `"${timestampText(cell as Long)}"`;
    default:
      if (typeof cell === 'bigint') return String(cell);
      return JSON.stringify(typeof cell === 'number' && !Number.isFinite(cell) ? String(cell) : cell);
  }
}
