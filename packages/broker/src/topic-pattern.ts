import { setImmediate as nextTurn } from 'node:timers/promises';
import { DEFAULT_NAMESPACE, DEFAULT_TENANT, GemingaError, quote } from '@geminga/protocol';
import { parseNamespaceName, partitionOf, type TopicName } from '@geminga/protocol';
import { RE2JS } from 're2js';

/** Room for a list of a few hundred names, joined by `|`. */
export const PATTERN_LENGTH_MAX = 8192;
/** Matching takes a step for each instruction and character at worst, and `(a{99}){9}` has 900 of them. */
export const INSTRUCTIONS_MAX = 10_000;
/** The length times the repetitions, which is known before compiling and bounds what that costs. */
export const UNROLLED_LENGTH_MAX = 200_000;
/** Each takes the compiler through much of Unicode. */
export const WIDE_CLASSES_MAX = 16;
/** RE2 itself refuses repetitions that multiply to more. */
const REPETITIONS_MAX = 1000;
const STEPS_PER_TURN = 1_000_000;
const PARTS = /^(?:(persistent|non-persistent):\/\/)?(?:([-=:.\w]+\/[-=:.\w]+)\/)?(.*)$/s;

export interface TopicPattern {
  /** `tenant/namespace`. A pattern covers one. */
  readonly namespace: string;
  /** Throws if the expression is unsound. It is costly, so it comes after authorisation. */
  compile(): TopicFilter;
}

/** The names that match. A partition does if its topic does. Other work gets its turns meanwhile. */
export type TopicFilter = (names: readonly TopicName[]) => Promise<TopicName[]>;

/**
 * A pattern is written like a topic's name, with a regular expression as its last part. That must match the whole
 * of the last part of a name. Clients choose it, so it is matched in linear time.
 */
export function parseTopicPattern(text: string, matchesEitherScheme = false): TopicPattern {
  if (text.length > PATTERN_LENGTH_MAX)
    throw invalid(text, `it is longer than ${PATTERN_LENGTH_MAX} characters`);
  const [, scheme, named, local = ''] = PARTS.exec(text) ?? [];
  if (local === '' || (named === undefined && (scheme !== undefined || local.includes('/'))))
    throw invalid(text, 'expected REGEX, TENANT/NAMESPACE/REGEX or persistent://TENANT/NAMESPACE/REGEX');
  const namespace = named ?? `${DEFAULT_TENANT}/${DEFAULT_NAMESPACE}`;
  parseNamespaceName(namespace);

  const isPersistent = scheme !== 'non-persistent';
  const isCovered = (name: TopicName): boolean =>
    (matchesEitherScheme || name.isPersistent === isPersistent) &&
    `${name.tenant}/${name.namespace}` === namespace;
  return {
    namespace,
    compile() {
      const expression = compileExpression(text, local);
      return (names) => select(names.filter(isCovered), expression);
    },
  };
}

function compileExpression(text: string, source: string): RE2JS {
  // Both are counted without regard to escapes, so they are never too low.
  const repetitions = [...source.matchAll(/\{(\d+)(?:,(\d*))?\}/g)].reduce(
    (product, [, least, most]) => product * Math.max(1, Number(least), Number(most ?? 0)),
    1,
  );
  if (source.length * Math.min(repetitions, REPETITIONS_MAX) > UNROLLED_LENGTH_MAX)
    throw invalid(
      text,
      `its repetitions make it too large: times its length, they are over ${UNROLLED_LENGTH_MAX}`,
    );
  const wide = /\(\?[-\w]*i/.test(source) ? /\\[pP]|-(?:\\x\{|\P{ASCII})/gu : /\\[pP]/g;
  if ((source.match(wide)?.length ?? 0) > WIDE_CLASSES_MAX)
    throw invalid(text, `it has more than ${WIDE_CLASSES_MAX} classes of Unicode characters`);

  let expression: RE2JS;
  try {
    expression = RE2JS.compile(source);
  } catch (error) {
    throw invalid(text, `${GemingaError.from(error).message.slice(0, 200)} (the syntax is that of RE2)`);
  }
  if (expression.programSize() > INSTRUCTIONS_MAX)
    throw invalid(text, `its repetitions make it too large: it has over ${INSTRUCTIONS_MAX} instructions`);
  return expression;
}

async function select(names: readonly TopicName[], expression: RE2JS): Promise<TopicName[]> {
  const selected: TopicName[] = [];
  let steps = 0;
  for (const name of names) {
    const { local } = partitionOf(name)?.parent ?? name;
    if (expression.testExact(local)) selected.push(name);
    steps += local.length * expression.programSize();
    if (steps < STEPS_PER_TURN) continue;
    steps = 0;
    await nextTurn();
  }
  return selected;
}

function invalid(text: string, reason: string): GemingaError {
  return new GemingaError('InvalidArgument', `invalid topic pattern ${quote(text)}: ${reason}`);
}
