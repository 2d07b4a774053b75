import type { Item, MetadataStore } from '@geminga/metadata';
import { GemingaError, quote } from '@geminga/protocol';
import type { PageRequest } from '@geminga/protocol/admin';

const PAGE_SIZE_BY_DEFAULT = 1000;
/** The longest names then still fit in the 4 MiB that a gRPC stub takes by default. */
const PAGE_SIZE_MAX = 5000;
/** More than any name has. */
const AFTER_LENGTH_MAX = 1024;

/** One page of the names under a prefix, in the store's order. Its token is the last name of the page before. */
export class Paging {
  readonly size: number;
  readonly after: string;

  constructor({ pageSize = 0, pageToken = '' }: PageRequest) {
    this.size = Math.min(pageSize || PAGE_SIZE_BY_DEFAULT, PAGE_SIZE_MAX);
    this.after = Buffer.from(pageToken, 'base64url').toString();
    if (this.after.length > AFTER_LENGTH_MAX || tokenAfter(this.after) !== pageToken) {
      throw new GemingaError('InvalidArgument', `${quote(pageToken)} is not a page token`);
    }
  }

  /** It reads one more than fits, to tell whether a page follows. */
  async read(metadata: MetadataStore, prefix: string): Promise<Map<string, Item>> {
    const { items } = await metadata.list(prefix, { afterKey: prefix + this.after, limit: this.size + 1 });
    return new Map(items.map((item) => [item.key.slice(prefix.length), item]));
  }

  /**
   * Takes the page out of the names that were read, and any others that belong among them. If those others
   * are complete only up to a `horizon`, the page ends there at the latest.
   */
  cut(candidates: Iterable<string>, horizon?: string): { names: string[]; nextPageToken: string } {
    const after = Buffer.from(this.after);
    const upTo = horizon === undefined ? undefined : Buffer.from(horizon);
    const ahead = [...new Set(candidates)]
      .map((name) => Buffer.from(name))
      .filter((name) => name.compare(after) > 0 && (!upTo || name.compare(upTo) <= 0))
      .sort((one, other) => one.compare(other));
    const names = ahead.slice(0, this.size).map(String);
    const last = ahead.length > this.size ? names.at(-1) : horizon;
    return { names, nextPageToken: tokenAfter(last ?? '') };
  }
}

export async function hasAny(metadata: MetadataStore, prefix: string): Promise<boolean> {
  return (await metadata.list(prefix, { limit: 1 })).items.length > 0;
}

export function tokenAfter(name: string): string {
  return Buffer.from(name).toString('base64url');
}
