import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ByteRange, ObjectStore, Register, StoredObject } from '../../src/stores/api.ts';
import { checkDirectory, checkPath, checkRange, notFound, tooShort } from '../../src/stores/checks.ts';
import { LocalStore } from '../../src/stores/local.ts';

export { type LocalS3, startS3 } from './s3.ts';

/* eslint-disable @typescript-eslint/require-await -- A store rejects, and never throws. */
export class MemoryStore implements ObjectStore {
  readonly objects = new Map<string, Buffer>();

  constructor(readonly url = 'memory://table') {}

  async read(path: string, range?: ByteRange): Promise<Buffer> {
    checkRange(range);
    const bytes = this.objects.get(checkPath(path));
    if (bytes === undefined) throw notFound(`${this.url}/${path}`);
    if (range && range.end > bytes.length) throw tooShort(`${this.url}/${path}`, range);
    return Buffer.from(bytes.subarray(range?.start, range?.end));
  }

  async write(path: string, bytes: Uint8Array): Promise<void> {
    this.objects.set(checkPath(path), Buffer.from(bytes));
  }

  async create(path: string, bytes: Uint8Array): Promise<boolean> {
    const found = this.objects.get(checkPath(path));
    if (found === undefined) this.objects.set(path, Buffer.from(bytes));
    return found?.equals(bytes) ?? true;
  }

  /** Newest first, so that nothing comes to rely on an order. */
  async *list(directory: string): AsyncIterable<StoredObject> {
    checkDirectory(directory);
    for (const [path, bytes] of [...this.objects].reverse()) {
      if (path.startsWith(directory)) yield { path, byteCount: bytes.length };
    }
  }

  async delete(paths: readonly string[]): Promise<void> {
    for (const path of paths.map(checkPath)) this.objects.delete(path);
  }
}
/* eslint-enable @typescript-eslint/require-await */

const temporaryDirectories: string[] = [];

// Scripts use this file too, and they have no `afterAll`.
if (typeof afterAll === 'function') afterAll(removeTemporaryDirectories);
else process.once('exit', removeTemporaryDirectories);

function removeTemporaryDirectories(): void {
  for (const directory of temporaryDirectories) rmSync(directory, { recursive: true, force: true });
}

/** Its `directory` is removed after the file's last test. */
export function temporaryStore(name = 'table'): LocalStore {
  const parent = mkdtempSync(join(tmpdir(), 'geminga-store-'));
  temporaryDirectories.push(parent);
  return new LocalStore(join(parent, name));
}

export interface StoreStep {
  readonly operation: 'read' | 'write' | 'create' | 'list' | 'delete';
  /** The directory, for `list`. */
  readonly path: string;
  readonly when: 'before' | 'after';
}

/** `hook` may throw, or pause. A `delete` goes one path at a time, so it can be stopped partway. */
export function faulty(store: ObjectStore, hook: (step: StoreStep) => unknown): ObjectStore {
  async function around<T>(operation: StoreStep['operation'], path: string, effect: () => Promise<T>) {
    await hook({ operation, path, when: 'before' });
    const result = await effect();
    await hook({ operation, path, when: 'after' });
    return result;
  }
  return {
    url: store.url,
    read: (path, range) => around('read', path, () => store.read(path, range)),
    write: (path, bytes) => around('write', path, () => store.write(path, bytes)),
    create: (path, bytes) => around('create', path, () => store.create(path, bytes)),
    async *list(directory) {
      yield* await around('list', directory, () => objectsIn(store, directory));
    },
    async delete(paths) {
      for (const path of paths) await around('delete', path, () => store.delete([path]));
    },
  };
}

export function memoryRegister(): Register {
  let current: Awaited<ReturnType<Register['read']>> = { value: undefined, revision: 0 };
  return {
    read: () => Promise.resolve(current),
    write(value, revision) {
      const isCurrent = revision === current.revision;
      if (isCurrent) current = { value, revision: revision + 1 };
      return Promise.resolve(isCurrent);
    },
  };
}

export async function objectsIn(store: Pick<ObjectStore, 'list'>, directory = ''): Promise<StoredObject[]> {
  const objects = [];
  for await (const object of store.list(directory)) objects.push(object);
  return objects;
}

/** Sorted. */
export async function pathsIn(store: Pick<ObjectStore, 'list'>, directory = ''): Promise<string[]> {
  return (await objectsIn(store, directory)).map(({ path }) => path).sort();
}
