import { GemingaError } from '@geminga/protocol';
import type { Item } from '../store.ts';
import type { KeyValue } from './wire.ts';

const BEYOND = Buffer.of(0xff);

export interface KeyRange {
  readonly key: Buffer;
  readonly rangeEnd: Buffer;
}

/** Our keys as etcd sees them. Each starts with a slash, which keeps the prefix `/a` apart from `/ab`. */
export class Keyspace {
  private readonly prefixBytes: number;

  constructor(private readonly prefix: string) {
    this.prefixBytes = Buffer.byteLength(prefix);
  }

  encode(key: string): Buffer {
    if (!key.startsWith('/')) {
      throw new GemingaError('InvalidArgument', `the metadata key ${JSON.stringify(key)} must start with /`);
    }
    return Buffer.from(this.prefix + key);
  }

  decode(key: Buffer): string {
    return key.toString('utf8', this.prefixBytes);
  }

  range(prefix: string): KeyRange {
    const key = this.encode(prefix || '/');
    // UTF-8 has no byte 0xff, so this lies beyond every key with the prefix.
    const rangeEnd = Buffer.concat([key, BEYOND]);
    return { key, rangeEnd };
  }

  /** The part of `range` that comes after `key`. */
  rangeAfter(range: KeyRange, key: string): KeyRange {
    const next = Buffer.from(`${this.prefix}${key}\0`);
    return next.compare(range.key) > 0 ? { ...range, key: next } : range;
  }

  itemOf({ key, value, createRevision, modRevision, lease }: KeyValue): Item {
    return {
      key: this.decode(key),
      // A view would keep the whole response alive.
      value: Buffer.from(value),
      createRevision: createRevision.toNumber(),
      revision: modRevision.toNumber(),
      leaseId: lease.isZero() ? undefined : lease.toString(),
    };
  }
}
