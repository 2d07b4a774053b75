/* Figures as people read them. The locale is fixed, so that they match the sentences around them. */

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
const TIME_UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

/** Keeps a figure and its unit on one line. */
const GLUE = '\u00a0';

/** Stands for a figure that there is none of. */
export const NONE = '–';

export function count(value: number): string {
  return WHOLE.format(value);
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)}${GLUE}${value === 1 ? one : many}`;
}

export function compact(value: number): string {
  return COMPACT.format(value);
}

export function rate(perSecond: number): string {
  return `${rounded(Math.round(perSecond * 100) / 100)}/s`;
}

export function bytes(value: number): string {
  const power = Math.min(Math.max(0, Math.floor(Math.log2(value) / 10)), BYTE_UNITS.length - 1);
  return `${rounded(power === 0 ? Math.round(value) : value / 1024 ** power)}${GLUE}${BYTE_UNITS[power] ?? ''}`;
}

export function byteRate(perSecond: number): string {
  return `${bytes(perSecond)}/s`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${rounded(ms)}${GLUE}ms`;
  if (ms < 60_000) return `${rounded(ms / 1000)}${GLUE}s`;
  // Its two largest units, as in `4 min 57 s`.
  const parts = TIME_UNITS.map(([unit, unitMs], index) => {
    const larger = TIME_UNITS[index - 1]?.[1] ?? Infinity;
    return { unit, whole: Math.floor((ms % larger) / unitMs) };
  });
  const first = parts.findIndex(({ whole }) => whole > 0);
  return parts
    .slice(first, first + 2)
    .filter(({ whole }) => whole > 0)
    .flatMap(({ whole, unit }) => [count(whole), unit])
    .join(GLUE);
}

export function percent(fraction: number): string {
  return `${Math.round(fraction * 100)}%`;
}

/** In the browser's zone, as `2024-05-01 12:00:00`. A producer can claim any time at all. */
export function dateTime(ms: number): string {
  const date = new Date(ms);
  return Number.isNaN(date.getTime()) ? `${ms} ms` : date.toLocaleString('sv');
}

/** The server's reasons are clauses. */
export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}${/[.?!]$/.test(clause) ? '' : '.'}`;
}

/** `key_shared` as `key shared`. */
export function words(identifier: string): string {
  return identifier.replaceAll('_', ' ');
}

function rounded(value: number): string {
  return (value < 100 ? THREE_DIGITS : WHOLE).format(value);
}
