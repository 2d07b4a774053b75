import { randomBytes } from 'node:crypto';
import { dataFileName, dayToText } from '../names.ts';

export const DATA_DIRECTORY = 'data/';
export const METADATA_DIRECTORY = 'metadata/';
export const HINT_PATH = `${METADATA_DIRECTORY}version-hint.text`;

const DATA_PATH = /(?:^|\/)(data\/(?:\d{4}-\d\d-\d\d\/)?[^/]+)$/;
const AVRO_PATH = /(?:^|\/)(metadata\/(?:snap|manifest)_v(\d+)_(\d+)(?:_\d+)?\.avro)$/;

/** One attempt at one version. Its manifests and their list are named for it. */
export interface Attempt {
  readonly version: number;
  readonly snapshotId: number;
}

/** The id is short enough to pass unrounded through any JSON parser. */
export function newAttempt(version: number): Attempt {
  return { version, snapshotId: randomBytes(6).readUIntBE(0, 6) + 1 };
}

/**
 * Iceberg takes a file's partition from its manifest, so the directory is only the date. As `_name=date`, Hadoop's
 * tools would pass over it, and as `name=date` those that read plain Parquet would make up a column.
 */
export function newDataPath(label: string, version: number, day: number | undefined): string {
  return `${DATA_DIRECTORY}${day === undefined ? '' : `${dayToText(day)}/`}${dataFileName(label, version)}`;
}

export function manifestListPath({ version, snapshotId }: Attempt): string {
  return `${METADATA_DIRECTORY}snap_v${version}_${snapshotId}.avro`;
}

export function manifestPath({ version, snapshotId }: Attempt, index: number): string {
  return `${METADATA_DIRECTORY}manifest_v${version}_${snapshotId}_${index}.avro`;
}

/** Iceberg records whole URLs. Only their ends are used, so that a table still loads after it has been moved. */
export function dataPathOf(url: string): string | undefined {
  return DATA_PATH.exec(url)?.[1];
}

/** Of a manifest or a list of them, by its URL or path. Undefined if it is not one of ours. */
export function parseAvroPath(url: string): (Attempt & { readonly path: string }) | undefined {
  const [, path, version, snapshotId] = AVRO_PATH.exec(url) ?? [];
  return path === undefined ? undefined : { path, version: Number(version), snapshotId: Number(snapshotId) };
}
