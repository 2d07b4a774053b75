import { parseNamespaceName, parseTopicId } from '@geminga/protocol';
import { entryIn } from '../auth/grants.ts';
import type { AdminCall } from './call.ts';
import { KEYS_PER_TURN, nextTurn } from './key-scan.ts';

/** Each costs a read or two of the store. */
const SPANS_PER_CALL_MAX = 250;
/** Sorts after every name. */
const PAST_ALL_NAMES = '\u{10ffff}'.repeat(65);

/** All the ids that start with `id`, or that one alone. */
export interface Span {
  readonly id: string;
  readonly isPrefix: boolean;
  /** No id in it is higher. */
  readonly end: Buffer;
}

export interface Sought {
  /** How many parts its ids have: 1 for tenants, 2 for namespaces and 3 for topics. */
  readonly depth: number;
  /** What they start with: nothing, or a tenant or a namespace with a slash. */
  readonly within: string;
  readonly after: string;
  readonly matches: (id: string) => boolean;
}

/**
 * The first spans after `after` in which the caller has some right, in order. A search looks nowhere else, so
 * neither its tokens nor the number of its pages can tell of other names.
 */
export async function spansOpenTo(
  call: AdminCall,
  sought: Sought,
): Promise<{ spans: Span[]; isAll: boolean }> {
  const after = Buffer.from(sought.after);
  let kept = new Map<string, Span>();
  let isAll = true;
  const first = (): Span[] => {
    isAll &&= kept.size <= SPANS_PER_CALL_MAX;
    return [...kept.values()].sort((one, other) => one.end.compare(other.end)).slice(0, SPANS_PER_CALL_MAX);
  };

  let seen = 0;
  for (const scope of scopesOf(call)) {
    if (++seen % KEYS_PER_TURN === 0) await nextTurn(call.clock);
    const span = scope === undefined ? undefined : spanOf(scope, sought);
    if (!span || span.end.compare(after) <= 0) continue;
    kept.set(span.id, span);
    if (kept.size > 2 * SPANS_PER_CALL_MAX) kept = new Map(first().map((each) => [each.id, each]));
  }
  return { spans: first(), isAll };
}

/** The widest tenants, namespaces and topics that it has a right to, and undefined for each that it has none to. */
function* scopesOf(call: AdminCall): Generator<string | undefined> {
  if (call.may('lookup', {})) {
    yield '';
    return;
  }
  const { tenants, namespaces, topicSpecs } = call.broker.view;
  const { role } = call.principal;
  for (const tenant of tenants.records.keys()) yield call.may('lookup', { tenant }) ? tenant : undefined;
  for (const [id, { value }] of namespaces.records) {
    const name = entryIn(value.permissions, role) && parseNamespaceName(id);
    yield name && call.may('lookup', name) && !call.may('lookup', { tenant: name.tenant }) ? id : undefined;
  }
  for (const [id, { value }] of topicSpecs.records) {
    const name = entryIn(value.permissions, role) && parseTopicId(id);
    const isWidest = name && !call.may('lookup', { tenant: name.tenant, namespace: name.namespace });
    yield isWidest && call.may('lookup', name) ? id : undefined;
  }
}

function spanOf(scope: string, { depth, within, matches }: Sought): Span | undefined {
  const parts = scope === '' ? [] : scope.split('/');
  if (parts.length >= depth) {
    // The id of a non-persistent topic has one more slash.
    const id = depth === 3 ? scope : parts.slice(0, depth).join('/');
    return id.startsWith(within) && matches(id) ? { id, isPrefix: false, end: Buffer.from(id) } : undefined;
  }
  const prefix = scope === '' ? '' : `${scope}/`;
  if (!prefix.startsWith(within) && !within.startsWith(prefix)) return undefined;
  const id = prefix.length > within.length ? prefix : within;
  return { id, isPrefix: true, end: Buffer.from(id + PAST_ALL_NAMES) };
}
