import { escapeControls } from '@geminga/protocol/name-rules';
import { type Paint, paintFor, type Style } from '../terminal.ts';

type Fields = Readonly<Record<string, unknown>>;

const LEVEL_STYLES = new Map<string, Style>([
  ['debug', 'dim'],
  ['info', 'green'],
  ['warn', 'yellow'],
  ['error', 'red'],
]);
/** The same on every line of a log. */
const UNSHOWN = new Set(['pid', 'hostname']);
/** Text that cannot be taken for more than one field. */
const BARE = /^[^\s"=\\]+$/;
const STACK_INDENT = '    ';

/** Makes a line of the JSON log into what is written to the stream. */
export function textFor(stream: { readonly isTTY?: boolean }): (line: string) => string {
  const paint = paintFor(stream);
  return (line) => `${toText(line.trimEnd(), paint)}\n`;
}

/**
 * A record takes one line, and only its stack goes below that, indented. What precedes the record stays, as
 * `kubectl logs --prefix` needs. So does a line that is no record.
 */
export function toText(line: string, paint: Paint): string {
  const start = line.indexOf('{');
  try {
    const text = start < 0 ? undefined : recordText(JSON.parse(line.slice(start)) as Fields, paint);
    if (text !== undefined) return escapeControls(line.slice(0, start)) + text;
  } catch {
    // It is not JSON, or is nested too deeply to be written out again.
  }
  return escapeControls(line);
}

function recordText({ time, level, msg, ...fields }: Fields, paint: Paint): string | undefined {
  if (typeof time !== 'string' || typeof level !== 'string' || typeof msg !== 'string') return undefined;
  const pair = (name: string, value: unknown): string => `${paint('dim', `${word(name)}=`)}${word(value)}`;
  const parts = [
    paint('dim', word(time)),
    paint(LEVEL_STYLES.get(level) ?? 'dim', word(level.toUpperCase()).padEnd(5)),
    escapeControls(msg),
  ];
  const below: string[] = [];
  for (const [name, value] of Object.entries(fields)) {
    // All the settings would push the addresses off the screen.
    if (UNSHOWN.has(name) || (name === 'settings' && msg === 'ready')) continue;
    if (!isError(value)) {
      parts.push(pair(name, value));
      continue;
    }
    const { message, stack, ...details } = value;
    parts.push(pair(name, message));
    for (const [detail, each] of Object.entries(details))
      if (detail !== 'type' && detail !== 'name') parts.push(pair(`${name}.${detail}`, each));
    below.push(...stack.split('\n').map((each) => paint('dim', STACK_INDENT + escapeControls(each))));
  }
  return [parts.join(' '), ...below].join('\n');
}

/** As pino writes one. */
function isError(value: unknown): value is Fields & { readonly message: string; readonly stack: string } {
  const { message, stack } = (value ?? {}) as Fields;
  return typeof message === 'string' && typeof stack === 'string';
}

function word(value: unknown): string {
  return escapeControls(typeof value === 'string' && BARE.test(value) ? value : JSON.stringify(value));
}
