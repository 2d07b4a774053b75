import { GemingaError } from '@geminga/protocol';
import type { ByteRange, ObjectStore } from './api.ts';

/** Paths also come from stored metadata, and none may lead out of its store. */
export function checkPath(path: string): string {
  const names = path.split('/');
  if (names[0] === '' || path.includes('\0') || names.some((name) => name === '.' || name === '..')) {
    throw new GemingaError('InvalidArgument', `${JSON.stringify(path)} is not a path within the store`);
  }
  return path;
}

export function checkDirectory(directory: string): string {
  if (directory === '') return directory;
  if (!directory.endsWith('/')) {
    throw new GemingaError(
      'InvalidArgument',
      `The directory ${JSON.stringify(directory)} must end in a slash`,
    );
  }
  return checkPath(directory);
}

export function checkRange(range: ByteRange | undefined): void {
  if (range === undefined) return;
  const { start, end } = range;
  if (!Number.isSafeInteger(start) || !Number.isSafeInteger(end) || start < 0 || end < start) {
    throw new GemingaError('InvalidArgument', `${start} to ${end} is not a range of bytes`);
  }
}

export function notFound(url: string): GemingaError {
  return new GemingaError('NotFound', `${url} does not exist`);
}

export function tooShort(url: string, range: ByteRange): GemingaError {
  return new GemingaError('DataDamaged', `${url} is shorter than the ${range.end} bytes that it should have`);
}

/** For a `catch`: an object that is not there becomes undefined. */
export function ignoreNotFound(error: unknown): undefined {
  if (error instanceof GemingaError && error.code === 'NotFound') return undefined;
  throw error;
}

/** `get` may return too few bytes. It is never asked for an empty range, which HTTP cannot express. */
export async function readExactly(
  url: string,
  range: ByteRange | undefined,
  get: (range?: ByteRange) => Promise<Buffer>,
): Promise<Buffer> {
  checkRange(range);
  if (range === undefined) return get();
  const { start, end } = range;
  const bytes = await get(start < end ? range : { start: Math.max(0, end - 1), end: Math.max(1, end) });
  if (bytes.length < Math.max(end - start, Math.min(1, end))) throw tooShort(url, range);
  if (bytes.length > Math.max(1, end - start)) {
    throw new GemingaError('Unavailable', `Cannot read ${url}: the server ignores ranges`);
  }
  return bytes.subarray(0, end - start);
}

/** An object that is in the way may be the caller's own, from an attempt whose answer was lost. */
export async function createOrCompare(
  store: ObjectStore,
  path: string,
  bytes: Uint8Array,
  createIfAbsent: () => Promise<boolean>,
): Promise<boolean> {
  if (await createIfAbsent()) return true;
  const found = await store.read(path).catch(ignoreNotFound);
  if (found) return found.equals(bytes);
  throw new GemingaError('Unavailable', `Cannot create ${store.url}/${path}: it was there, and then was not`);
}
