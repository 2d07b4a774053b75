import { MessageId, type MessagePosition } from '@geminga/client/admin';
import { escapeControls } from '@geminga/protocol';

type Cell = string | number | undefined;
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

/** Columns as wide as their contents. An empty cell shows as a dash, so that every row has every column. */
export function table<Row>(
  rows: readonly Row[],
  columns: Readonly<Record<string, (row: Row) => Cell>>,
): string[] {
  const cellsOf = (row: Row): Cell[] => Object.values(columns).map((cellOf) => cellOf(row));
  return align([Object.keys(columns), ...rows.map(cellsOf)]);
}

export const tableUnlessEmpty: typeof table = (rows, columns) =>
  rows.length > 0 ? table(rows, columns) : [];

/** One thing's properties, a line each. */
export function fields(properties: Readonly<Record<string, Cell>>): string[] {
  return align(Object.entries(properties).map(([label, value]) => [`${label}:`, value]));
}

/** Without a heading, for a shell to loop over. */
export function names(list: readonly string[]): string[] {
  return list.map(escapeControls);
}

/** Parts with an empty line between them. */
export function sections(...parts: readonly (readonly string[])[]): string[] {
  return parts.filter((part) => part.length > 0).flatMap((part, index) => (index > 0 ? ['', ...part] : part));
}

export function bytes(count: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), BYTE_UNITS.length - 1);
  return `${(count / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power] ?? ''}`;
}

export function rate(perSecond: number): string {
  return perSecond.toFixed(perSecond > 0 && perSecond < 10 ? 1 : 0);
}

export function instant(timeMs: number | undefined): string | undefined {
  if (timeMs === undefined) return undefined;
  const date = new Date(timeMs);
  return Number.isNaN(date.getTime()) ? String(timeMs) : date.toISOString();
}

/** As `geminga consume` prints it. */
export function messageId({ ledgerId, entryId, batchIndex, batchSize }: MessagePosition): string {
  return new MessageId(ledgerId, entryId, batchIndex, batchSize).toString();
}

export function pairs(map: Readonly<Record<string, string>>): string {
  return Object.entries(map)
    .map((pair) => pair.join('='))
    .join(',');
}

function align(rows: readonly (readonly Cell[])[]): string[] {
  const texts = rows.map((row) => row.map((cell) => escapeControls(String(cell ?? '')) || '-'));
  const widths = (texts[0] ?? []).map((_, column) =>
    texts.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return texts.map((row) =>
    row
      .map((text, column) => text.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
