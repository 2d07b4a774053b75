import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.ts';

const RELEASES = join(ROOT, 'e2e/releases');

/** The folders of a release that hold stored data. */
export const FIXTURES = ['standalone', 'cluster', 'restored'];

export const folderOf = (version: string) => join(RELEASES, version);

/** The versions that have been frozen. */
export function releases(): string[] {
  const versions = readdirSync(RELEASES).filter((name) => /^\d+\.\d+\.\d+/.test(name));
  if (versions.length === 0) throw new Error('e2e/releases has no release: run `npm run freeze`');
  return versions;
}

export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** With a line for each item that is small, so that it can be read and compared. */
export function writeJson(path: string, value: unknown): void {
  writeFileSync(path, `${layOut(JSON.parse(JSON.stringify(value)), '')}\n`);
}

function layOut(value, indent: string): string {
  const flat = JSON.stringify(value);
  if (typeof value !== 'object' || flat.length <= 320) return flat;
  const inner = `${indent}  `;
  const lines = Object.entries(value).map(
    ([key, item]) =>
      `${inner}${Array.isArray(value) ? '' : `${JSON.stringify(key)}: `}${layOut(item, inner)}`,
  );
  return `${flat[0]}\n${lines.join(',\n')}\n${indent}${flat.at(-1)}`;
}
