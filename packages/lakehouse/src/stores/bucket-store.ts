import { GemingaError } from '@geminga/protocol';
import type { ByteRange, ObjectStore, Register, StoredObject } from './api.ts';
import { Arbiter } from './arbiter.ts';
import type { Bucket } from './bucket.ts';
import { checkDirectory, checkPath, createOrCompare, readExactly } from './checks.ts';
import { hasAtomicCreate, knownVerdict } from './probe.ts';

/** One directory of a bucket. */
export class BucketStore implements ObjectStore {
  readonly url: string;
  private readonly prefix: string;
  private readonly arbiter: Arbiter | undefined;

  constructor(
    private readonly bucket: Bucket,
    names: readonly string[],
    register?: Register,
  ) {
    this.url = [bucket.url, ...names].join('/');
    this.prefix = names.map((name) => `${name}/`).join('');
    this.arbiter = register && new Arbiter(bucket, this.prefix, register);
  }

  async read(path: string, range?: ByteRange): Promise<Buffer> {
    const key = this.keyOf(path);
    return readExactly(`${this.url}/${path}`, range, (asked) => this.bucket.get(key, asked));
  }

  async write(path: string, bytes: Uint8Array): Promise<void> {
    await this.bucket.put(this.keyOf(path), bytes);
  }

  async create(path: string, bytes: Uint8Array): Promise<boolean> {
    const key = this.keyOf(path);
    if (await hasAtomicCreate(this.bucket, this.prefix)) {
      return createOrCompare(this, path, bytes, () => this.putIfAbsent(key, bytes));
    }
    if (this.arbiter) return this.arbiter.create(path, bytes);
    throw new GemingaError(
      'InvalidArgument',
      `Cannot create ${this.url}/${path}: the server has no atomic create, and no metadata store is at hand to decide between writers`,
    );
  }

  async *list(directory: string): AsyncIterable<StoredObject> {
    for await (const { path: key, byteCount } of this.bucket.list(this.prefix + checkDirectory(directory))) {
      // Consoles and Hadoop mark a directory with an empty object of its name.
      if (key !== this.prefix + directory) yield { path: key.slice(this.prefix.length), byteCount };
    }
  }

  async delete(paths: readonly string[]): Promise<void> {
    const keys = paths.map((path) => this.keyOf(path));
    if (keys.length === 0) return;
    if ((await knownVerdict(this.bucket)) !== true) await this.arbiter?.beforeDelete(paths);
    await this.bucket.delete(keys);
  }

  private keyOf(path: string): string {
    return this.prefix + checkPath(path);
  }

  private async putIfAbsent(key: string, bytes: Uint8Array): Promise<boolean> {
    const outcome = await this.bucket.putIfAbsent(key, bytes);
    if (outcome === 'refused') {
      throw new GemingaError(
        'Unavailable',
        `Cannot create ${this.bucket.url}/${key}: the server now refuses conditional writes`,
      );
    }
    return outcome === 'created';
  }
}
