import { createHash } from 'node:crypto';
import type { TopicName } from '@geminga/protocol';

/*
 * Stores and catalogs take fewer characters than names have, and many ignore case. So a name that would lose
 * anything gets a tag, from its hash, and no name without a tag looks like one with.
 */

const NAME_LENGTH_MAX = 64;
const TAG_LENGTH = 8;
/** Engines pass over a directory that starts with a dot or an underscore, and take one with `=` for a partition. */
const PLAIN_DIRECTORY = /^(?!.*--[0-9a-f]{8}$)[a-z0-9]([a-z0-9_.-]*[a-z0-9_-])?$/;
/** One that ends in `-latest` would be spelt as another topic's upsert table is. */
const PLAIN_IDENTIFIER = /^(?!.*-latest$)[a-z][a-z0-9]*([_-][a-z0-9]+)*$/;

/**
 * Where a topic's table lies under a location. A store's access rules can tell tenants and namespaces apart by it.
 * The id keeps it apart from the table of an earlier topic of that name, so that one that is still being deleted
 * can never take a file of the new one with it.
 */
export function directoryOf({ tenant, namespace, local }: TopicName, tableId: string): string {
  const path = [tenant, namespace, local].map((name) =>
    PLAIN_DIRECTORY.test(name) && name.length <= NAME_LENGTH_MAX ? name : `${stemOf(name)}--${tagOf(name)}`,
  );
  return `${path.join('/')}-${tableId.slice(0, TAG_LENGTH)}`;
}

/** A name that every catalog and SQL dialect takes. */
export function identifierOf(name: string): string {
  const plain = name.replaceAll('-', '__');
  return PLAIN_IDENTIFIER.test(name) && plain.length <= NAME_LENGTH_MAX
    ? plain
    : `${stemOf(name)}___${tagOf(name)}`;
}

/** What people know it by. It takes only ASCII, whose case is the same in every version of Unicode. */
function stemOf(name: string): string {
  const words = (name.match(/[A-Za-z0-9]+/g) ?? []).join('_').toLowerCase();
  return (/^[a-z]/.test(words) ? words : `x${words}`).slice(0, NAME_LENGTH_MAX);
}

function tagOf(name: string): string {
  return createHash('sha256').update(name).digest('hex').slice(0, TAG_LENGTH);
}
