import { SYSTEM } from '../../system-columns.ts';
import { dataFileName, dayFromText, dayToText, parseDataFileName } from '../names.ts';
import type { VersionNames } from '../versions.ts';

export const LOG_DIRECTORY = '_delta_log/';
export const LAST_CHECKPOINT = `${LOG_DIRECTORY}_last_checkpoint`;
export const PARTITION_COLUMN = SYSTEM.publishDay.name;

/** VACUUM passes over names that start with `_`, but not over one that starts with a partition column and `=`. */
const PARTITION_PREFIX = `${PARTITION_COLUMN}=`;

/** Delta numbers the entries of its log from 0, so entry n makes our version n + 1. */
export const ENTRIES = numbered('.json');
export const CHECKPOINTS = numbered('.checkpoint.parquet');

function numbered(suffix: string): VersionNames {
  const pathOf = (number: number): string => LOG_DIRECTORY + String(number).padStart(20, '0') + suffix;
  return {
    directory: LOG_DIRECTORY,
    first: 0,
    pathOf,
    versionOf(path) {
      const number = Number(path.slice(LOG_DIRECTORY.length, -suffix.length));
      return Number.isSafeInteger(number) && pathOf(number) === path ? number : undefined;
    },
  };
}

export function dataPath(label: string, day: number | undefined, version: number): string {
  const directory = day === undefined ? '' : `${PARTITION_PREFIX}${dayToText(day)}/`;
  return directory + dataFileName(label, version);
}

/** Undefined for a path that `dataPath` did not make. */
export function parseDataPath(
  path: string,
): { label: string; day: number | undefined; version: number } | undefined {
  const name = parseDataFileName(path);
  const directory = path.slice(0, path.lastIndexOf('/') + 1);
  const isDay = directory.startsWith(PARTITION_PREFIX);
  const day = isDay ? dayFromText(directory.slice(PARTITION_PREFIX.length, -1)) : undefined;
  return name && (directory === '' || day !== undefined) ? { ...name, day } : undefined;
}
