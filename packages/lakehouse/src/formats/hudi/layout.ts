/* The names of a table's objects, as Hudi's table version 6 has them. */
import { randomBytes } from 'node:crypto';
import type { DataFile } from '../api.ts';
import { checkLabel, dayToText } from '../names.ts';

export const META_DIRECTORY = '.hoodie/';
export const PROPERTIES_PATH = `${META_DIRECTORY}hoodie.properties`;
/** No engine looks in here. */
export const OWN_DIRECTORY = `${META_DIRECTORY}.geminga/`;
const STAGED_DIRECTORY = `${OWN_DIRECTORY}staged/`;

const DATA_FILE =
  /^(?:\.hoodie\/\.geminga\/staged\/|\d{4}-\d\d-\d\d\/)?[a-z0-9-]+-v(\d+)-[0-9a-f]{16}(?:_0-0-0_\d{17})?\.parquet$/;
const COMPLETED_INSTANT = /^\.hoodie\/(\d{17})\.(commit|replacecommit)$/;

/** A point on Hudi's timeline: `yyyyMMddHHmmssSSS` in UTC, so that text sorts as time does. */
export type Instant = string;

export type Action = 'commit' | 'replacecommit';

/** A data file, and the instant of the commit that added it. */
export interface BaseFile {
  readonly file: DataFile;
  readonly instant: Instant;
}

export function instantAt(ms: number): Instant {
  return new Date(ms).toISOString().replace(/\D/g, '');
}

export function msOf(instant: Instant): number {
  return Date.parse(instant.replace(/^(....)(..)(..)(..)(..)(..)/, '$1-$2-$3T$4:$5:$6.') + 'Z');
}

export function timelinePath(instant: Instant, action: Action): string {
  return `${META_DIRECTORY}${instant}.${action}`;
}

export function parseTimelinePath(path: string): { instant: Instant; action: Action } | undefined {
  const [, instant, action] = COMPLETED_INSTANT.exec(path) ?? [];
  return instant === undefined ? undefined : { instant, action: action as Action };
}

/** Not `_publish_day=...`, because Hadoop takes a name that starts with an underscore for a hidden one. */
export function partitionOf(day: number | undefined): string {
  return day === undefined ? '' : dayToText(day);
}

export function pathIn(partition: string, name: string): string {
  return partition === '' ? name : `${partition}/${name}`;
}

/** Each file is a file group of its own. Hudi splits a name at its underscores, so the id has none. */
export function newFileId(label: string, version: number): string {
  checkLabel(label);
  return `${label}-v${version}-${randomBytes(8).toString('hex')}`;
}

export function baseFilePath(partition: string, fileId: string, instant: Instant): string {
  return pathIn(partition, `${fileId}_0-0-0_${instant}.parquet`);
}

/** For a file that is written before its instant is known. */
export function stagedPath(fileId: string): string {
  return `${STAGED_DIRECTORY}${fileId}.parquet`;
}

export function fileIdOf({ path }: DataFile): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/[_.].*/, '');
}

/** Where engines find it. If that is not its own path, then its commit put a copy there. */
export function publishedPathOf({ file, instant }: BaseFile): string {
  return baseFilePath(partitionOf(file.day), fileIdOf(file), instant);
}

/** The only version that can add the file. Undefined if it is not a data file of ours. */
export function versionOfDataFile(path: string): number | undefined {
  const version = DATA_FILE.exec(path)?.[1];
  return version === undefined ? undefined : Number(version);
}
