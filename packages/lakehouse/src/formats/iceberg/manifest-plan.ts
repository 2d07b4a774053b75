import { GemingaError } from '@geminga/protocol';
import type { Manifest } from './manifest-reader.ts';

/** This many manifests of about one size are merged into one, so an entry is copied three times at most. */
const MERGE_WIDTH = 8;
/** A manifest with this many files is merged no further. Removing one file costs a rewrite of its manifest. */
export const FULL_FILE_COUNT = MERGE_WIDTH ** 3;

export interface ManifestPlan {
  readonly kept: readonly Manifest[];
  /** Each group is read at once, and written again as one. */
  readonly rewritten: readonly (readonly Manifest[])[];
}

/** Decides what becomes of a version's manifests in the next. `url` is where the table is now. */
export function planManifests(
  manifests: readonly Manifest[],
  removedPaths: ReadonlySet<string>,
  url: string,
): ManifestPlan {
  const kept: Manifest[] = [];
  const rewritten: Manifest[][] = [];
  const tiers = new Map<number, Manifest[]>();
  let foundCount = 0;
  // One without files only recorded what its own version removed.
  for (const manifest of manifests.filter(({ files }) => files.length > 0)) {
    const { files, info } = manifest;
    const removedCount =
      removedPaths.size === 0 ? 0 : files.filter(({ path }) => removedPaths.has(path)).length;
    foundCount += removedCount;
    if (removedCount > 0 || !info.manifest_path.startsWith(`${url}/metadata/`)) rewritten.push([manifest]);
    else if (files.length >= FULL_FILE_COUNT) kept.push(manifest);
    else {
      // The number of digits, in that base.
      const tier = files.length.toString(MERGE_WIDTH).length;
      const peers = [...(tiers.get(tier) ?? []), manifest];
      if (peers.length === MERGE_WIDTH) rewritten.push(peers.splice(0));
      tiers.set(tier, peers);
    }
  }
  if (foundCount < removedPaths.size) {
    throw new GemingaError('InvalidArgument', `A file that is to be removed is not in ${url}`);
  }
  return { kept: [...kept, ...[...tiers.values()].flat()], rewritten };
}
