import { GemingaError, parseTopicName, quote, type TopicName } from '@geminga/protocol';
import type { Engine } from './engine.ts';

const ONLY_QUERIES = 'only a query can be run, such as SELECT, DESCRIBE or SUMMARIZE';
/** INSERT, COPY and their like, which can also stand in a WITH. */
const CHANGING_NODE = /_QUERY_NODE$/;

/** A topic, as a query spells it. */
export interface Reference {
  readonly path: readonly string[];
  readonly topic: TopicName;
}

export interface Syntax {
  /** No two have the same path. */
  readonly references: readonly Reference[];
  /** Those that it spells out, in small letters. */
  readonly columnNames: ReadonlySet<string>;
}

/** What `json_serialize_sql` gives. */
interface Parsed {
  readonly error_type?: string;
  readonly error_message?: string;
  readonly statements?: readonly SyntaxNode[];
}

interface SyntaxNode {
  readonly type?: unknown;
  readonly qualified_name?: { readonly path: readonly string[] };
  readonly column_names?: readonly string[];
  readonly cte_map?: { readonly map: readonly { readonly key: string; readonly value: SyntaxNode }[] };
  /** Of a recursive one, whose `right` can name it. */
  readonly cte_name?: string;
}

/** Finds what a query names, and refuses all but one query. */
export async function syntaxOf(engine: Engine, query: string): Promise<Syntax> {
  const paths = new Map<string, readonly string[]>();
  const columnNames = new Set<string>();

  function visit(value: unknown, outerCtes: readonly string[]): void {
    if (typeof value !== 'object' || value === null) return;
    const { cte_map: cteMap, ...node } = value as SyntaxNode;
    if (typeof node.type === 'string' && CHANGING_NODE.test(node.type)) throw invalid(ONLY_QUERIES);
    let ctes = outerCtes;
    for (const { key, value: cte } of cteMap?.map ?? []) {
      visit(cte, ctes);
      ctes = [...ctes, key];
    }
    const path = node.type === 'BASE_TABLE' ? node.qualified_name?.path : undefined;
    if (path && !namesCte(path, ctes)) paths.set(JSON.stringify(path), path);
    if (node.type === 'COLUMN_REF') for (const name of node.column_names ?? []) columnNames.add(folded(name));
    for (const [key, child] of Object.entries(node))
      visit(child, key === 'right' && node.cte_name ? [...ctes, node.cte_name] : ctes);
  }

  visit(await onlyStatement(engine, query), []);
  return { references: [...paths.values()].map((path) => ({ path, topic: topicAt(path) })), columnNames };
}

/** As DuckDB compares names. */
export function folded(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

async function onlyStatement(engine: Engine, query: string): Promise<SyntaxNode> {
  const parsed = (await engine.describe('json_serialize_sql($1::varchar)', query)) as Parsed;
  const { statements: [statement, ...others] = [], error_type: failure, error_message: message } = parsed;
  if (failure === 'not implemented') throw invalid(`${ONLY_QUERIES}, and a PIVOT needs its IN list`);
  if (message !== undefined) throw invalid(`the query cannot be parsed: ${message}`);
  if (!statement) throw invalid('the query is empty');
  if (others.length > 0) throw invalid(`only one query can be run, and this is ${others.length + 1}`);
  return statement;
}

function namesCte(path: readonly string[], ctes: readonly string[]): boolean {
  const names = path.map(folded);
  // A recursive one with a key has all its rows so far under this prefix.
  if (names.length === 2 && names[0] === 'recurring') names.shift();
  return names.length === 1 && ctes.some((cte) => folded(cte) === names[0]);
}

function topicAt(path: readonly string[]): TopicName {
  if (path.length === 1 || path.length === 3) return parseTopicName(path.join('/'));
  throw invalid(
    `${path.map(quote).join('.')} names no topic: write TOPIC, TENANT.NAMESPACE.TOPIC or ` +
      '"TENANT/NAMESPACE/TOPIC", and put a name that has a dot in double quotes',
  );
}

function invalid(message: string): GemingaError {
  return new GemingaError('InvalidArgument', message);
}
