/* Which of a table's snapshots are kept, and what follows from that. */
import type { SnapshotId, SnapshotJson, TableMetadata } from './metadata.ts';

/** Oldest first. A catalog may give them in any order. */
export function snapshotsInOrder(metadata: TableMetadata): SnapshotJson[] {
  return (metadata.snapshots ?? []).toSorted((a, b) => a['sequence-number'] - b['sequence-number']);
}

/** Those that were replaced before `cutoffMs`, unless someone has put a tag or a branch on them. */
export function expiredSnapshots(metadata: TableMetadata, cutoffMs: number): SnapshotId[] {
  const named = new Set(Object.values(metadata.refs ?? {}).map((ref) => ref['snapshot-id']));
  return snapshotsInOrder(metadata)
    .filter((_, index, all) => (all[index + 1]?.['timestamp-ms'] ?? Infinity) < cutoffMs)
    .map((snapshot) => snapshot['snapshot-id'])
    .filter((id) => !named.has(id));
}

/** Those that may have a data file which the next one lacks, and the last. Between them they have every file. */
export function peakSnapshots(metadata: TableMetadata): SnapshotJson[] {
  return snapshotsInOrder(metadata).filter((snapshot, index, all) => {
    const next = all[index + 1];
    return next?.['parent-snapshot-id'] !== snapshot['snapshot-id'] || next.summary.operation !== 'append';
  });
}

/** Those whose parent is gone. Any other has only its parent's manifests and its own. */
export function rootSnapshots(metadata: TableMetadata): SnapshotJson[] {
  return snapshotsInOrder(metadata).filter((snapshot, index, all) => {
    const previous = all[index - 1];
    return previous === undefined || previous['snapshot-id'] !== snapshot['parent-snapshot-id'];
  });
}
