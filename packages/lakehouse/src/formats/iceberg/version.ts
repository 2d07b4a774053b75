import { GemingaError } from '@geminga/protocol';
import pLimit from 'p-limit';
import type { Snapshot } from '../api.ts';
import { peakSnapshots } from './history.ts';
import type { Manifest, ManifestReader } from './manifest-reader.ts';
import {
  currentSchema,
  currentSnapshot,
  type SnapshotId,
  STATE_SUMMARY,
  type TableMetadata,
  versionOf,
} from './metadata.ts';
import { schemaFromJson } from './schema-json.ts';
import { READS_AT_ONCE } from './sweep.ts';

/** A snapshot, with what the next commit needs to know of it. */
export interface Version {
  readonly id: SnapshotId;
  readonly snapshot: Snapshot;
  readonly manifests: readonly Manifest[];
}

/** Undefined if the table has no snapshot yet. What `known` has is not read again. */
export async function readVersion(
  metadata: TableMetadata,
  reader: ManifestReader,
  known: Version | undefined,
): Promise<Version | undefined> {
  const current = currentSnapshot(metadata);
  if (current === undefined) return undefined;
  if (current['snapshot-id'] === known?.id) {
    // Another engine may have expired snapshots.
    const isSame = known.snapshot.holdsRemovedFiles === holdsRemovedFiles(metadata);
    return isSame ? known : versionFrom(metadata, known.manifests);
  }
  const byUrl = new Map(known?.manifests.map((manifest) => [manifest.info.manifest_path, manifest]));
  const manifests = await pLimit(READS_AT_ONCE).map(
    await reader.list(current),
    (info) => byUrl.get(info.manifest_path) ?? reader.manifest(info),
  );
  return versionFrom(metadata, manifests);
}

/** `manifests` are those of the current snapshot. */
export function versionFrom(metadata: TableMetadata, manifests: readonly Manifest[]): Version {
  const current = currentSnapshot(metadata);
  const state = current?.summary[STATE_SUMMARY];
  if (current === undefined || state === undefined) {
    throw new GemingaError(
      'DataDamaged',
      `The current snapshot of ${metadata.location} lacks ${STATE_SUMMARY}`,
    );
  }
  const snapshot: Snapshot = {
    version: versionOf(metadata),
    schema: schemaFromJson(currentSchema(metadata)),
    state,
    // Many times faster than `flatMap`.
    files: ([] as Snapshot['files']).concat(...manifests.map(({ files }) => files)),
    holdsRemovedFiles: holdsRemovedFiles(metadata),
  };
  return { id: current['snapshot-id'], snapshot, manifests };
}

function holdsRemovedFiles(metadata: TableMetadata): boolean {
  return peakSnapshots(metadata).length > 1;
}
