import type { ByteRange, StoredObject } from './api.ts';

/**
 * A cloud's bucket, shared by all the stores in it. Keys are whole, and failures are those of `ObjectStore`.
 * A bucket that does not exist is `InvalidArgument`, never `NotFound`.
 */
export interface Bucket {
  /** Such as `s3://bucket`. */
  readonly url: string;
  /** A range is never empty. There are fewer bytes if the object ends before it does. */
  get(key: string, range?: ByteRange): Promise<Buffer>;
  put(key: string, bytes: Uint8Array): Promise<void>;
  /** Some servers refuse the condition, and some ignore it and answer `created`. */
  putIfAbsent(key: string, bytes: Uint8Array): Promise<'created' | 'exists' | 'refused'>;
  /** Done by the server, so it fails once the source is gone. */
  copy(fromKey: string, toKey: string): Promise<void>;
  /** The paths are whole keys. */
  list(prefix: string): AsyncIterable<StoredObject>;
  delete(keys: readonly string[]): Promise<void>;
}
