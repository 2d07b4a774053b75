import { randomBytes } from 'node:crypto';
import { GemingaError } from '@geminga/protocol';

const DAY_MS = 86_400_000;
const LABEL = /^[a-z0-9-]{1,64}$/;
const DATA_FILE = /(?:^|\/)([a-z0-9-]{1,64})_v(\d+)_[0-9a-f]{16}\.parquet$/;

/** `2026-01-31`, from days since 1970. Only the years 1 to 9999 are read alike by all engines. */
export function dayToText(day: number): string {
  const date = new Date(day * DAY_MS);
  const year = date.getUTCFullYear();
  if (!Number.isInteger(day) || !(year >= 1 && year <= 9999)) {
    throw new GemingaError('InvalidArgument', `Day ${day} is not in the years 1 to 9999`);
  }
  return date.toISOString().slice(0, 10);
}

/** Undefined if it is not what `dayToText` gives. */
export function dayFromText(text: string): number | undefined {
  const ms = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(ms) && new Date(ms).toISOString().startsWith(text) ? ms / DAY_MS : undefined;
}

export function checkLabel(label: string): void {
  if (!LABEL.test(label)) {
    throw new GemingaError('InvalidArgument', `${JSON.stringify(label)} cannot be the label of a data file`);
  }
}

/** A new name each time. Only `version` can add the file, so it is an orphan once that is taken without it. */
export function dataFileName(label: string, version: number): string {
  checkLabel(label);
  return `${label}_v${version}_${randomBytes(8).toString('hex')}.parquet`;
}

/** Undefined if the path does not end in a name from `dataFileName`. */
export function parseDataFileName(path: string): { label: string; version: number } | undefined {
  const [, label, version] = DATA_FILE.exec(path) ?? [];
  return label === undefined ? undefined : { label, version: Number(version) };
}
