import { GemingaError } from '@geminga/protocol';
import type { TableOptions } from '../api.ts';
import { listPaths, readIfPresent } from '../objects.ts';
import { parseObject } from './json.ts';
import { ownerOf } from './metadata.ts';
import { METADATA_DIRECTORY } from './paths.ts';

/** The number in `metadata/v12.metadata.json`, as a table without a catalog names them. Takes a URL too. */
export function plainNumberOf(path: string): number | undefined {
  return numberIn(path, /(?:^|\/)metadata\/v([1-9]\d*)\.metadata\.json$/);
}

/** The number in `metadata/00012-UUID.metadata.json`, as catalogs name them. Takes a URL too. */
export function catalogNumberOf(path: string): number | undefined {
  return numberIn(path, /(?:^|\/)metadata\/(\d+)-[0-9a-f-]{36}(?:\.gz)?\.metadata\.json$/);
}

/** Whoever has written them. */
export async function metadataFilesIn({ store }: TableOptions): Promise<string[]> {
  return (await listPaths(store, METADATA_DIRECTORY)).filter((path) => path.endsWith('.metadata.json'));
}

/** By the newest metadata file that can be read. A store without one is anybody's. */
export async function checkStoreIsOurs(options: TableOptions): Promise<void> {
  const { store, id } = options;
  const numberOf = (path: string): number => plainNumberOf(path) ?? catalogNumberOf(path) ?? 0;
  for (const path of (await metadataFilesIn(options)).sort((a, b) => numberOf(b) - numberOf(a))) {
    const owner = ownerOf(parseObject((await readIfPresent(store, path))?.toString() ?? ''));
    if (owner === id) return;
    if (owner !== undefined) {
      throw new GemingaError(
        'AlreadyExists',
        `${store.url} is another table: its id is ${owner}, and not ${id}`,
      );
    }
  }
}

function numberIn(path: string, pattern: RegExp): number | undefined {
  const digits = pattern.exec(path)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
