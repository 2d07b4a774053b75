/**
 * The objects under one location. Paths are relative to it, and made of letters, digits and `- _ . = /`.
 *
 * Failures are `GemingaError`s that name the object and the cause, and never a secret: `NotFound` for an object
 * that is not there, `PermissionDenied`, `InvalidArgument` for a bucket or a setting that is wrong, `DataDamaged`
 * for an object that ends before the range asked for, and else `Unavailable`. No call hangs. A write that fails may
 * still take effect, even later.
 */
export interface ObjectStore {
  /** Without a slash at its end, as other engines write it: `file:///data/t` or `s3://bucket/t`. */
  readonly url: string;
  /** All of it, or exactly the bytes from `start` up to `end`. */
  read(path: string, range?: ByteRange): Promise<Buffer>;
  /** Creates or replaces it. It is durable when this resolves, and nobody ever sees a part of it. */
  write(path: string, bytes: Uint8Array): Promise<void>;
  /**
   * Like `write`, unless it exists. Of all who try at once, in any process, one gets true. One that finds its own
   * bytes there, as after a retry, gets true too.
   */
  create(path: string, bytes: Uint8Array): Promise<boolean>;
  /** Everything under a directory such as `metadata/`, or under '' for all, at any depth and in no order. */
  list(directory: string): AsyncIterable<StoredObject>;
  /** Those that are not there are no error. */
  delete(paths: readonly string[]): Promise<void>;
}

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export interface StoredObject {
  readonly path: string;
  readonly byteCount: number;
}

/** One linearizable value for one location. It decides between writers where the store cannot. */
export interface Register {
  /** Revision 0 and no value at first. */
  read(): Promise<{ readonly value: string | undefined; readonly revision: number }>;
  /** False if it has been written since that revision. */
  write(value: string, revision: number): Promise<boolean>;
}
