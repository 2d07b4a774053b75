import type { Item } from '@geminga/metadata';
import {
  checkName,
  GemingaError,
  partitionOfId,
  parseNamespaceName,
  quote,
  topicNameOfId,
} from '@geminga/protocol';
import type { FoundName, SearchRequest } from '@geminga/protocol/admin';
import { topicRecords } from '@geminga/topic';
import { namespaceRecords, tenantRecords, topicSpecs } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { KEYS_PER_TURN, nextTurn } from './key-scan.ts';
import { Paging, tokenAfter } from './paging.ts';
import { type Sought, spansOpenTo } from './search-spans.ts';

const KINDS = ['tenant', 'namespace', 'topic'];
const TOPIC_DEPTH = 3;
const KEYS_PER_CALL_MAX = 40_000;
/** More than any name has. */
const TEXT_LENGTH_MAX = 1024;

interface Found {
  readonly id: string;
  readonly partitions: number;
}

interface Stretch {
  readonly found: readonly Found[];
  readonly keysRead: number;
  /** The last id that it has looked at, unless that was the last of all. */
  readonly horizon: string | undefined;
}

export const search: Handler<'search'> = async (call, request) => {
  const { size, after } = new Paging(request);
  const sought = soughtBy(request, after);
  const { spans, isAll } = await spansOpenTo(call, sought);
  const found: Found[] = [];
  const pageEndingAt = (last: string): { names: FoundName[]; nextPageToken: string } => ({
    names: found.slice(0, size).map(({ id, partitions }) => ({ name: nameOf(id, sought), partitions })),
    nextPageToken: tokenAfter(last),
  });

  let keysRead = 0;
  for (const { id, isPrefix, end } of spans) {
    for (let from: string | undefined = after; from !== undefined;) {
      const stretch: Stretch = isPrefix
        ? await readStretch(call, sought, id, from)
        : await readOne(call, sought, id);
      found.push(...stretch.found);
      keysRead += stretch.keysRead;
      from = stretch.horizon;
      if (found.length > size) return pageEndingAt(found[size - 1]?.id ?? '');
      if (keysRead >= KEYS_PER_CALL_MAX) return pageEndingAt(from ?? end.toString());
      await nextTurn(call.clock);
    }
  }
  return pageEndingAt(isAll ? '' : (spans.at(-1)?.end.toString() ?? ''));
};

function soughtBy({ kind, within = '', text = '' }: SearchRequest, after: string): Sought {
  const invalid = (reason: string): GemingaError => new GemingaError('InvalidArgument', reason);
  const depth = KINDS.indexOf(kind) + 1;
  if (depth === 0) throw invalid(`the kind ${quote(kind)} is not tenant, namespace or topic`);
  if (text.length > TEXT_LENGTH_MAX) throw invalid(`the text is longer than ${TEXT_LENGTH_MAX} characters`);
  if (within.includes('/')) parseNamespaceName(within);
  else if (within !== '') checkName('tenant', within);
  if (within !== '' && within.split('/').length >= depth)
    throw invalid(`no ${kind} is within ${quote(within)}`);

  const prefix = within === '' ? '' : `${within}/`;
  const wanted = foldCase(text);
  // Or the text would find every name by what they all start with.
  const subjectOf = (id: string): string =>
    text.includes('/') ? nameOf(id, { depth }) : id.slice(prefix.length);
  return { depth, within: prefix, after, matches: (id) => foldCase(subjectOf(id)).includes(wanted) };
}

/** In lower case, a Greek sigma would depend on what follows it. */
function foldCase(text: string): string {
  return text.toUpperCase();
}

function nameOf(id: string, { depth }: Pick<Sought, 'depth'>): string {
  return depth === TOPIC_DEPTH ? topicNameOfId(id) : id;
}

/** For a tenant, a namespace or a topic that the caller has been seen to have a right in. */
async function readOne({ metadata }: AdminCall, { depth }: Sought, id: string): Promise<Stretch> {
  const spec = depth === TOPIC_DEPTH ? (await topicSpecs.get(metadata, id))?.value : { partitions: 0 };
  return { found: spec ? [{ id, partitions: spec.partitions }] : [], keysRead: 1, horizon: undefined };
}

async function readStretch(call: AdminCall, sought: Sought, prefix: string, after: string): Promise<Stretch> {
  const read = async (kind: { readonly prefix: string }): Promise<{ id: string; item: Item }[]> => {
    const page = { afterKey: kind.prefix + (precedes(after, prefix) ? prefix : after), limit: KEYS_PER_TURN };
    const { items } = await call.metadata.list(kind.prefix + prefix, page);
    return items.map((item) => ({ id: item.key.slice(kind.prefix.length), item }));
  };
  const isTopic = sought.depth === TOPIC_DEPTH;
  // A partitioned topic has only a spec, and one that was only ever used has none.
  const [stored, specs] = await Promise.all([
    read([tenantRecords, namespaceRecords][sought.depth - 1] ?? topicRecords),
    isTopic ? read(topicSpecs) : [],
  ]);
  const [horizon] = [stored, specs].flatMap((list) => list[KEYS_PER_TURN - 1]?.id ?? []).sort(compareIds);
  const isWanted = ({ id }: { id: string }): boolean =>
    sought.matches(id) &&
    !(isTopic && partitionOfId(id)) &&
    !(horizon !== undefined && precedes(horizon, id));
  const found = [
    ...stored.filter(isWanted).map(({ id }) => ({ id, partitions: 0 })),
    ...specs
      .filter(isWanted)
      .map(({ id, item }) => ({ id, partitions: topicSpecs.decode(item).value.partitions }))
      .filter(({ partitions }) => partitions > 0),
  ].sort((one, other) => compareIds(one.id, other.id));
  return { found, keysRead: Math.max(stored.length, specs.length), horizon };
}

/** As the store orders them. */
function compareIds(one: string, other: string): number {
  return Buffer.from(one).compare(Buffer.from(other));
}

function precedes(one: string, other: string): boolean {
  return compareIds(one, other) < 0;
}
