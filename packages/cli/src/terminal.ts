export type Style = 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Paint = (style: Style, text: string) => string;

const CODES: Record<Style, number> = { dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export const unpainted: Paint = (_, text) => text;

/** Whether it is a terminal that understands control codes. */
export function takesCodes(stream: { readonly isTTY?: boolean }, env = process.env): boolean {
  return stream.isTTY === true && env.TERM !== 'dumb';
}

export function paintFor(stream: { readonly isTTY?: boolean }, env = process.env): Paint {
  if (!takesCodes(stream, env) || env.NO_COLOR) return unpainted;
  return (style, text) => (text === '' ? '' : `\x1b[${CODES[style]}m${text}\x1b[0m`);
}
