import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.ts';
import { FIXTURES, readJson } from './folders.ts';
import { filesUnder } from './packed-files.ts';

/** Their records are on leases, so they go with the process that wrote them. */
export const TRANSIENT_KINDS = [
  'brokers',
  'leaders',
  'live-bookies',
  'loads',
  'offloaders',
  'owners',
  'quota-bundles',
  'quota-rates',
];

/** Work that a killed cluster has left undone, and that the next start is to finish. */
export const CHORE_KINDS = ['dropped-tables', 'repairs', 'tombstone-arrears', 'tombstones'];

export function kindsInCode(): string[] {
  const packages = readdirSync(join(ROOT, 'packages'));
  const paths = packages.flatMap((name) => filesUnder(ROOT, `packages/${name}/src`));
  return paths.flatMap((path) => {
    const declarations = readFileSync(join(ROOT, path), 'utf8')
      .split(/new RecordKind\b/)
      .slice(1);
    return declarations.map(
      (text) => /^[^(]*\(\s*'([^']+)'/.exec(text)?.[1] ?? `one of unknown name in ${path}`,
    );
  });
}

/** Those that the code can store, and that none of these releases holds. */
export function kindsMissingFrom(folders: readonly string[]): string[] {
  const dumps = folders.flatMap((folder) => FIXTURES.map((name) => readJson(folder, name, 'metadata.json')));
  const held = dumps.flatMap(Object.keys).map((key) => key.split('/')[1]);
  return kindsInCode().filter((kind) => !held.includes(kind) && !TRANSIENT_KINDS.includes(kind));
}
