import { isUtf8 } from 'node:buffer';
import { quote } from '@geminga/protocol';
import type { EntryId, NamedClient } from '@geminga/topic';

const NAMED_MAX = 3;
const KEY_BYTES_MAX = 100;
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
const TIME_UNITS = [
  ['days', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

export function number(value: number): string {
  return value.toLocaleString('en-US');
}

export function count(value: number, singular: string, plural = `${singular}s`): string {
  return `${number(value)} ${value === 1 ? singular : plural}`;
}

export function entries(value: number): string {
  return count(value, 'entry', 'entries');
}

/** As in `1 entry waits`. */
export function entriesWait(value: number): string {
  return count(value, 'entry waits', 'entries wait');
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power] ?? ''}`;
}

/** Rounded down, in the largest unit of which there are two. */
export function span(ms: number): string {
  if (ms < 1000) return 'less than a second';
  const [unit, seconds] = TIME_UNITS.find(([, length]) => ms >= 2000 * length) ?? ['s', 1];
  return `${number(Math.floor(ms / 1000 / seconds))} ${unit}`;
}

/** Not rounded, for what somebody has set. */
export function period(seconds: number): string {
  const [unit, length] = TIME_UNITS.find(([, each]) => seconds >= each && seconds % each === 0) ?? ['s', 1];
  return seconds === 86_400 ? '1 day' : `${number(seconds / length)} ${unit}`;
}

export function instant(timeMs: number): string {
  const date = new Date(timeMs);
  return Number.isNaN(date.getTime()) ? `${timeMs} ms after 1970` : date.toISOString().replace(/\.\d+/, '');
}

export function idOf({ ledgerId, entryId }: EntryId): string {
  return `${ledgerId}:${entryId}`;
}

/** Names the first few, and counts the rest of `total`. */
export function list(items: readonly string[], total = items.length, namedMax = NAMED_MAX): string {
  const named = items.slice(0, namedMax);
  const all = total > named.length ? [...named, `${number(total - named.length)} more`] : named;
  return all.length > 1 ? `${all.slice(0, -1).join(', ')} and ${all.at(-1) ?? ''}` : all.join('');
}

export function client({ name, address }: NamedClient): string {
  return `${name ? quote(name) : '(unnamed)'}${address ? ` at ${address}` : ''}`;
}

/** As in `consumers "a" and "b" have`. */
export function consumers(clients: readonly NamedClient[], singularVerb = '', pluralVerb = ''): string {
  const [noun, verb] = clients.length === 1 ? ['consumer', singularVerb] : ['consumers', pluralVerb];
  return `${noun} ${list(clients.slice(0, NAMED_MAX).map(client), clients.length)} ${verb}`.trimEnd();
}

export function key(bytes: Uint8Array): string {
  const whole = Buffer.from(bytes);
  const cut = whole.length > KEY_BYTES_MAX ? '…' : '';
  if (!isUtf8(whole)) return `the key 0x${whole.toString('hex', 0, KEY_BYTES_MAX)}${cut}`;
  const text = whole.toString('utf8', 0, KEY_BYTES_MAX);
  // Pulsar's stand-in for a missing key.
  return text === 'NONE_KEY' ? 'the key that all messages without one share' : `the key ${quote(text + cut)}`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Another part's message, as a sentence's end. */
export function reason(message: string): string {
  return `${message.length > 500 ? `${message.slice(0, 500)}…` : message.replace(/\.$/, '')}.`;
}
