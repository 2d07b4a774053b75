// `npm run freeze`: writes e2e/releases/VERSION. See docs/upgrades.md.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT } from '../support/cli.ts';
import { FIXTURES, folderOf, readJson } from './folders.ts';
import { freezeRestored } from './freeze-restored.ts';
import { freezeStorage } from './freeze-storage.ts';
import { freezeInterfaces } from './interfaces.ts';
import { filesUnder, packedBytes } from './packed-files.ts';
import { kindsMissingFrom } from './record-kinds.ts';
import { Site } from './site.ts';

/** Manifests and tables name their own directories, so this must say nothing of the machine. */
const WORKSHOP = '/tmp/geminga-release';

function fail(...reason: unknown[]): never {
  console.error(...reason);
  process.exit(1);
}

async function freeze(folder: string, python: string): Promise<void> {
  const draft = join(WORKSHOP, 'draft');
  mkdirSync(WORKSHOP);
  freezeInterfaces(draft);
  const site = await Site.open(WORKSHOP);
  try {
    await freezeStorage(site, draft, python);
    await freezeRestored(site, join(draft, 'restored'));
  } finally {
    await site.close();
  }

  const missing = kindsMissingFrom([draft]);
  if (missing.length > 0)
    throw new Error(`the servers have left no record of these kinds: ${missing.join(', ')}`);
  checkIsAnonymous(draft);
  rmSync(folder, { recursive: true, force: true });
  cpSync(draft, folder, { recursive: true });
  rmSync(WORKSHOP, { recursive: true });
  console.log(`Froze ${folder}`);
}

function checkIsAnonymous(draft: string): void {
  const contents = FIXTURES.flatMap((name) => [
    packedBytes(join(draft, name)),
    ...filesUnder(draft, name).map((path) => readFileSync(join(draft, path))),
  ]);
  for (const text of [ROOT, `${homedir()}/`, `"${hostname()}"`, `${hostname()}:`]) {
    if (contents.some((bytes) => bytes.includes(text))) throw new Error(`the fixtures would hold ${text}`);
  }
}

const options = { python: { type: 'string', default: 'python3' }, overwrite: { type: 'boolean' } } as const;
const { python, overwrite = false } = parseArgs({ options }).values;
const { version } = readJson(ROOT, 'package.json');
if (existsSync(folderOf(version)) && !overwrite) {
  fail(`${version} is frozen already. Raise the version or, if it was never released, add --overwrite.`);
}
if (existsSync(WORKSHOP)) fail(`${WORKSHOP} exists. Remove it, unless another freeze is running.`);
await freeze(folderOf(version), python).catch((error) =>
  fail(error, `\nThe files and logs are in ${WORKSHOP}.`),
);
