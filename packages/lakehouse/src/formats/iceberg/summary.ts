import type { Change, DataFile } from '../api.ts';
import { STATE_SUMMARY, type SnapshotJson } from './metadata.ts';

/** Its totals follow from the parent's, so they cost nothing for files that stay. */
export function summaryOf(change: Change, parent: SnapshotJson | undefined): Record<string, string> {
  const added = measure(change.added);
  const removed = measure(change.removed);
  const total = (key: string, growth: number): [string, number] => [
    key,
    Number(parent?.summary[key] ?? 0) + growth,
  ];
  const changes: [string, number][] = [
    ['added-data-files', added.fileCount],
    ['added-records', added.rowCount],
    ['added-files-size', added.byteCount],
    ['deleted-data-files', removed.fileCount],
    ['deleted-records', removed.rowCount],
    ['removed-files-size', removed.byteCount],
    ['changed-partition-count', new Set([...change.added, ...change.removed].map(({ day }) => day)).size],
  ];
  const counts = [
    ...changes.filter(([, count]) => count > 0),
    total('total-data-files', added.fileCount - removed.fileCount),
    total('total-records', added.rowCount - removed.rowCount),
    total('total-files-size', added.byteCount - removed.byteCount),
    total('total-delete-files', 0),
    total('total-position-deletes', 0),
    total('total-equality-deletes', 0),
  ];
  return {
    operation: operationOf(change),
    ...Object.fromEntries(counts.map(([key, count]) => [key, String(count)])),
    [STATE_SUMMARY]: change.state,
  };
}

/** Exactly those that remove nothing are appends. */
function operationOf({ added, removed, isRewrite }: Change): string {
  if (removed.length === 0) return 'append';
  if (isRewrite) return 'replace';
  return added.length === 0 ? 'delete' : 'overwrite';
}

function measure(files: readonly DataFile[]): { fileCount: number; rowCount: number; byteCount: number } {
  return {
    fileCount: files.length,
    rowCount: files.reduce((sum, file) => sum + file.rowCount, 0),
    byteCount: files.reduce((sum, file) => sum + file.byteCount, 0),
  };
}
