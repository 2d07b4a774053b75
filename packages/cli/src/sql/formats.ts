import { isUtf8 } from 'node:buffer';
import { isUint8Array } from 'node:util/types';
import { Members, Numeral, type QueryResult, type Value } from '@geminga/lakehouse/sql';
import { escapeControls } from '@geminga/protocol';
import { base64 } from '../messages/decoded.ts';

/** A table's columns fit so many of its first rows, up to a width. A longer cell pushes the rest along. */
const ROWS_MEASURED = 1000;
const WIDTH_MAX = 80;

type Format = (result: QueryResult) => AsyncGenerator<readonly string[]>;

/** Each gives its lines some at a time, and holds no more than that. */
export const FORMATS = { table, csv, json } satisfies Record<string, Format>;

async function* table({ columns, batches }: QueryResult): AsyncGenerator<string[]> {
  let held = [columns.map(escapeControls)];
  let widths: number[] | undefined;
  const release = (): string[] => {
    const rows = held;
    held = [];
    const padding = (widths ??= columns.map((_, at) =>
      rows.reduce((width, row) => Math.min(WIDTH_MAX, Math.max(width, row[at]?.length ?? 0)), 0),
    )).with(-1, 0);
    return rows.map((row) => row.map((cell, at) => cell.padEnd(padding[at] ?? 0)).join('  '));
  };
  for await (const batch of batches) {
    for (const row of batch) held.push(row.map((value) => escapeControls(shown(value))));
    if (widths || held.length > ROWS_MEASURED) yield release();
  }
  yield release();
}

async function* csv({ columns, batches }: QueryResult): AsyncGenerator<string[]> {
  const lineOf = (row: readonly Value[]): string =>
    row.map((value) => (value === null ? '' : csvField(textOf(value)))).join();
  yield [lineOf(columns)];
  for await (const batch of batches) yield batch.map(lineOf);
}

async function* json({ columns, batches }: QueryResult): AsyncGenerator<string[]> {
  const keys = columns.map((name) => `${JSON.stringify(name)}:`);
  const lineOf = (row: readonly Value[]): string =>
    `{${row.map((value, at) => `${keys[at] ?? ''}${jsonOf(value)}`).join()}}`;
  for await (const batch of batches) yield batch.map(lineOf);
}

/** Binary is shown as `geminga consume` shows it. */
function shown(value: Value): string {
  if (value === null) return 'NULL';
  if (!isUint8Array(value)) return textOf(value);
  return isUtf8(value) ? Buffer.from(value).toString() : base64(value);
}

/** Empty text is quoted, which tells it from null. */
function csvField(text: string): string {
  return /^$|[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function textOf(value: Value): string {
  if (typeof value === 'string') return value;
  return isUint8Array(value) ? Buffer.from(value).toString('base64') : jsonOf(value);
}

function jsonOf(value: Value): string {
  if (value instanceof Numeral) return value.text;
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (isUint8Array(value)) return `"${textOf(value)}"`;
  if (!(value instanceof Members)) return `[${value.map(jsonOf).join()}]`;
  return `{${value.entries.map(([key, member]) => `${JSON.stringify(textOf(key))}:${jsonOf(member)}`).join()}}`;
}
