import type { Item, MetadataStore } from '@geminga/metadata';
import { GemingaError, quote } from '@geminga/protocol';
import type { PageRequest } from '@geminga/protocol/admin';

const PAGE_SIZE_BY_DEFAULT = 1000;
/** The longest names then still fit in the 4 MiB that a gRPC stub takes by default. */
const PAGE_SIZE_MAX = 5000;

/** One page of the names under a prefix, in the store's order. Its token is the last name of the page before. */
export class Paging {
  private readonly size: number;
  private readonly after: string;

  constructor({ pageSize = 0, pageToken = '' }: PageRequest) {
    this.size = Math.min(pageSize || PAGE_SIZE_BY_DEFAULT, PAGE_SIZE_MAX);
    this.after = Buffer.from(pageToken, 'base64url').toString();
    if (tokenAfter(this.after) !== pageToken) {
      throw new GemingaError('InvalidArgument', `${quote(pageToken)} is not a page token`);
    }
  }

  /** It reads one more than fits, to tell whether a page follows. */
  async read(metadata: MetadataStore, prefix: string): Promise<Map<string, Item>> {
    const { items } = await metadata.list(prefix, { afterKey: prefix + this.after, limit: this.size + 1 });
    return new Map(items.map((item) => [item.key.slice(prefix.length), item]));
  }

  /** Takes the page out of the names that were read, and any others that belong among them. */
  cut(candidates: Iterable<string>): { names: string[]; nextPageToken: string } {
    const after = Buffer.from(this.after);
    const ahead = [...new Set(candidates)]
      .map((name) => Buffer.from(name))
      .filter((name) => name.compare(after) > 0)
      .sort((one, other) => one.compare(other));
    const names = ahead.slice(0, this.size).map(String);
    return { names, nextPageToken: ahead.length > this.size ? tokenAfter(names.at(-1) ?? '') : '' };
  }
}

export async function hasAny(metadata: MetadataStore, prefix: string): Promise<boolean> {
  return (await metadata.list(prefix, { limit: 1 })).items.length > 0;
}

function tokenAfter(name: string): string {
  return Buffer.from(name).toString('base64url');
}
