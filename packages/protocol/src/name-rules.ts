import { GemingaError } from './errors.ts';

/* What a name of each kind may be. docs/names.md has the same for users. Flags import this file alone. */

export const NAME_BYTES_MAX = 255;
/**
 * Pulsar's clients name a dead-letter producer after its topic, subscription and consumer together. Each entry
 * holds the name, and deduplication remembers it, so it cannot be as long as all those.
 */
export const PRODUCER_NAME_BYTES_MAX = 400;

/** In `replicate_to`, it keeps a message in its own cluster, whatever else is listed. */
export const LOCAL_ONLY = '__local__';

/** What follows a topic's name in a partition's. It does not count towards the length. */
export const PARTITION_SUFFIX_PATTERN = '-partition-(0|[1-9][0-9]{0,8})$';

/** Of a label's key and of its value, as in Kubernetes. */
export const LABEL_PATTERN = '^[A-Za-z0-9]([-A-Za-z0-9_./]{0,251}[A-Za-z0-9])?$';

export const PLAIN_NAME_CHARACTERS = 'letters, digits and - _ = : .';

/** A `trimmed` name goes through something that trims it: Pulsar's Java client for a topic, a flag for a role. */
const FORMS = {
  tenant: 'plain',
  namespace: 'plain',
  cluster: 'plain',
  zone: 'plain',
  topic: 'trimmed',
  role: 'trimmed',
  subscription: 'text',
  producer: 'text',
  consumer: 'text',
} as const;

export type NameKind = keyof typeof FORMS;

const PLAIN = '-=:A-Za-z0-9_';
const CONTROLS = String.raw`\p{Cc}\p{Zl}\p{Zp}`;
const IS_PLAIN = new RegExp(`^[${PLAIN}.]*$`);
/** With those that reorder the text around them on a screen. */
const CONTROL = new RegExp(String.raw`[${CONTROLS}\u202a-\u202e\u2066-\u2069]`, 'gu');
/** Decoders put U+FFFD for whatever is not UTF-8, so names that differ would arrive as one. */
const UNDECODED = /[\p{Cs}\ufffd]/u;

/** Ends a sentence about the name. Undefined if nothing is wrong with it. */
export function faultInName(kind: NameKind, name: string): string | undefined {
  const bytesMax = kind === 'producer' ? PRODUCER_NAME_BYTES_MAX : NAME_BYTES_MAX;
  if (Buffer.byteLength(name) > bytesMax) return `is longer than ${bytesMax} bytes`;
  if (name.trim() === '') return 'is empty';
  // HTTP clients take `.` and `..` for steps along the path, and would act on what the name is in.
  if (/^[.\s]+$/.test(name)) return 'is only dots';
  if (UNDECODED.test(name)) return 'is not UTF-8 text';
  if (name.search(CONTROL) >= 0) return 'has a control character';
  if (FORMS[kind] === 'plain' && !IS_PLAIN.test(name)) return `must be made of ${PLAIN_NAME_CHARACTERS}`;
  if (FORMS[kind] === 'trimmed' && name !== name.trim()) return 'begins or ends with a space';
  if (kind === 'topic' && name.includes('/')) return 'has a slash';
  return kind === 'cluster' && name === LOCAL_ONLY ? 'is reserved' : undefined;
}

export function isName(kind: NameKind, name: string): boolean {
  return faultInName(kind, name) === undefined;
}

export function checkName(kind: NameKind, name: string): void {
  const fault = faultInName(kind, name);
  if (fault !== undefined)
    throw new GemingaError('InvalidArgument', `the ${kind} name ${quote(name)} ${fault}`);
}

/** For a JSON Schema: as much of the rule as Go and JavaScript spell alike. It refuses no good name. */
export function namePatternOf(kind: NameKind): string {
  if (FORMS[kind] === 'plain') return `^[.]*[${PLAIN}][${PLAIN}.]*$`;
  const anyBut = (more: string): string => `[^${CONTROLS}${kind === 'topic' ? '/' : ''}${more}]`;
  const [any, notSpace, notSpaceOrDot] = [anyBut(''), anyBut('\\p{Zs}'), anyBut('\\p{Zs}.')];
  return FORMS[kind] === 'trimmed'
    ? `^([.]${any}*)?${notSpaceOrDot}(${any}*${notSpace})?$`
    : `^${any}*${notSpaceOrDot}${any}*$`;
}

/** Quotes a user's text for an error message: on one line, and of a bounded length. */
export function quote(text: string): string {
  return escapeControls(JSON.stringify(text.length > 300 ? `${text.slice(0, 300)}…` : text));
}

/** Keeps a user's text on its line, and keeps it from driving the terminal. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL, (control) =>
    control < ' '
      ? JSON.stringify(control).slice(1, -1)
      : `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
