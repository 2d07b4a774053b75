import { GemingaError } from '@geminga/protocol';
import type { ByteRange, ObjectStore } from '../stores/api.ts';

export function isNotFound(error: unknown): boolean {
  return error instanceof GemingaError && error.code === 'NotFound';
}

export async function readIfPresent(
  store: ObjectStore,
  path: string,
  range?: ByteRange,
): Promise<Buffer | undefined> {
  try {
    return await store.read(path, range);
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

export async function listPaths(store: ObjectStore, directory: string): Promise<string[]> {
  const paths: string[] = [];
  for await (const { path } of store.list(directory)) paths.push(path);
  return paths;
}

/** What is under `firstDirectory` goes before the rest, so that no engine is sent to files that are gone. */
export async function emptyStore(store: ObjectStore, firstDirectory: string): Promise<void> {
  await store.delete(await listPaths(store, firstDirectory));
  await store.delete(await listPaths(store, ''));
}
