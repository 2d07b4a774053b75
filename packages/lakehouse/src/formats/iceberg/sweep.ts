import pLimit from 'p-limit';
import { parseDataFileName } from '../names.ts';
import { peakSnapshots, rootSnapshots } from './history.ts';
import type { ManifestInfo } from './manifest-formats.ts';
import { avroPathOf, type Manifest, type ManifestReader } from './manifest-reader.ts';
import { type TableMetadata, versionOf } from './metadata.ts';
import { dataPathOf, parseAvroPath } from './paths.ts';

export const READS_AT_ONCE = 8;

/**
 * Those of `paths` that were written for a version up to the table's, and that none of its snapshots needs. No later
 * commit can name them, however old `metadata` is by now. `live` are the manifests of its current snapshot.
 */
export async function findGarbage(
  paths: readonly string[],
  metadata: TableMetadata,
  live: readonly Manifest[],
  reader: ManifestReader,
): Promise<string[]> {
  const keptIds = new Set(metadata.snapshots?.map((snapshot) => snapshot['snapshot-id']));
  const version = versionOf(metadata);
  const garbage = new Set(
    paths.filter((path) => {
      const avro = parseAvroPath(path);
      if (avro?.path === path) return avro.version <= version && !keptIds.has(avro.snapshotId);
      return dataPathOf(path) === path && (parseDataFileName(path)?.version ?? Infinity) <= version;
    }),
  );
  const spareFiles = ({ files }: Manifest): void => files.forEach(({ path }) => garbage.delete(path));
  live.forEach(spareFiles);

  const limit = pLimit(READS_AT_ONCE);
  const manifests = new Map<string, ManifestInfo>();
  await limit.map(new Set([...rootSnapshots(metadata), ...peakSnapshots(metadata)]), async (snapshot) => {
    for (const info of await reader.list(snapshot)) manifests.set(info.manifest_path, info);
  });
  for (const url of manifests.keys()) garbage.delete(avroPathOf(url));
  for (const { info } of live) manifests.delete(info.manifest_path);
  await limit.map(manifests.values(), async (info) => spareFiles(await reader.manifest(info)));
  return [...garbage];
}
