import { checkFormatVersion, GemingaError } from '@geminga/protocol';
import type { Condition, Item, MetadataStore, Operation } from './store.ts';

const utf8 = new TextDecoder();

/** A record as it was read, with the revision that a later write must compare. */
export interface Versioned<T> {
  readonly value: T;
  readonly revision: number;
}

export interface Stored<T> extends Versioned<T> {
  readonly createRevision: number;
  readonly leaseId: string | undefined;
}

/** One kind of record: JSON with a `format` version, under the keys `/KIND/ID`. */
export class RecordKind<T extends object> {
  readonly prefix: string;

  constructor(
    kind: string,
    private readonly formatVersion: number,
  ) {
    this.prefix = `/${kind}/`;
  }

  async get(store: MetadataStore, id: string): Promise<Stored<T> | undefined> {
    const item = await store.get(this.prefix + id);
    return item && this.decode(item);
  }

  /** The records whose ids start with `idPrefix`, by id and in order. */
  async list(store: MetadataStore, idPrefix = ''): Promise<Map<string, Stored<T>>> {
    const { items } = await store.list(this.prefix + idPrefix);
    return new Map(items.map((item) => [this.idOf(item.key), this.decode(item)]));
  }

  /** Holds while the record is at `revision`, which is 0 for one that does not exist. */
  at(id: string, revision: number): Condition {
    return { key: this.prefix + id, revision };
  }

  put(id: string, value: T, leaseId?: string): Operation {
    const fields = JSON.stringify(value).slice(1);
    const bytes = Buffer.from(`{"format":${this.formatVersion}${fields === '}' ? '' : ','}${fields}`);
    const key = this.prefix + id;
    return leaseId === undefined
      ? { kind: 'put', key, value: bytes }
      : { kind: 'put', key, value: bytes, leaseId };
  }

  delete(id: string): Operation {
    return { kind: 'delete', key: this.prefix + id };
  }

  idOf(key: string): string {
    return key.slice(this.prefix.length);
  }

  decode(item: Item): Stored<T> {
    const what = `the metadata record ${item.key}`;
    const { format, ...value } = parseObject(item.value) ?? {};
    if (typeof format !== 'number') {
      throw new GemingaError('DataDamaged', `${what} is not JSON with a format version`);
    }
    checkFormatVersion(what, format, this.formatVersion);
    const { revision, createRevision, leaseId } = item;
    return { value: value as T, revision, createRevision, leaseId };
  }
}

function parseObject(bytes: Uint8Array): Record<string, unknown> | null {
  try {
    return JSON.parse(utf8.decode(bytes)) as Record<string, unknown> | null;
  } catch {
    return null;
  }
}
