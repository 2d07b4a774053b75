import { SYSTEM } from '../system-columns.ts';
import type { Engine } from './engine.ts';

const DAY_MICROS = 86_400_000_000;

/**
 * The plan is made over empty tables, and must hold for any rows. The first three draw conclusions from a table's
 * contents, and the others hide a limit or bring in scans and filters that only make sense at run time.
 */
const OPTIMIZERS_OFF = [
  ...['statistics_propagation', 'row_group_pruner', 'partitioned_execution'],
  ...['compressed_materialization', 'late_materialization', 'join_filter_pushdown'],
  ...['limit_pushdown', 'sampling_pushdown'],
];

/** What one scan of a topic needs. More than that does no harm. */
export interface Scan {
  readonly columns: readonly string[];
  /** The publish days of the rows that its filters may let through. */
  readonly firstDay: number;
  readonly lastDay: number;
  /** Any rows will do, if there are this many. */
  readonly rowsMax: number;
}

export function fullScan(columns: readonly string[]): Scan {
  return { columns, firstDay: -Infinity, lastDay: Infinity, rowsMax: Infinity };
}

/** An operator, as `json_serialize_plan` gives it. */
interface Operator {
  readonly type: string;
  readonly children?: readonly Operator[];
  readonly limit_val?: Bound;
  readonly offset_val?: Bound;
  readonly function_data?: { readonly table?: string };
  readonly names?: readonly string[];
  readonly column_indexes?: readonly { readonly index: number }[];
  /** A key is a place in `column_indexes`. */
  readonly table_filters?: { readonly filters?: readonly { readonly key: number; readonly value: Filter }[] };
}

interface Bound {
  readonly type: string;
  readonly constant_integer: number;
}

interface Filter {
  readonly filter_type: string;
  readonly child_filters?: readonly Filter[];
  readonly comparison_type?: string;
  readonly constant?: { readonly type: { readonly id: string }; readonly value?: number };
}

/** The scans that DuckDB would make, by table. Undefined if it cannot say. */
export async function scansOf(engine: Engine, query: string): Promise<Map<string, Scan[]> | undefined> {
  await engine.check(query);
  await engine.run(`set disabled_optimizers = '${OPTIMIZERS_OFF.join()}'`);
  const described = await engine.describe('json_serialize_plan($1::varchar, optimize := true)', query);
  await engine.run('reset disabled_optimizers');
  const { plans } = described as { readonly plans?: readonly Operator[] };
  if (!plans) return undefined;

  const scans = new Map<string, Scan[]>();
  function visit(operator: Operator, rowsMax: number): void {
    const table = operator.type === 'LOGICAL_GET' ? operator.function_data?.table : undefined;
    if (table !== undefined) scans.set(table, [...(scans.get(table) ?? []), scanOf(operator, rowsMax)]);
    for (const child of operator.children ?? []) visit(child, rowsTakenBy(operator, rowsMax));
  }
  for (const plan of plans) visit(plan, Infinity);
  return scans;
}

function rowsTakenBy({ type, limit_val: limit, offset_val: offset }: Operator, rowsMax: number): number {
  if (type === 'LOGICAL_PROJECTION') return rowsMax;
  const countOf = (bound: Bound | undefined): number =>
    bound?.type === 'CONSTANT_VALUE' ? bound.constant_integer : Infinity;
  return type === 'LOGICAL_LIMIT'
    ? countOf(limit) + (offset?.type === 'UNSET' ? 0 : countOf(offset))
    : Infinity;
}

function scanOf({ names = [], column_indexes = [], table_filters }: Operator, rowsMax: number): Scan {
  const columns = column_indexes.map(({ index }) => names[index]);
  const filters = table_filters?.filters ?? [];
  const days = filters
    .filter(({ key }) => columns[key] === SYSTEM.publishDay.name || columns[key] === SYSTEM.publishTime.name)
    .flatMap(({ value }) => dayRangesOf(value));
  return {
    columns: columns.filter((name) => name !== undefined),
    firstDay: Math.max(...days.map(([first]) => first)),
    lastDay: Math.min(...days.map(([, last]) => last)),
    rowsMax: filters.length > 0 ? Infinity : rowsMax,
  };
}

/** A row that passes the filter is in each of them. A filter that is not understood gives none. */
function dayRangesOf(filter: Filter): (readonly [first: number, last: number])[] {
  const { filter_type: type, child_filters: parts = [], constant } = filter;
  if (type === 'LEGACY_CONJUNCTION_AND') return parts.flatMap(dayRangesOf);
  const value = constant?.value ?? NaN;
  const perDay = { DATE: 1, 'TIMESTAMP WITH TIME ZONE': DAY_MICROS }[constant?.type.id ?? ''];
  if (type !== 'LEGACY_CONSTANT_COMPARISON' || !perDay || !Number.isSafeInteger(value)) return [];
  const dayOf = (step: number): number => Math.floor((value + step) / perDay);
  switch (filter.comparison_type) {
    case 'COMPARE_EQUAL':
      return [[dayOf(0), dayOf(0)]];
    case 'COMPARE_GREATERTHAN':
      return [[dayOf(1), Infinity]];
    case 'COMPARE_GREATERTHANOREQUALTO':
      return [[dayOf(0), Infinity]];
    case 'COMPARE_LESSTHAN':
      return [[-Infinity, dayOf(-1)]];
    case 'COMPARE_LESSTHANOREQUALTO':
      return [[-Infinity, dayOf(0)]];
    default:
      return [];
  }
}
