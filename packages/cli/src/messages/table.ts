import { isUtf8 } from 'node:buffer';
import type { Message } from '@geminga/client';
import { escapeControls } from '../escape-controls.ts';

/** Rows are printed as they come, so the widths are fixed. A longer cell pushes the rest along. */
const WIDTHS = [16, 24, 12, 20];

export const TABLE_HEADER = row(['ID', 'PUBLISHED', 'KEY', 'PROPERTIES', 'VALUE']);

export function toTableRow(message: Message): string {
  const { id, key, binaryKey, value, nullValue, unreadable, properties, publishTimeMs } = message;
  if (unreadable !== undefined) {
    return row([id.toString(), '-', '-', '-', `(${unreadable.error.message}) ${base64(unreadable.entry)}`]);
  }
  const pairs = Object.entries(properties).map(([name, text]) => `${name}=${text}`);
  const published = new Date(publishTimeMs);
  return row([
    id.toString(),
    Number.isNaN(published.getTime()) ? String(publishTimeMs) : published.toISOString(),
    key ?? (binaryKey === undefined ? '-' : base64(binaryKey)),
    pairs.join(',') || '-',
    nullValue ? '(null)' : isUtf8(value) ? value.toString() : base64(value),
  ]);
}

function row(cells: readonly string[]): string {
  return cells.map((cell, column) => escapeControls(cell).padEnd(WIDTHS[column] ?? 0)).join('  ');
}

function base64(bytes: Buffer): string {
  return `base64:${bytes.toString('base64')}`;
}
