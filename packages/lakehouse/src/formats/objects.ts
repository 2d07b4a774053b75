import { GemingaError } from '@geminga/protocol';
import type { ByteRange, ObjectStore } from '../stores/api.ts';
import { ignoreNotFound } from '../stores/checks.ts';

export function isNotFound(error: unknown): boolean {
  return error instanceof GemingaError && error.code === 'NotFound';
}

export function readIfPresent(
  store: ObjectStore,
  path: string,
  range?: ByteRange,
): Promise<Buffer | undefined> {
  return store.read(path, range).catch(ignoreNotFound);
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
