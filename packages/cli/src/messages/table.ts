import { isUtf8 } from 'node:buffer';
import type { Message } from '@geminga/client';
import { escapeControls } from '@geminga/protocol';
import { base64, decodedOf } from './decoded.ts';

/** Rows are printed as they come, so the widths are fixed. A longer cell pushes the rest along. */
const WIDTHS = [16, 24, 12, 20];
const TOPIC_WIDTH = 32;

export function tableHeader(withTopic: boolean): string {
  return row(withTopic ? 'TOPIC' : undefined, ['ID', 'PUBLISHED', 'KEY', 'PROPERTIES', 'VALUE']);
}

export function toTableRow(message: Message<unknown>, withTopic: boolean): string {
  const { id, key, binaryKey, unreadable, properties, publishTimeMs } = message;
  const topic = withTopic ? message.topic.replace(/^persistent:\/\//, '') : undefined;
  if (unreadable !== undefined) {
    return row(topic, [
      id.toString(),
      '-',
      '-',
      '-',
      `(${unreadable.error.message}) ${base64(unreadable.entry)}`,
    ]);
  }
  const pairs = Object.entries(properties).map(([name, text]) => `${name}=${text}`);
  const published = new Date(publishTimeMs);
  return row(topic, [
    id.toString(),
    Number.isNaN(published.getTime()) ? String(publishTimeMs) : published.toISOString(),
    key ?? (binaryKey === undefined ? '-' : base64(binaryKey)),
    pairs.join(',') || '-',
    valueCell(message),
  ]);
}

function valueCell(message: Message<unknown>): string {
  const { data, nullValue } = message;
  const { decoded, undecodable } = decodedOf(message);
  if (decoded !== undefined) return JSON.stringify(decoded);
  const stored = nullValue ? '(null)' : isUtf8(data) ? data.toString() : base64(data);
  return undecodable === undefined ? stored : `(${undecodable}) ${stored}`;
}

function row(topic: string | undefined, cells: readonly string[]): string {
  const padded = cells.map((cell, column) => escapeControls(cell).padEnd(WIDTHS[column] ?? 0));
  if (topic !== undefined) padded.unshift(topic.padEnd(TOPIC_WIDTH));
  return padded.join('  ');
}
